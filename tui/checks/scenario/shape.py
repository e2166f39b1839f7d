"""The keys of a scenario file."""

import re
from typing import Annotated, TypeAlias

from msgspec import Meta, to_builtins

from models.errors import InputError
from models.inputs import Answer, ToolCall
from models.values import Json, to_json
from tui.answer_json import DEPTH_LIMIT, parse_answer
from tui.config import Section

VERSION = 1

Words: TypeAlias = Annotated[str, Meta(min_length=1)]
Seconds: TypeAlias = Annotated[float, Meta(gt=0, le=86_400)]


class Data:
    """A TOML value or, since TOML has no null and no large integer, JSON in a string."""

    def __init__(self, written: Json) -> None:
        try:
            text = written if isinstance(written, str) else to_json(to_builtins(written))
            self.value = parse_answer(text)
        except RecursionError as error:
            raise ValueError(f"nested deeper than the limit of {DEPTH_LIMIT}") from error
        except InputError as error:
            raise ValueError(f"expected a table, or JSON in a string. {error}") from error


class Fields(Data):
    def __init__(self, written: Json) -> None:
        super().__init__(written)
        if not isinstance(self.value, dict):
            raise ValueError("expected a table, or a JSON object in a string")


class Texts:
    """One text, or a list of them."""

    def __init__(self, written: Json = ()) -> None:
        self.items = list(written) if isinstance(written, list | tuple) else [written]
        if not all(isinstance(item, str) and item.strip() for item in self.items):
            raise ValueError("expected a text or a list of texts, in quotes and not blank")


class Patterns(Texts):
    def __init__(self, written: Json = ()) -> None:
        super().__init__(written)
        for pattern in self.items:
            try:
                re.compile(pattern)
            except (re.error, RecursionError, OverflowError) as error:
                raise ValueError(f"not a regular expression: {error}") from error


class Call(Section, frozen=True):
    tool: Words
    args: Fields = Fields({})


class ToolAnswer(Call, frozen=True):
    result: Data | None = None
    error: Words | None = None

    def __post_init__(self) -> None:
        if (self.result is None) == (self.error is None):
            raise ValueError("an answer needs either `result` or `error`")

    def to(self, call: ToolCall) -> Answer:
        if self.result:
            return Answer.result(call, self.result.value)
        return Answer.error(call, self.error)


class Expect(Section, frozen=True):
    contains: Texts = Texts()
    contains_any: Texts = Texts()
    matches: Patterns = Patterns()
    calls: list[Call] = []
    unanswered: bool = False
    transfer: Texts = Texts()
    columns: Texts = Texts()
    row_count: Annotated[int, Meta(ge=0)] | None = None
    rows: list[Fields] = []
    ends: bool | Words | None = None
    within: Seconds | None = None

    @property
    def wants_table(self) -> bool:
        return bool(self.columns.items or self.rows) or self.row_count is not None

    def __bool__(self) -> bool:
        texts = self.contains, self.contains_any, self.matches, self.transfer
        others = self.calls, self.unanswered, self.wants_table, self.within, self.ends is not None
        return any(text.items for text in texts) or any(others)


class Step(Section, frozen=True):
    """One turn."""

    say: Words | None = None
    event: Words | None = None
    dtmf: Words | None = None
    wav: Words | None = None
    variables: Fields = Fields({})
    attach: Texts = Texts()
    answer: list[ToolAnswer] = []
    expect: Expect = Expect()

    def __post_init__(self) -> None:
        typed = self.say or self.event or self.dtmf or self.attach.items
        if self.wav and typed:
            raise ValueError("`wav` takes a turn of its own; only `variables` can go with it")
        if not (typed or self.wav or self.variables.value):
            raise ValueError("a turn needs `say`, `event`, `dtmf`, `wav`, `attach` or `variables`")


class Embedded(Section, frozen=True):
    type: Words
    base64: bytes


class Scenario(Section, frozen=True):
    version: Annotated[int, Meta(ge=1)] = VERSION
    title: str = ""
    within: Seconds | None = None
    turn: list[Step] = []
    embedded: dict[str, Embedded] = {}
