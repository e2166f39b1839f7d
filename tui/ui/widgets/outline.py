"""A tree that can be folded, searched and copied."""

import asyncio
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from textual import work
from textual.binding import Binding

from tui.render.lines import MUTED, PLAIN, Line, TextStyle, crop, one_line, plain, spread
from tui.ui.widgets.caption import links
from tui.ui.widgets.cursor_view import CursorView
from tui.ui.widgets.outline_nodes import Node, Path
from tui.ui.widgets.value_dialog import ValueDialog, value_text

OPEN_ROWS = 1_500  # past this many rows, nothing more opens unless the user opens it
MOST_MATCHES = 10_000
_SEARCH_BATCH = 5_000  # a newer search takes over after at most this many nodes
_BEFORE_MATCH = 12
_EXCERPT = 400
_MATCH = TextStyle("accent", bold=True, underline=True)


class Row(NamedTuple):
    path: Path
    node: Node
    is_open: bool


class Outline(CursorView):
    BINDINGS = [
        Binding("space,enter", "toggle_row", "Open", id="outline.toggle", tooltip="Fold or unfold"),
        Binding("right,l", "unfold", "Unfold, or go inside", show=False, id="outline.unfold"),
        Binding("left,h", "fold", "Fold, or go outside", show=False, id="outline.fold"),
        Binding("e", "unfold_all", "Unfold all inside", show=False, id="outline.unfold_all"),
        Binding("right_curly_bracket", "section(1)", "Next section", show=False, id="outline.next"),
        Binding(
            "left_curly_bracket",
            "section(-1)",
            "Previous section",
            show=False,
            id="outline.previous",
        ),
        Binding("n", "match(1)", "Next match", show=False, id="outline.next_match"),
        Binding("N", "match(-1)", "Previous match", show=False, id="outline.previous_match"),
        Binding("v", "view", "Show the whole value", show=False, id="outline.view"),
        Binding("c", "copy", "Copy", id="outline.copy"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.words = ""
        self.matches: list[Path] | None = []  # None during a search
        self.match = 0
        self._roots: Sequence[Node] = ()
        self._opened: dict[Path, bool] = {}  # what the user has folded or unfolded
        self._revealed: Path = ()  # the way to the latest match is open too

    def show(self, roots: Sequence[Node]) -> None:
        """Show another tree, from its top and with the usual folds."""
        self._roots, self._opened, self._revealed, self.rows = roots, {}, (), []
        self._flatten()
        self.move_to(0)
        self.search(self.words)

    def grow(self, roots: Sequence[Node]) -> None:
        """Show a later state of the same tree, keeping the folds and the cursor."""
        self._roots = roots
        self._flatten()

    def _flatten(self) -> None:
        here = self.rows[self.cursor].path if self.rows else ()
        on_the_way = _above(self._revealed)
        rows: list[Row] = []

        def opens(path: Path, node: Node) -> bool:
            by_itself = (node.starts_open and len(rows) < OPEN_ROWS) or path in on_the_way
            return node.folds and self._opened.get(path, by_itself)

        for row in _walk(self._roots, opens):
            rows.append(row)  # one by one, since `opens` counts them
        self.rows = rows
        self.cursor = self._index(here)
        self.set_count(len(rows))

    def ancestry(self) -> Iterator[Node]:
        """Yield the node under the cursor, and then each one that holds it."""
        depth = len(self.rows[self.cursor].path) if self.rows else 0
        for index in reversed(range(min(self.cursor + 1, len(self.rows)))):
            if len(self.rows[index].path) == depth:
                depth -= 1
                yield self.rows[index].node

    def footer(self, own_actions: dict[str, str], width: int) -> Line:
        """Return a pane's last line. The pane has the actions `search` and `outline(ACTION)`."""
        status = ""
        if self.matches:
            more = "+" if len(self.matches) == MOST_MATCHES else ""
            status = f"{self.match + 1:,} of {len(self.matches):,}{more}"
            actions = {"next": "outline('match(1)')", "previous": "outline('match(-1)')"}
        else:
            if self.words:
                status = "Searching…" if self.matches is None else "No match"
            actions = {"search": "search", "view": "outline('view')"}
        actions |= {"copy": "outline('copy')"} | own_actions
        return spread(links(actions), [(status, MUTED)], width)

    def _index(self, path: Path) -> int:
        return next((i for i, row in enumerate(self.rows) if row.path == path), self.cursor)

    def _set_open(self, is_open: bool) -> None:
        self._opened[self.rows[self.cursor].path] = is_open
        self._flatten()

    def search(self, words: str) -> None:
        """Look through every key and value, folded ones too, and go to the first match."""
        self.words, self.match = words.strip().casefold(), 0
        self.matches = None if self.words else []
        self.workers.cancel_group(self, "search")
        if self.words:
            self._search()
        self.changed()

    @work(group="search")
    async def _search(self) -> None:
        rows, words = _walk(self._roots, _folds), self.words
        matches: list[Path] = []

        def search_some() -> bool:
            batch = list(islice(rows, _SEARCH_BATCH))
            matches.extend(row.path for row in batch if words in row.node.words().casefold())
            return bool(batch) and len(matches) < MOST_MATCHES

        while await asyncio.to_thread(search_some):
            pass
        self.matches = matches[:MOST_MATCHES]
        self.action_match(0)

    def action_match(self, step: int) -> None:
        if self.matches:
            self.match = (self.match + step) % len(self.matches)
            self._revealed = path = self.matches[self.match]
            for outer in _above(path):
                self._opened.pop(outer, None)
            self._flatten()
            self.move_to(self._index(path))
        self.changed()

    def action_toggle_row(self) -> None:
        if self.rows and self.rows[self.cursor].node.folds:
            self._set_open(not self.rows[self.cursor].is_open)
        else:
            self.action_view()

    def action_unfold(self) -> None:
        if self.rows and self.rows[self.cursor].is_open:
            self.action_move(1)
        elif self.rows:
            self._set_open(True)

    def action_fold(self) -> None:
        if self.rows and self.rows[self.cursor].is_open:
            self._set_open(False)
        elif self.rows:
            self.move_to(self._index(self.rows[self.cursor].path[:-1]))

    def action_unfold_all(self) -> None:
        if self.rows:
            path, node, _ = self.rows[self.cursor]
            inside = islice(_walk([node], _folds), OPEN_ROWS)
            self._opened |= {path[:-1] + row.path: True for row in inside}
            self._flatten()

    def action_section(self, step: int) -> None:
        onwards = range(self.cursor + step, self.count if step > 0 else -1, step)
        self.move_to(next((i for i in onwards if len(self.rows[i].path) == 1), self.cursor))
        self.scroll_to(y=self.cursor, animate=False, immediate=True)

    def action_view(self) -> None:
        if self.rows:
            node = self.rows[self.cursor].node
            self.app.push_screen(ValueDialog.of_value(node.title, node.value()))

    def action_copy(self) -> None:
        if self.rows:
            node = self.rows[self.cursor].node
            self.copy(lambda: value_text(node.value()), "value")

    def clicked(self, x: int, row: int, twice: bool) -> None:
        if self.rows[row].node.folds or twice:
            self.action_toggle_row()

    def draw_line(self, y: int) -> Line:
        index, width = self.scroll_offset.y + y, self.line_room
        if index >= len(self.rows):
            return []
        path, node, is_open = self.rows[index]
        margin = " " * min(len(path) - 1, width // 3)
        margin += ("▾ " if is_open else "▸ ") if node.folds else "  "
        line = crop([(margin, MUTED), *node.line(len(margin), width, is_open)], width)
        if self.matches and path == self._revealed and self.words not in plain(line).casefold():
            line = crop([(margin, MUTED), (_excerpt(node.words(), self.words), PLAIN)], width)
        if self.words:
            line = _marked(line, self.words)
        in_use = self.has_focus or self.matches
        return self.under_cursor(line) if index == self.cursor and in_use else line


def _above(path: Path) -> set[Path]:
    return {path[:depth] for depth in range(1, len(path))}


def _excerpt(text: str, words: str) -> str:
    start = max(text.casefold().find(words) - _BEFORE_MATCH, 0)
    return ("…" if start else "") + one_line(text[start : start + _EXCERPT])


def _folds(path: Path, node: Node) -> bool:
    return node.folds


def _walk(roots: Sequence[Node], opens: Callable[[Path, Node], bool]) -> Iterator[Row]:
    stack: list[tuple[Path, Iterator[Node]]] = [((), iter(roots))]
    while stack:
        above, siblings = stack[-1]
        for node in siblings:
            path = (*above, node.key)
            is_open = opens(path, node)
            yield Row(path, node, is_open)
            if is_open:
                stack.append((path, iter(node.children())))
                break
        else:
            stack.pop()


def _marked(line: Line, words: str) -> Line:
    pattern = re.compile(f"({re.escape(words)})", re.IGNORECASE)
    return [
        (piece, _MATCH if index % 2 else style)
        for text, style in line
        for index, piece in enumerate(pattern.split(text))
    ]
