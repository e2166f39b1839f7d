"""Chooses a title that says what an exported page is."""

import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from models.entries import Turn
from tui.render import wording
from tui.storage.stored_session import TITLE_LENGTH

LONGEST_TITLE = 120
SHORTEST_SUBJECT = 14  # cells; a shorter message, such as a greeting, names no subject


def page_title(title: str, turns: Sequence[Turn], agent: str) -> str:
    """Keep a title that the user gave. Replace one that was made from the first message."""
    said = (wording.said(turn.utterance) for turn in turns if turn.utterance)
    messages = [" ".join(words.split()) for words in said if words]
    first = messages[0] if messages else ""
    automatic = ("", "Untitled", agent, first, first[:TITLE_LENGTH].strip())
    if " ".join(title.split()) not in automatic:
        return title
    if agent:
        return f"A conversation with {agent}"
    for message in messages:
        if cell_len(message) >= SHORTEST_SUBJECT:
            start, *rest = textwrap.wrap(message[: 2 * LONGEST_TITLE], LONGEST_TITLE)
            return f"{start}…" if rest else start
    return "A conversation with an agent"
