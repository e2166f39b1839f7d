"""The tool answers that the user has saved under a name, in answers.json."""

import json
from itertools import count
from pathlib import Path

from msgspec import Struct, ValidationError, convert, to_builtins

from models.errors import InputError
from models.outbox import AnswerText
from models.values import to_json_bytes
from tui.files import data_folder, read_text, write_private

FILE_LIMIT = 8 << 20


class ToolAnswers(Struct, omit_defaults=True):
    agents: dict[str, dict[str, AnswerText]] = {}  # by agent key, then by name
    # Version 0.1.0 wrote these three, which name no agent.
    named: dict[str, AnswerText] = {}
    last: AnswerText | None = None
    unsent: AnswerText | None = None

    def unnamed(self) -> dict[str, str]:
        """Return the names under which `last` and `unsent` are offered, each with its field."""
        fields = {}
        for label, field in (("Last given", "last"), ("Typed, never sent", "unsent")):
            if getattr(self, field):
                names = (f"{label} ({number})" if number > 1 else label for number in count(1))
                fields[next(name for name in names if name not in self.named)] = field
        return fields


class NamedAnswers:
    """One agent's named answers. Each call reads the file, which another process may change."""

    def __init__(self, agent_key: str) -> None:
        self.path = data_folder() / "answers.json"
        self._agent_key = agent_key

    def read(self, tool: str) -> dict[str, AnswerText]:
        saved = _read(self.path).get(tool, ToolAnswers())
        unnamed = {name: getattr(saved, field) for name, field in saved.unnamed().items()}
        return saved.named | unnamed | saved.agents.get(self._agent_key, {})

    def earlier(self, tool: str) -> AnswerText | None:
        """Return the answer that version 0.1.0 would have offered first."""
        saved = _read(self.path).get(tool, ToolAnswers())
        return saved.unsent or saved.last

    def save(self, tool: str, name: str, answer: AnswerText) -> None:
        tools = _read(self.path)
        tools.setdefault(tool, ToolAnswers()).agents.setdefault(self._agent_key, {})[name] = answer
        _write(self.path, tools)

    def forget(self, tool: str, name: str) -> None:
        """Delete the answer that `read` gives under this name."""
        tools = _read(self.path)
        saved = tools.get(tool, ToolAnswers())
        if name in (own := saved.agents.get(self._agent_key, {})):
            del own[name]
        elif field := saved.unnamed().get(name):
            setattr(saved, field, None)
        else:
            saved.named.pop(name, None)
        _write(self.path, tools)


def _read(path: Path) -> dict[str, ToolAnswers]:
    if not path.exists():
        return {}
    try:
        return convert(json.loads(read_text(path, FILE_LIMIT)), dict[str, ToolAnswers])
    except (ValueError, RecursionError, ValidationError) as error:
        raise InputError(f"{path} is damaged: {error}. Mend or delete it.") from error


def _write(path: Path, tools: dict[str, ToolAnswers]) -> None:
    data = to_json_bytes(to_builtins(tools))
    if len(data) > FILE_LIMIT:
        raise InputError(f"{path} would pass its limit of {FILE_LIMIT >> 20} MB.")
    write_private(path, data)
