"""Where a block stands among lists and quotes, and what is drawn to its left."""

from typing import NamedTuple

from tui.render.lines import MUTED, Line


class Container(NamedTuple):
    """A quote, or an item of a list."""

    sign: str  # ">", the bullet, or what follows the number; the items of one list share it
    source_indent: str = ""
    number: int | None = None


QUOTE = Container(">")
BULLETS = ("• ", "◦ ")  # by turns, as lists nest


class Margin(NamedTuple):
    containers: tuple[Container, ...]
    entered: int  # so many of them hold earlier blocks; the rest start here
    gap: bool  # a blank line goes above
    continues: bool = False  # the block is a later piece of the one above

    def prefixes(self, bar: str = "│ ", bullets: tuple[str, str] = BULLETS) -> "Prefixes":
        gap = first = rest = ""
        lists = 0
        for depth, container in enumerate(self.containers):
            if container is QUOTE:
                label = blank = bar
            else:
                label = bullets[lists % 2] if container.number is None else f"{container.number}. "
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
        """Deep nesting leaves half of the width for the text."""
        excess = len(self.rest) - width // 2
        return self if excess <= 0 else Prefixes(*(prefix[excess:] for prefix in self))

    def before(self, lines: list[Line]) -> list[Line]:
        if not self.first:
            return lines
        first, *rest = lines or [[]]
        return [[(self.first, MUTED), *first], *([(self.rest, MUTED), *line] for line in rest)]
