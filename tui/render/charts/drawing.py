"""What the app and the renderer's child process both need. It imports nothing heavy."""

from typing import NamedTuple

from tui.render.lines import PLAIN, Line, line_width


class DataPoint(NamedTuple):
    """One bar, point or slice."""

    column: int
    row: int
    fields: dict[str, str]  # each title with its exact value
    colour: str


class Drawing(NamedTuple):
    lines: list[Line]
    # The points that share a place on the main axis are a group, such as one stack of bars.
    groups: tuple[list[DataPoint], ...] = ()
    sideways: bool = False  # the main axis runs down


class PixelScreen(NamedTuple):
    """The part of a terminal that a chart fills in real pixels."""

    width: int
    height: int
    line_height: int
    background: str
    text: str  # its colour


def packed(pieces: list[Line], width: int) -> list[Line]:
    """Return the pieces side by side, on as few lines as hold them. None is broken."""
    lines: list[Line] = []
    for piece in pieces:
        if lines and line_width(lines[-1]) + 2 + line_width(piece) <= width:
            lines[-1] = [*lines[-1], ("  ", PLAIN), *piece]
        else:
            lines.append(piece)
    return lines
