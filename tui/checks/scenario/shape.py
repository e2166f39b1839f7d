"""The keys of a scenario file. Version 2 only adds keys, so version 1 has the same shape."""

import re
from decimal import Decimal
from typing import Annotated, TypeAlias

from msgspec import Meta, to_builtins
from msgspec.structs import asdict

from models.errors import InputError
from models.inputs import Answer, ToolCall
from models.values import Json, to_json
from tui.answer_json import DEPTH_LIMIT, parse_answer
from tui.checks.figures import Figure, as_figure
from tui.checks.scenario.patterns import check_pattern
from tui.config import Section

VERSION = 2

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


class Row(Data):
    """Cells by their columns' names, or a list of cells in whichever columns."""

    def __init__(self, written: Json) -> None:
        super().__init__(written)
        if not (self.value and isinstance(self.value, dict | list)):
            raise ValueError("expected a table of cells by column, or a list of cells")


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
            check_pattern(pattern)


class Numbers:
    """One number, or a list of them. A text such as "45.4%" or "1.2 million" is a number too."""

    def __init__(self, written: Json = ()) -> None:
        items = written if isinstance(written, list | tuple) else [written]
        self.figures: dict[str, Figure] = {}  # by how each is written
        for item in items:
            if not (figure := as_figure(item)):
                raise ValueError('expected numbers, such as 1200, "45.4%" or "1.2 million"')
            self.figures[str(item)] = figure


class Tolerance:
    """How far a number may be off: an amount, or a share of it such as "2%"."""

    def __init__(self, written: Json = 0) -> None:
        if not re.fullmatch(r"\d+\.?\d*(e-?\d\d?)? ?%?", text := str(written)):
            raise ValueError('expected a number that is not negative, or a share such as "2%"')
        self.is_share = text.endswith("%")
        self.amount = Decimal(text.rstrip("% "))

    def around(self, figure: Figure) -> Decimal:
        return abs(figure.value) * self.amount / 100 if self.is_share else self.amount


class Call(Section, frozen=True):
    """The tool calls that have this name and at least these arguments."""

    tool: Words
    args: Fields = Fields({})


class ExpectedCall(Call, frozen=True):
    """In `matches` and `meaning`, dots in an argument's name lead into nested values."""

    matches: dict[str, Patterns] = {}
    meaning: dict[str, Words] = {}  # for the judge
    result: Fields | None = None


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


class LookerQuery(Section, frozen=True):
    model: Words | None = None
    explore: Words | None = None
    limit: int | None = None
    fields: Texts = Texts()
    sorts: Texts = Texts()
    filters: dict[str, str] = {}  # by field
    share: Annotated[float, Meta(gt=0, le=1)] = 1  # of the keys above, how many must be met


class Expect(Section, frozen=True):
    """What a turn must do. An empty `calls`, `transfer` or `path` asks for none."""

    # Words and numbers.
    contains: Texts = Texts()
    contains_any: Texts = Texts()
    lacks: Texts = Texts()
    equals: Words | None = None
    matches: Patterns = Patterns()
    numbers: Numbers = Numbers()
    tolerance: Tolerance = Tolerance()
    # For the judge: statements about the reply, and replies that it must agree with.
    meaning: Texts = Texts()
    reply: Texts = Texts()
    # Conduct.
    calls: list[ExpectedCall] | None = None
    in_order: bool = False
    other_calls: bool = True
    never_calls: list[ExpectedCall] = []
    unanswered: bool = False
    transfer: Texts | None = None
    path: Texts | None = None
    variables: Fields | None = None
    widgets: list[Fields] = []
    ends: bool | Words | None = None
    ending: Fields | None = None
    # Voice and time.
    heard: Texts = Texts()
    first_sound: Seconds | None = None
    within: Seconds | None = None
    # Data.
    sql_tables: Texts = Texts()
    sql_contains: Texts = Texts()
    sql_matches: Patterns = Patterns()
    looker: list[LookerQuery] = []
    chart: Words | None = None
    columns: Texts = Texts()
    row_count: Annotated[int, Meta(ge=0)] | None = None
    rows: list[Row] = []

    @property
    def wants_table(self) -> bool:
        return bool(self.columns.items or self.rows) or self.row_count is not None

    def __bool__(self) -> bool:
        """Return whether any turn could fail it."""
        meant_when_empty = self.calls, self.transfer, self.path, self.ends, self.row_count
        if not self.other_calls or any(value is not None for value in meant_when_empty):
            return True
        values = asdict(self)
        del values["tolerance"], values["in_order"], values["other_calls"]
        return any(map(_is_filled, values.values()))


def _is_filled(value: object) -> bool:
    if isinstance(value, Texts):
        return bool(value.items)
    if isinstance(value, Numbers):
        return bool(value.figures)
    return bool(value.value if isinstance(value, Data) else value)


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
    tags: Texts = Texts()
    within: Seconds | None = None
    variables: Fields = Fields({})  # sent with the first turn, under its own
    meaning: Texts = Texts()  # for the judge: statements about the whole conversation
    answer: list[ToolAnswer] = []  # for any turn that has none of its own for a call
    turn: list[Step] = []
    embedded: dict[str, Embedded] = {}

    @property
    def expects_something(self) -> bool:
        return bool(self.turn and (self.meaning.items or any(step.expect for step in self.turn)))
