"""Where a block stands among lists and quotes, and what is drawn to its left."""

import re
from typing import NamedTuple

from tui.render.lines import MUTED, Line


class Container(NamedTuple):
    """A quote, or an item of a list."""

    sign: str  # ">", the bullet, or what follows the number; the items of one list share it
    source_indent: str = ""
    written: int | None = None  # the item's number in the source
    repeats: int | None = 0  # the earlier items, which all have this number; None if they differ

    @property
    def number(self) -> int | None:
        """The number to show. A list counts up where its items are all written alike."""
        return None if self.written is None else self.written + (self.repeats or 0)


QUOTE = Container(">")
BULLETS = ("• ", "◦ ")  # they alternate as lists nest

_LAST_NUMBER = re.compile(r"\d+[.)] $")


class Margin(NamedTuple):
    containers: tuple[Container, ...]
    entered: int  # how many of the containers hold earlier blocks; the rest start here
    gap: bool  # a blank line goes above
    continues: bool = False  # the block is a later piece of the one above

    def below(self, gap: bool, continues: bool = False) -> "Margin":
        """Return the margin of the next block in the same containers."""
        return Margin(self.containers, len(self.containers), gap, continues)

    def prefixes(self, bar: str = "│ ", bullets: tuple[str, str] = BULLETS) -> "Prefixes":
        gap = first = rest = ""
        lists = 0
        for depth, container in enumerate(self.containers):
            if container is QUOTE:
                label = blank = bar
            else:
                number = container.number
                label = bullets[lists % 2] if number is None else f"{number}{container.sign} "
                blank = " " * len(label)
                lists += 1
            first, rest = first + (blank if depth < self.entered else label), rest + blank
            gap = rest if depth < self.entered else gap
        return Prefixes(gap.rstrip(), first, rest)


class Prefixes(NamedTuple):
    gap: str
    first: str
    rest: str

    def within(self, width: int) -> "Prefixes":
        """Cut the prefixes of deep nesting, so that half of the width is left for the text."""
        excess = len(self.rest) - width // 2
        number = _LAST_NUMBER.search(self.first) if excess > 0 else None
        excess = min(excess, number.start()) if number else excess  # a number is never cut
        return self if excess <= 0 else Prefixes(*(prefix[excess:] for prefix in self))

    def before(self, lines: list[Line]) -> list[Line]:
        if not self.first:
            return lines
        first, *rest = lines or [[]]
        return [[(self.first, MUTED), *first], *([(self.rest, MUTED), *line] for line in rest)]
