"""Answers kept between sessions, by tool: named ones, the last given, and one never sent."""

import json

from msgspec import Struct, ValidationError, convert, to_builtins

from models.errors import InputError
from models.outbox import AnswerText
from models.values import to_json_bytes
from tui.files import data_folder, read_text, write_private

FILE_LIMIT = 8 << 20


class ToolAnswers(Struct, omit_defaults=True):
    named: dict[str, AnswerText] = {}
    last: AnswerText | None = None
    unsent: AnswerText | None = None


class SavedAnswers:
    """Reads the file for each change, since another Callboard may have written it."""

    def __init__(self, off_the_disk: bool) -> None:
        """A session that is not stored leaves only the answers that the user names."""
        self.path = data_folder() / "answers.json"
        self._in_memory: dict[str, AnswerText] | None = {} if off_the_disk else None

    def latest(self, tool: str) -> AnswerText | None:
        if self._in_memory and tool in self._in_memory:
            return self._in_memory[tool]
        saved = self.read().get(tool, ToolAnswers())
        return saved.unsent or saved.last

    def read(self) -> dict[str, ToolAnswers]:
        if not self.path.exists():
            return {}
        try:
            return convert(json.loads(read_text(self.path, FILE_LIMIT)), dict[str, ToolAnswers])
        except (ValueError, RecursionError, ValidationError) as error:
            raise InputError(f"{self.path} is damaged: {error}. Mend or delete it.") from error

    def name(self, tool: str, name: str, written: AnswerText | None) -> None:
        """Save an answer under a name, or with None forget the name."""
        tools = self.read()
        named = tools.setdefault(tool, ToolAnswers()).named
        if written:
            named[name] = written
        else:
            named.pop(name, None)
        self._write(tools)

    def remember(self, answers: dict[str, AnswerText], sent: bool) -> None:
        if self._in_memory is not None:
            self._in_memory |= answers
            return
        tools = self.read()
        for tool, written in answers.items():
            saved = tools.setdefault(tool, ToolAnswers())
            saved.last, saved.unsent = (written, None) if sent else (saved.last, written)
        self._write(tools)

    def _write(self, tools: dict[str, ToolAnswers]) -> None:
        data = to_json_bytes(to_builtins(tools))
        if len(data) > FILE_LIMIT:
            raise InputError(f"{self.path} would pass its limit of {FILE_LIMIT >> 20} MB.")
        write_private(self.path, data)
