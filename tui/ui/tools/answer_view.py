"""Shows a value as a form with the editor on its current field, or as text."""

from collections.abc import Callable
from typing import Literal

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets.text_area import Selection

from models.errors import InputError
from models.outbox import AnswerText
from models.tool_schema import MISSING, Path
from tui.answer_json import JsonError, tidy
from tui.render.lines import FAINT, Line, line_width, shorten
from tui.ui.tools.editor import Editor
from tui.ui.tools.form import Form
from tui.ui.tools.form_lines import label_width, placeholder, row_line
from tui.ui.tools.value_entry import EDITOR_LIMIT, ValueEntry
from tui.ui.widgets.dialogs import literal
from tui.ui.widgets.paint import painter

WRAP_LIMIT = 10_000  # characters; wrapping is most of the cost of loading a text
_WITHHELD = "Send them, open them in $EDITOR, or type to replace them."
TEXT_ROWS = 6  # the least that the editor asks for


class AnswerView(Widget):
    DEFAULT_CSS = """
    AnswerView { height: 1fr; min-height: 1; background: $background; }
    AnswerView > Editor { scrollbar-size: 1 0; }
    AnswerView > Editor:focus { background: $panel; }
    AnswerView.-error > Editor { color: $error; }
    """
    BINDINGS = [
        Binding("down", "move(1)", "Next row", show=False, id="form.down"),
        Binding("up", "move(-1)", "Previous row", show=False, id="form.up"),
        Binding("pagedown", "page(1)", "Next page", show=False, id="form.page_down"),
        Binding("pageup", "page(-1)", "Previous page", show=False, id="form.page_up"),
        Binding("tab", "hop(1)", "Next field", show=False, id="form.next"),
        Binding("shift+tab", "hop(-1)", "Previous field", show=False, id="form.previous"),
        Binding("enter", "enter", "Next field, or open a group", show=False, id="form.enter"),
        Binding("ctrl+x", "unset", "Remove the field or item", show=False, id="form.remove"),
        Binding("ctrl+z", "undo", "Undo", show=False, id="form.undo"),
    ]

    def __init__(self, changed: Callable[[], None]) -> None:
        super().__init__()
        self.changed = changed
        self.editor = Editor(self._admit, self._edited)
        self.entry: ValueEntry | None = None
        self._version = 0
        self._top = 0
        self._labels = 0
        self._doubted: set[Path] = set()
        self._at_start = True  # the cursor is where the form put it
        self._field_edited = False
        self._withheld = 0  # the length of a text that is too long for the editor

    def compose(self) -> ComposeResult:
        yield self.editor

    @property
    def form(self) -> Form | None:
        return self.entry.shown_form if self.entry else None

    def show(self, entry: ValueEntry | None) -> None:
        """Show an answer. The editor is loaded again only if something else has changed it."""
        if entry is not self.entry or (entry and entry.version != self._version):
            self._at_start = True
            self.entry, self._version = entry, entry.version if entry else 0
            self._load()
        self._arrange()

    def refuse(self, error: InputError) -> None:
        """Say why the value cannot be used, and put the cursor at any fault in its JSON."""
        if self.entry:
            self.entry.note = str(error)
        if isinstance(error, JsonError) and not self.form:
            self.editor.move_cursor(self.editor.clamp_visitable((error.line - 1, error.column - 1)))

    def warn_once(self, way_on: str, if_empty: str = "") -> bool:
        """Warn of a form that breaks its schema, unless that was just done. Return whether it did.

        `way_on` says how to go on all the same. `if_empty` is a warning for an empty form.
        """
        entry, form = self.entry, self.form
        if not (entry and form) or entry.warned:
            return False
        if form.problems:
            warning = str(form.problems[0])
            form.go_to(form.problems[0].path)
            self._moved()
        elif not (warning := if_empty if form.value == {} else ""):
            return False
        entry.warned, entry.note = True, f"{warning} {way_on}"
        return True

    def switch_view(self) -> None:
        """Go from the form to JSON, or back."""
        try:
            if self.entry:
                self.entry.switch_view()
        except InputError as error:
            self.refuse(error)
        self.changed()

    def choose(self, index: int) -> None:
        self._change(lambda form: form.choose(form.row.choices[index]))

    def _load(self) -> None:
        editor, form, entry = self.editor, self.form, self.entry
        failing = bool(entry and entry.failing)
        editor.is_field, editor.is_json = bool(form), not form and not failing
        text = form.row.text if form else entry.written.text if entry else ""
        self._withheld = len(text) if len(text) > EDITOR_LIMIT else 0
        # A field of options wraps only because a suggestion is cut off otherwise.
        wraps = bool(form.row.schema.options) if form else len(text) <= WRAP_LIMIT
        editor.set_reactive(Editor.soft_wrap, wraps)
        self.set_class(failing, "-error")
        editor.load_text("" if self._withheld else text)
        editor.suggestion, self._field_edited = "", False
        end = editor.document.end
        if form:  # selected, so that typing replaces it
            editor.selection = Selection((0, 0), end)
        elif end[0] < TEXT_ROWS:
            editor.move_cursor(end)

    def _arrange(self) -> None:
        form, styles = self.form, self.editor.styles
        width, height = self.size.width, max(self.size.height, 1)
        if not form or not self.entry:
            usual = self.entry.placeholder if self.entry else ""
            hint = "What went wrong?" if self.has_class("-error") else usual
            if self._withheld:
                hint = f"{self._withheld:,} characters are here, too many to show. " + _WITHHELD
            styles.offset, styles.width, styles.height = (0, 0), "1fr", "1fr"
            self.styles.max_height = max(TEXT_ROWS, self.editor.wrapped_document.height + 1)
        else:
            context = 1 if height > 2 else 0  # the row above may be the field's heading
            self._top = min(max(self._top, form.index - height + 1), form.index - context)
            self._top = max(min(self._top, len(form.rows) - height), 0)
            self._labels = label_width(form, width)
            strict = self.entry.warned
            self._doubted = {path for path, advice in form.problems if strict or advice != MISSING}
            room = max(width - self._labels - self._bar_width(form), 4)
            hint = shorten(placeholder(form.row), room - 2)
            styles.offset, styles.width = (self._labels, form.index - self._top), room
            styles.height = 1
            self.styles.max_height = len(form.rows)
        if str(self.editor.placeholder) != (hint or " "):
            self.editor.placeholder = literal(hint or " ")
        self.refresh()

    def on_resize(self) -> None:
        self._arrange()

    def _bar_width(self, form: Form) -> int:
        return 1 if len(form.rows) > self.size.height > 0 else 0

    def render_line(self, y: int) -> Strip:
        form, (width, height) = self.form, self.size
        line: Line = []
        if form and (index := self._top + y) < len(form.rows):
            row, room = form.rows[index], width - self._bar_width(form)
            line = row_line(row, self._labels, room, index == form.index, row.path in self._doubted)
            if room < width:
                thumb = form.index * (height - 1) // (len(form.rows) - 1)
                bar = "▐" if y == thumb else "▕"
                line.append((" " * (room - line_width(line)) + bar, FAINT))
        return painter(self.app).window(line, 0, width)

    def _admit(self, text: str) -> bool:
        """Return whether the editor is to insert typed or pasted text, or else handle it here."""
        entry, form = self.entry, self.form
        if not entry:
            return False
        if not form:
            return len(text) <= WRAP_LIMIT or self._splice(entry, text)
        if self._at_start and not entry.typed and text.lstrip().startswith(("{", "[")):
            # The form may have opened a moment ago, under someone who set out to type JSON.
            entry.close_form()
            entry.fill(AnswerText(tidy(text) if len(text) > 1 else text))
            entry.touch()
            self.changed()
            return False
        whole = self.editor.selected_text == self.editor.text
        if text == " " and whole and form.row.choices and form.row.shape != "shut":
            self._change(Form.cycle)
            return False
        return form.row.shape == "field" or (self._enter_group(form) and text != " ")

    def _splice(self, entry: ValueEntry, pasted: str) -> Literal[False]:
        """Store a long paste directly, since the editor is slow to take in large text."""
        editor = self.editor
        start, end = sorted(editor.selection)
        before = editor.get_text_range((0, 0), start)
        after = editor.get_text_range(end, editor.document.end)
        entry.fill(AnswerText(tidy(before + pasted + after), entry.failing))
        entry.touch()
        self.changed()
        return False

    def _enter_group(self, form: Form) -> bool:
        """Go down to the group's first field. Return False if none is within four rows."""
        for _ in range(4):
            if form.row.shape != "field":
                form.enter()
        self._moved()
        return form.row.shape == "field"

    def _edited(self) -> None:
        entry, form, text = self.entry, self.form, self.editor.text
        if not entry:
            return
        if not form:
            if self._withheld:
                entry.checkpoint()
                self._withheld = 0
            entry.type(text)
        elif form.row.shape == "field" or form.row.text:
            if not self._field_edited:
                entry.checkpoint()
            self._field_edited = True
            path = form.row.path
            form.write(text)
            entry.form_changed(form)
            if form.row.path != path or form.row.shape != "field":
                self.call_next(self._load)
            meant = form.row.text if text and form.row.schema.options else ""
            completes = meant.casefold().startswith(text.casefold())
            self.editor.suggestion = meant[len(text) :] if completes else ""
        self.changed()

    def _change(self, change: Callable[[Form], None]) -> None:
        if self.entry and (form := self.form):
            self.entry.checkpoint()
            change(form)
            self.entry.form_changed(form)
            self._moved()

    def _moved(self) -> None:
        self._at_start = False
        self._load()
        self.changed()

    def _next_field(self, form: Form, step: int) -> int | None:
        indices = range(form.index + step, len(form.rows) if step > 0 else -1, step)
        return next((index for index in indices if form.rows[index].shape != "open"), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        form = self.form
        if form and action == "hop":  # past either end, tab leaves the pane as usual
            return self._next_field(form, 1 if parameters == (1,) else -1) is not None
        return bool(form) or action == "undo"

    def action_move(self, step: int) -> None:
        if form := self.form:
            form.index = min(max(form.index + step, 0), len(form.rows) - 1)
            self._moved()

    def action_page(self, step: int) -> None:
        self.action_move(step * max(self.size.height - 1, 1))

    def action_hop(self, step: int) -> None:
        if (form := self.form) and (index := self._next_field(form, step)) is not None:
            self.action_move(index - form.index)

    def action_enter(self) -> None:
        if (form := self.form) and form.row.shape == "shut":
            self._enter_group(form)
        else:
            self.action_hop(1)

    def action_unset(self) -> None:
        self._change(Form.remove)

    def action_undo(self) -> None:
        if self.entry:
            self.entry.undo()
            self.changed()

    def on_click(self, event: events.Click) -> None:
        self.editor.focus()
        form = self.form
        if form and event.widget is self and (index := self._top + event.y) < len(form.rows):
            self.action_move(index - form.index)
            if form.row.shape == "shut":
                self._enter_group(form)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)
