"""A JSON value while it is being written, as text or in a form."""

from collections import deque
from contextlib import suppress
from itertools import islice

from models.errors import InputError
from models.outbox import AnswerText
from models.tool_schema import Problem, Schema
from models.values import Json, JsonObject
from tui.answer_json import answer_text, is_json_error, parse_answer
from tui.render.lines import clean
from tui.ui.tools.form import UNSET, Form

LIVE_LIMIT = 40_000  # characters; longer text has no form, and is checked only when it is sent
EDITOR_LIMIT = 80_000  # longer text is held but not shown, since loading it would stall the screen
UNDO_STEPS = 50


class ValueEntry:
    def __init__(self, placeholder: str) -> None:
        self.placeholder = placeholder
        self.schema: Schema | None = None
        self.form: Form | None = None  # while the form is the view of the result
        self.result = ""  # JSON text; the form writes it too
        self.error = ""
        self.failing = False  # the error is the answer, and the result is only kept
        self.warned = False  # the form was refused once, and has not changed since
        self.note = ""  # why it was not sent, or why its command failed
        self.version = 0  # counts changes that did not come from the editor
        self._is_touched = False
        self._earlier: deque[AnswerText] = deque(maxlen=UNDO_STEPS)

    @property
    def written(self) -> AnswerText:
        return AnswerText(self.error, error=True) if self.failing else AnswerText(self.result)

    @property
    def shown_form(self) -> Form | None:
        return None if self.failing else self.form

    @property
    def typed(self) -> bool:
        """Whether the user has changed it."""
        return self._is_touched

    def use_schema(self, raw: JsonObject | None) -> None:
        """Take in a schema, and open its form unless the user has begun to type."""
        if raw:
            self.schema = schema = Schema(raw)
            if not self.typed and (schema.has_fields or schema.kind not in ("", "object")):
                with suppress(InputError):
                    self.open_form()

    def switch_view(self) -> None:
        """Go from the form to JSON, or back. Raises InputError if the form cannot show it."""
        if self.form:
            self.close_form()
        else:
            self.open_form()
        self.note, self.warned = "", False

    def open_form(self) -> None:
        if not self.schema:
            raise InputError("There is no schema for this tool, so there is no form.")
        if len(self.result) > LIVE_LIMIT:
            raise InputError("This is too long for the form.")
        self.form = Form(self.schema, parse_answer(self.result) if self.result.strip() else UNSET)
        self.version += 1

    def close_form(self) -> None:
        if self.form and self.form.value and not self.result.strip():
            self._read_form(self.form)  # its defaults
        self.form = None
        self.version += 1

    def set_failing(self, failing: bool) -> None:
        self.failing = failing
        self.version += 1
        self.touch()

    def type(self, text: str) -> None:
        if self.failing:
            self.error = text
        else:
            self.result = text
        self.touch()

    def form_changed(self, form: Form) -> None:
        self._read_form(form)
        self.touch()

    def touch(self) -> None:
        """Note that the user has changed the value."""
        self.warned, self.note, self._is_touched = False, "", True

    def fill(self, written: AnswerText) -> None:
        """Replace the text, in a way that `undo` reverses."""
        self._earlier.append(
            AnswerText(self.error, True) if written.error else AnswerText(self.result)
        )
        self._put(AnswerText(clean(written.text), written.error))

    def checkpoint(self) -> None:
        if not self._earlier or self._earlier[-1] != self.written:
            self._earlier.append(self.written)

    def undo(self) -> None:
        while self._earlier and self._earlier[-1] == self.written:
            self._earlier.pop()
        if self._earlier:
            self._put(self._earlier.pop())
            self.touch()

    def value(self, empty: Json = UNSET) -> Json:
        """Return the value, or `empty` for no text. Raises InputError at a fault in the JSON."""
        if self.form and self.form.value is not UNSET:
            return parse_answer(answer_text(self.form.value, None))
        return parse_answer(self.result) if self.result.strip() else empty

    def advice(self) -> list[Problem]:
        """Return where the text goes against the schema. Raises InputError if it is not JSON."""
        text = self.written.text
        if len(text) > LIVE_LIMIT or not text.strip() or (self.failing and not is_json_error(text)):
            return []
        value = parse_answer(text)
        if not self.schema or self.failing:
            return []
        return list(islice(self.schema.problems(value), 3))

    def _read_form(self, form: Form) -> None:
        self.result = "" if form.value is UNSET else answer_text(form.value)

    def _put(self, written: AnswerText) -> None:
        self.failing = written.error
        self.version += 1
        if written.error:
            self.error = written.text
            return
        self.result, form, self.form = written.text, self.form, None
        if form:
            with suppress(InputError):  # what the form cannot show is shown as JSON
                self.open_form()
        if form and self.form:
            self.form.go_to(form.row.path)
