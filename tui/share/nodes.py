"""The chat as a flat list of HTML elements, of which only the end ever needs sending again."""

import asyncio
import time
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from models.entries import Speech
from models.tables import Table
from models.values import to_json_bytes
from tui.render.markdown.blocks import Rows

SLICE_SECONDS = 0.004  # of drawing, after which keys and other browsers get their turn

Subject: TypeAlias = Table | Rows | Speech | None


class Node(NamedTuple):
    json: bytes  # encoded once, however many browsers get it
    subject: Subject  # what a browser can ask for by this node's index


def node(depth: int, html: str, subject: Subject = None) -> Node:
    """Return an element that goes inside the latest one of a lesser depth."""
    return Node(to_json_bytes([depth, html, isinstance(subject, Table | Rows)]), subject)


def subject_at(nodes: Sequence[Node], index: int) -> Subject:
    return nodes[index].subject if index < len(nodes) else None


def shared_length(old: Sequence[object], new: Sequence[object]) -> int:
    """Return how many items two lists begin with in common."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((i for i, (a, b) in pairs if a is not b and a != b), min(len(old), len(new)))


class Pacer:
    """Lets a long job on the event loop take turns with everything else."""

    def __init__(self) -> None:
        self._began = time.monotonic()

    async def pause_if_due(self) -> None:
        if time.monotonic() - self._began > SLICE_SECONDS:
            await asyncio.sleep(0.001)  # sleep(0) gives one pass of the loop; a key needs many
            self._began = time.monotonic()
