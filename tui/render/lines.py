"""Lines of styled text, which every renderer makes and every front end paints.

Lines hold no markup, so nothing in them is ever parsed again.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from rich.cells import cell_len, set_cell_size


class TextStyle(NamedTuple):
    """A colour is `#rrggbb`, or one of the theme's roles, or empty for the default."""

    colour: str = ""
    background: str = ""
    bold: bool = False
    italic: bool = False
    underline: bool = False
    strike: bool = False
    link: str = ""  # only ever an http(s) URL
    action: str = ""  # what a click does; the transcript knows the names


ROLES = (
    "muted",
    "quiet",
    "faint",
    "primary",
    "accent",
    "success",
    "warning",
    "error",
    "surface",
    "panel",
    "tint",
)

PLAIN = TextStyle()
BOLD = TextStyle(bold=True)
MUTED = TextStyle("muted")
QUIET = TextStyle("quiet")  # words that recede, and can still be read
FAINT = TextStyle("faint")  # rules and other marks
PRIMARY = TextStyle("primary")
ACCENT = TextStyle("accent")
SUCCESS = TextStyle("success")
WARNING = TextStyle("warning")
ERROR = TextStyle("error")

StyledText: TypeAlias = tuple[str, TextStyle]
Line: TypeAlias = list[StyledText]

UNBOUNDED = 1_000_000  # the width of a pipe, where nothing is wrapped or cut

_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_REPLACEMENTS = {
    **{chr(code): chr(0x2400 + code) for code in range(0x20)},
    **dict.fromkeys("\r\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069", ""),
    **dict.fromkeys("\u2028\u2029", " "),
    "\t": "    ",
}
_WEB_URL = re.compile(r"https?://[^\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+", re.IGNORECASE)


def is_unbounded(width: int) -> bool:
    """Return whether this is a pipe's width, even after an indent was taken off it."""
    return width > UNBOUNDED // 2


def clean(text: str) -> str:
    """Make remote text harmless to a terminal, keeping its line breaks.

    Each character is checked alone, so a sequence that is split over chunks cannot get through.
    """
    if text.isprintable():  # the usual case, and several times quicker to tell
        return text
    return _UNSAFE.sub(lambda match: _REPLACEMENTS.get(match[0], "\ufffd"), text)


def one_line(text: str) -> str:
    return text if text.isprintable() else clean(text).replace("\n", " ")


def web_url(url: str) -> str:
    """Return the URL if it may be opened, or else an empty string."""
    return url if _WEB_URL.fullmatch(url) else ""


def plain(line: Iterable[StyledText]) -> str:
    return "".join([text for text, _ in line])


def line_width(line: Iterable[StyledText]) -> int:
    return sum(cell_len(text) for text, _ in line)


def shorten(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1) + "…" if width > 0 else ""


def crop(line: Line, width: int) -> Line:
    """Return the line, cut and ended with an ellipsis if it is too wide."""
    if line_width(line) <= width:
        return line
    kept: Line = []
    for text, style in line:
        if cell_len(text) >= width:
            return [*kept, (shorten(text + " ", width), style)]
        kept.append((text, style))
        width -= cell_len(text)
    return kept


def indent(lines: Iterable[Line], prefix: str = "  ", style: TextStyle = PLAIN) -> list[Line]:
    return [[(prefix, style), *line] for line in lines]


def spread(left: Line, right: Line, width: int) -> Line:
    """Put one part at each end of a line, and crop the left one if both do not fit."""
    if not right:
        return crop(left, width)
    room = width - line_width(right)
    left = crop(left, room - 2)
    return [*left, (" " * (room - line_width(left)), PLAIN), *right]


def on_background(line: Line, background: str, width: int) -> Line:
    """Return the line on a band of this colour, padded to the width."""
    padded = [*line, (" " * (width - line_width(line)), PLAIN)]
    return [(text, style._replace(background=background)) for text, style in padded]


def style_at(line: Line, column: int) -> TextStyle:
    for text, style in line if column >= 0 else ():
        column -= cell_len(text)
        if column < 0:
            return style
    return PLAIN
