"""The one text editor of the Tools pane: all of the JSON, or the form's current field."""

import re
from collections.abc import Callable
from dataclasses import replace

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from tui.render.lines import ACCENT, PRIMARY, clean
from tui.ui.widgets.paint import painter
from tui.ui.widgets.text_box import TextBox

COLOURED_LINE_LIMIT = 2000
_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+"?)(\s*:)?|-?\d[\d.eE+-]*|true|false|null')
_TAKEN_KEYS = {"f6", "f7", "ctrl+d", "ctrl+e", "ctrl+k", "ctrl+y"}
_ROW_ACTIONS = {"cursor_up", "cursor_down", "cursor_page_up", "cursor_page_down", "new_line", "cut"}


def _editing_bindings() -> list[Binding]:
    return [
        replace(binding, key=",".join(keys))
        for binding in TextArea.BINDINGS
        if isinstance(binding, Binding)
        and (keys := [key for key in binding.key.split(",") if key not in _TAKEN_KEYS])
    ]


class Editor(TextBox, inherit_bindings=False):
    """One editor serves every view, tool call and field, so the focus never has to move."""

    BINDINGS = [
        *_editing_bindings(),
        Binding("enter,ctrl+j", "new_line", "New line", show=False),
        Binding("ctrl+shift+z", "redo", "Redo", show=False),
    ]

    def __init__(self, admit: Callable[[str], bool], edited: Callable[[], None]) -> None:
        """`admit` sees typed or pasted text first, and says whether it is to be inserted."""
        super().__init__(compact=True, highlight_cursor_line=False)
        self.admit, self.edited = admit, edited
        self.is_field = False
        self.is_json = True
        self.cursor_blink = False
        self.match_cursor_bracket = False

    async def on_key(self, event: events.Key) -> None:
        """Type or run each key in order. Textual would run a binding after later keys are typed."""
        event.prevent_default()
        if event.is_printable and event.character:
            event.stop()
            self._type(event.character)
            return
        active = self.screen.active_bindings.get(event.key)
        if active and active.node not in (self.app, self.screen):
            event.stop()
            await self.app.run_action(active.binding.action, active.node)

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self._type(event.text)

    def _type(self, text: str) -> None:
        if text and self.admit(text):
            text = clean(text.replace("\r\n", "\n").replace("\r", "\n"))
            self._put(" ".join(text.strip("\n").split("\n")) if self.is_field else text)

    def _put(self, text: str) -> None:
        self.replace(text, *self.selection, maintain_selection_offset=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In a field, the keys that act on whole rows are the form's."""
        if action in ("undo", "redo"):
            return bool(self.history.undo_stack if action == "undo" else self.history.redo_stack)
        return not (self.is_field and action in _ROW_ACTIONS)

    def action_new_line(self) -> None:
        # No indent is added: a terminal without bracketed paste would pile up a pasted one.
        self._put("\n")

    def edit(self, edit: Edit) -> EditResult:
        result = super().edit(edit)
        self.edited()
        return result

    def travel(self, through_history: Callable[[], None]) -> None:
        super().travel(through_history)
        self.edited()

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        if self.is_json:
            style = painter(self.app).style
            for match in _TOKEN.finditer(line.plain, 0, COLOURED_LINE_LIMIT):
                if match[2]:
                    line.stylize(Style(color=style(PRIMARY).color), *match.span(1))
                elif not match[1]:
                    line.stylize(Style(color=style(ACCENT).color), *match.span())
        return line
