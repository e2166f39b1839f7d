"""A dialog that shows one thing whole: a cell, a row, a query or a value."""

import asyncio
from collections.abc import Callable
from functools import lru_cache

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from models.values import Json, to_json
from tui.render.json_tree import json_lines
from tui.render.lines import BOLD, MUTED, PLAIN, Line, clean, one_line, spread
from tui.render.wrap import wrap
from tui.ui.widgets.caption import Caption, links
from tui.ui.widgets.dialogs import Dialog
from tui.ui.widgets.lines_view import LinesView
from tui.ui.widgets.other_programs import copy

# The dialog shows only the start of anything longer. A copy is always whole.
MOST_LINES = 1_000
MOST_CHARACTERS = 30_000


class ValueDialog(Dialog[None]):
    DEFAULT_CSS = """
    ValueDialog > Vertical {
        width: 100; max-height: 100%; padding: 0 1; background: $background; border: round $panel;
    }
    ValueDialog LinesView { height: auto; max-height: 75vh; margin-top: 1; }
    """
    BINDINGS = [
        Binding("c", "copy", "Copy", id="sheet.copy"),
        Binding("space,enter,q", "dismiss(None)", "Close", show=False, id="sheet.close"),
    ]

    def __init__(
        self, heading: str, draw: Callable[[int], list[Line]], text: Callable[[], str]
    ) -> None:
        """`text` makes what is copied, in a thread."""
        super().__init__()
        self._heading, self._draw, self._text = one_line(heading), lru_cache(1)(draw), text

    @classmethod
    def of_value(cls, heading: str, value: Json) -> "ValueDialog":
        return cls(heading, lambda width: _value_lines(value, width), lambda: value_text(value))

    def compose(self) -> ComposeResult:
        actions = links({"c copy": "copy", "esc close": "dismiss(None)"})
        with Vertical():
            yield Caption(lambda width: [spread([(self._heading, BOLD)], actions, width)], self)
            yield LinesView(self._draw)

    async def action_copy(self) -> None:
        copy(self.app, await asyncio.to_thread(self._text))


def value_text(value: Json) -> str:
    return value if isinstance(value, str) else to_json(value, indent=2)


def _value_lines(value: Json, width: int) -> list[Line]:
    if not (isinstance(value, str) and value):
        return json_lines(value, width, MOST_LINES)
    lines = wrap([(clean(value[:MOST_CHARACTERS]), PLAIN)], width)
    if (rest := len(value) - MOST_CHARACTERS) > 0:
        lines += wrap([(f"… {rest:,} more characters, which a copy includes", MUTED)], width)
    return lines
