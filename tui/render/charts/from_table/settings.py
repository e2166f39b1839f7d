"""What a chart of a table shows, and a sensible first choice of that."""

from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

from models.column_types import name_words
from tui.render.charts.from_table.fields import Field, joined

Kind: TypeAlias = Literal["bar", "line", "area", "scatter", "pie"]
Aggregate: TypeAlias = Literal["sum", "mean", "median", "minimum", "maximum"]

MOST_COLOURS = 10  # Vega's palette repeats after that
MOST_BARS = 25
_MOST_TIMES_LARGER = 20  # beyond this, the smaller of two amounts cannot be read on one axis
_ABOUT_ANY_AMOUNT = {"total", "sum", "avg", "average", "mean", "median", "min", "max", "of", "num"}


class Band(NamedTuple):
    """A range around an amount, such as a forecast's interval."""

    around: Field
    low: Field
    high: Field


class Settings(NamedTuple):
    kind: Kind
    x: Field | None  # None puts all rows together
    y: Field | None  # None counts the rows
    colour: Field | None = None
    aggregate: Aggregate = "sum"  # what is done with rows that share their x and colour
    beside: tuple[Field, ...] = ()  # more amounts than y, each of which is a series
    apart: bool = False  # the amounts share no scale, so each has a plot of its own
    panels: tuple[Field, ...] = ()  # there is a plot for each of their values
    band: Band | None = None
    colours: tuple[tuple[str, str], ...] = ()  # the labels that had a colour of their own

    @property
    def amounts(self) -> tuple[Field, ...]:
        return (self.y, *self.beside) if self.y else ()


def usual_aggregate(field: Field | None) -> Aggregate:
    return "sum" if not field or (field.role == "amount" and field.adds_up) else "mean"


def first_choice(fields: list[Field], preferred: str = "", is_pivot: bool = False) -> Settings:
    """Return the settings that suit these fields. `preferred` names a column to use as y."""
    settings = _for_one_amount(fields, preferred)
    y = settings.y
    if not y or y.column.name == preferred or settings.kind == "scatter":
        return settings
    if is_pivot:  # its headings are values, so one such as `No` does not make a column an id
        numeric = (field for field in fields[1:] if field.numeric and field.role != "period")
        amounts = [field for field in numeric if field not in (settings.x, settings.colour)]
    else:
        amounts = [field for field in fields if field is y or _are_alike(field, y)]
    if len(amounts) < 2 or (not is_pivot and (settings.colour or _is_ranked(y))):
        return settings
    return settings._replace(y=amounts[0], beside=tuple(amounts[1:]))


def _are_alike(field: Field, y: Field) -> bool:
    """Return whether a field measures the same as y, as `north_sales` and `south_sales` do."""
    words, others = (name_words(one.column.name) for one in (field, y))
    shared = {word for word, other in zip(words, others, strict=False) if word == other}
    is_named_alike = len(words) == len(others) == len(shared) + 1 and shared - _ABOUT_ANY_AMOUNT
    if not (is_named_alike and field.role == "amount" and field.adds_up == y.adds_up):
        return False
    sizes = sorted(max(abs(Decimal(n or 0)) for n in one.numbers) for one in (field, y))
    return sizes[1] <= _MOST_TIMES_LARGER * sizes[0]


def _for_one_amount(fields: list[Field], preferred: str) -> Settings:
    amounts = [field for field in fields if field.role == "amount" and field.distinct]
    # A table is usually sorted by the amount that its question asked about.
    amounts.sort(key=lambda field: (field.column.name != preferred, not _is_ranked(field)))
    y = amounts[0] if amounts else None
    labels = [field for field in fields if field.role != "amount" and field.distinct]
    labels = [field for field in labels if field.distinct > 1] or labels
    times = [field for field in labels if field.role != "category"]
    categories = [field for field in labels if field.role == "category"]
    names = [field for field in categories if not field.numeric]

    def chosen(kind: Kind, x: Field | None, colour: Field | None = None) -> Settings:
        return Settings(kind, x, y, colour, usual_aggregate(y))

    for time in (time for time in times if y and time.distinct > 2):
        if _identify_rows(time) and (not names or is_sorted(time.keys)):
            return chosen("line", time)
        if series := _series(time, categories):
            return chosen("line", time, series)
    if names:
        x = next((one for one in names if _identify_rows(one) and y), names[0])
        if (
            x.distinct > 4 * MOST_BARS
            and (fewest := min(names, key=_distinct)).distinct < x.distinct
        ):
            x = fewest
        if not y or _identify_rows(x):
            return chosen("bar", x)
        if series := _series(x, labels):
            return chosen("bar", x, series)
        # A short ranking may name one thing twice, such as a plant in its two best years.
        others = [*times, *categories] if len(x.keys) <= MOST_BARS and _is_ranked(y) else []
        other = next((other for other in others if _identify_rows(x, other)), None)
        return chosen("bar", joined(x, other) if other else x)
    if times:
        return chosen("line" if y and times[0].distinct > 2 else "bar", times[0])
    if not y:
        return chosen("bar", min(categories, key=_distinct, default=None))
    if categories and categories[0].distinct <= MOST_BARS:
        return chosen("bar", categories[0])
    if len(y.keys) == 1:
        return chosen("bar", None)
    if len(amounts) == 1:
        return Settings("bar", y, None)  # a histogram
    in_order = [field for field in fields if field in amounts]
    y = y if y.column.name == preferred and y is not in_order[0] else in_order[1]
    return chosen("scatter", in_order[0])


def is_sorted(keys: list[Any]) -> bool:
    """Return whether the values that are not None only rise, or only fall."""
    values = [key for key in keys if key is not None]
    return all(a <= b for a, b in pairwise(values)) or all(a >= b for a, b in pairwise(values))


def _distinct(field: Field) -> int:
    return field.distinct


def _is_ranked(field: Field) -> bool:
    return field.distinct > 3 and is_sorted(field.numbers)


def _identify_rows(*fields: Field) -> bool:
    """Return whether no two rows have the same values in these fields."""
    return len(set(zip(*(field.keys for field in fields), strict=True))) == len(fields[0].keys)


def _series(x: Field, candidates: list[Field]) -> Field | None:
    """Return the field that splits the rows into a few series, each with most values of x."""
    for field in candidates:
        few = field is not x and 1 < field.distinct <= MOST_COLOURS
        full = 2 * len(x.keys) > x.distinct * field.distinct
        if few and full and _identify_rows(x, field):
            return field
    return None
