"""Numbers as people write them, and whether two of them say the same."""

import re
from decimal import Decimal
from typing import NamedTuple

from models.scalars import finite_number
from models.values import Json

FEWEST_DIGITS_ROUNDED = 3  # "12.7" can stand for 12.74, but "13" and "0.5" are too rough
FEWEST_WHOLE_DIGITS_ROUNDED = 4  # "49,357" can stand for 49,357.19

_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_SCALES |= {"trillion": 12, "mio": 6, "millionen": 6, "millions": 6, "millones": 6, "mrd": 9}
_SPELLED = "two three four five six seven eight nine ten eleven twelve"
SPELLED_NUMBERS = {word: number for number, word in enumerate(_SPELLED.split(), 2)}

# A dash after a word or a number joins the two, as in "39-2", and is no sign. A comma is a
# decimal one unless it could separate thousands, and two points can only do that.
FIGURE = r"""
    (?P<sign> (?<![\w%)])[-−–+] )?
    (?P<currency> [$€£¥₹] )?
    (?P<late_sign> (?<=[$€£¥₹])[-−] )?
    (?: (?P<grouped> (?!0,)[0-9]{1,3} (?:,[0-9]{2,3}){0,9} ,[0-9]{3} (?:\.[0-9]{1,60})? (?![0-9]) )
      | (?P<with_comma> (?: [0-9]{1,30} (?:\.[0-9]{3}){0,9} ,[0-9]{1,2} | 0,[0-9]{1,60}
                          | [1-9][0-9]{0,2} (?:\.[0-9]{3}){2} )
                        (?![.,]?[0-9]) )
      | (?P<plain> (?: [0-9]{1,60} (?:\.[0-9]{1,60})? | (?<![\w.])\.[0-9]{1,60} )
                   (?:[eE][-+]?[0-9]{1,3}\b)? (?!\.?[0-9]) ) )
    (?: (?P<percent> [ ]?% | [ ](?i:per[ ]?cent)\b )
      | (?P<scale> (?:[kKMB]|bn)\b
                 | [ ](?i:thousand|million(?:s|en)?|millones|mio|mrd|billion|trillion)\b ) )?
"""
_FIGURE = re.compile(FIGURE, re.VERBOSE)


class Figure(NamedTuple):
    value: Decimal  # its exponent tells how precisely it was written
    is_percent: bool = False
    currency: str = ""
    code: str = ""  # its digits, if a leading zero shows that they are a label, as in "007"

    @property
    def is_rounded(self) -> bool:
        """Return whether it has decimals or a word such as "million". Whole numbers are exact."""
        return self.value.as_tuple().exponent != 0

    @property
    def is_year(self) -> bool:
        return self == Figure(self.value) and not self.is_rounded and 1800 <= self.value <= 2200

    @property
    def written(self) -> str:
        """Return it as text that reads back with the same precision."""
        exponent = int(self.value.as_tuple().exponent)
        words = ("thousand", "million", "billion", "trillion")
        scale = next((word for word in words if 0 < exponent <= _SCALES[word]), "")
        size = self.value.copy_abs()
        digits = f"{size.scaleb(-_SCALES[scale]):f} {scale}" if scale else f"{size:f}"
        return f"{'-' * (self.value < 0)}{self.currency}{digits}{'%' * self.is_percent}"


def figure_of(match: re.Match[str]) -> Figure:
    """Return the figure that a match of FIGURE found."""
    if digits := match["with_comma"]:
        digits = digits.replace(".", "").replace(",", ".")
    else:
        digits = (match["grouped"] or match["plain"]).replace(",", "")
    sign = "" if (match["late_sign"] or match["sign"] or "+") == "+" else "-"
    value = Decimal(sign + digits)
    code = digits if re.match("0[0-9]{2}", digits) else ""
    if scale := match["scale"]:
        value = value.scaleb(_SCALES[scale.strip().lower()])
    return Figure(value, bool(match["percent"]), match["currency"] or "", code)


def as_figure(value: Json) -> Figure | None:
    """Return the figure that a JSON value is, whether it came as a number or as text."""
    if isinstance(value, str):
        match = _FIGURE.fullmatch(value.strip())
        return figure_of(match) if match else None
    return None if finite_number(value) is None else Figure(Decimal(str(value)))


def rounds_to(precise: Decimal, rough: Decimal) -> bool:
    """Return whether one number gives another when it is rounded to the other's last digit."""
    exponent = int(rough.as_tuple().exponent)
    if precise == rough or exponent == 0 or int(precise.as_tuple().exponent) >= exponent:
        return precise == rough
    return abs(precise - rough) * 2 <= Decimal(1).scaleb(exponent)


def states(actual: Figure, wanted: Figure) -> bool:
    """Return whether a figure is the wanted one, perhaps with more digits."""
    return (
        (actual.is_percent or not wanted.is_percent)
        and wanted.currency in ("", actual.currency)
        and wanted.code in ("", actual.code)
        and rounds_to(actual.value, wanted.value)
    )


def agrees(
    actual: Figure, wanted: Figure, *, in_cell: bool = False, margin: Decimal = Decimal(0)
) -> bool:
    """Return whether two figures say the same, where either may be rounded or be a fraction.

    A cell need not carry its unit. `margin` is how far off the figure may be, in the wanted unit.
    """
    if actual.currency and wanted.currency not in ("", actual.currency):
        return False
    readings = [actual.value]
    if wanted.is_percent and not actual.is_percent:
        readings = readings if in_cell else []
        if actual.is_rounded or in_cell:
            readings.append(actual.value.scaleb(2))
    elif actual.is_percent and not wanted.is_percent and wanted.is_rounded:
        readings.append(actual.value.scaleb(-2))
    return any(
        abs(value - wanted.value) <= margin
        or rounds_to(value, wanted.value)
        or _stands_for(value, wanted.value)
        or _stands_for(wanted.value, value)
        for value in readings
    )


def _stands_for(rough: Decimal, precise: Decimal) -> bool:
    """Return whether a number is a rounding of another, with digits enough to be no accident."""
    _, digits, exponent = rough.as_tuple()
    if exponent == 0:
        return len(digits) >= FEWEST_WHOLE_DIGITS_ROUNDED and abs(precise - rough) * 2 <= 1
    return len(digits) >= FEWEST_DIGITS_ROUNDED and rounds_to(precise, rough)
