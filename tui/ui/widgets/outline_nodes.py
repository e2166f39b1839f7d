"""The rows of an outline. A node makes its children only when they are asked for."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeAlias

from models.values import Json
from tui.render.cells import MISSING, exact
from tui.render.json_tree import Key, branches, key_span, leaf, members
from tui.render.lines import (
    BOLD,
    FAINT,
    MUTED,
    Line,
    StyledText,
    TextStyle,
    crop,
    line_width,
    plain,
)

Path: TypeAlias = tuple[Hashable, ...]

PAGE = 500  # more children than this stand in folded ranges, so that opening any node is quick
_PREVIEW_DEPTH = 6
_LONGEST_LEAF = 400
_NOTE = TextStyle("success", italic=True)


class Node:
    """One row. Its `key` is unique among its siblings, and stays the same as the tree grows."""

    key: Hashable
    folds = True
    starts_open = False

    def line(self, margin: int, width: int, is_open: bool) -> Line:
        raise NotImplementedError

    def children(self) -> Iterable["Node"]:
        raise NotImplementedError

    def value(self) -> Json:
        """Return the value to copy, or to show whole."""
        raise NotImplementedError

    def words(self) -> str:
        """Return the text that a search looks through, without the children's."""
        return ""

    @property
    def title(self) -> str:
        return str(self.key)


class JsonNode(Node):
    note = ""  # stays in view after the value, however long that is

    def __init__(self, key: Key, value: Json, label: Line | None = None) -> None:
        self.key, self._name, self._value, self._label = key, key, value, label
        self.folds = branches(value)

    def line(self, margin: int, width: int, is_open: bool) -> Line:
        line = [*(self._label or [key_span(self._name, width)])]
        note = f"  {self.note}" if self.note else ""
        room = width - margin - len(note)
        if self.folds and not is_open:
            line.append((" " + preview(self._value, room - line_width(line)), MUTED))
        elif not self.folds and self._value is not MISSING:
            line += [(" " if isinstance(self.key, int) else ": ", FAINT), _flat(self._value)]
        return [*crop(line, room), (note, _NOTE)]

    def children(self) -> Iterable[Node]:
        value = self._value
        if len(value) <= PAGE:
            return (JsonNode(key, item) for key, item in members(value))
        keys: Sequence[Key] = list(value) if isinstance(value, dict) else range(len(value))
        return paged(range(len(value)), lambda i: JsonNode(keys[i], value[keys[i]]))

    def value(self) -> Json:
        return None if self._value is MISSING else self._value

    def words(self) -> str:
        name = plain(self._label) if self._label else self.key if isinstance(self.key, str) else ""
        return name if self.folds else f"{name}: {exact(self._value)}"

    @property
    def title(self) -> str:
        return plain(self._label or [key_span(self._name)])


class Group(Node):
    """A heading, or a range of a long list."""

    def __init__(
        self, title: str, indices: range, child: Callable[[int], Node], heading: bool = True
    ) -> None:
        self.key = title if heading else indices.start
        self.starts_open = heading
        self._title, self._indices, self._child, self._heading = title, indices, child, heading

    def line(self, margin: int, width: int, is_open: bool) -> Line:
        if self._heading:
            count = len(self._indices)
            return [(self._title, BOLD), (f" {count:,}" if count > 1 else "", MUTED)]
        return [(self._title, MUTED)]

    def children(self) -> Iterable[Node]:
        return paged(self._indices, self._child)

    def value(self) -> Json:
        nodes = [self._child(index) for index in self._indices]
        if all(isinstance(node.key, str) for node in nodes):
            return {node.key: node.value() for node in nodes}
        return [node.value() for node in nodes]

    @property
    def title(self) -> str:
        return self._title


def paged(indices: range, child: Callable[[int], Node]) -> Iterable[Node]:
    if len(indices) <= PAGE:
        return map(child, indices)
    size = PAGE
    while len(indices) > size * PAGE:
        size *= PAGE
    parts = (indices[start : start + size] for start in range(0, len(indices), size))
    return (Group(f"[{part[0]:,} … {part[-1]:,}]", part, child, heading=False) for part in parts)


def _flat(value: Json) -> StyledText:
    text, style = leaf(value, _LONGEST_LEAF)
    return text.replace("\n", "↵"), style


def preview(value: Json, room: int, depth: int = _PREVIEW_DEPTH) -> str:
    """Return the start of a value on one line, reading no more of it than fits."""
    if not branches(value):
        return _flat(value)[0]
    text = ""
    for key, item in members(value):
        if len(text) > room or not depth:
            text += "…"
            break
        if text:
            text += ", "
        if isinstance(key, str):
            text += f"{key_span(key, _LONGEST_LEAF)[0]}: "
        text += preview(item, room - len(text), depth - 1)
    return f"{{{text}}}" if isinstance(value, dict) else f"[{text}]"
