"""Source code, highlighted in the theme's roles."""

from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from tui.render.lines import Line, TextStyle, clean, is_unbounded, line_width, plain
from tui.render.wrap import wrap

if TYPE_CHECKING:
    from pygments.lexer import Lexer

LONGEST_HIGHLIGHTED = 20_000
LONGEST_HIGHLIGHTED_LINE = 1_000  # some lexers take quadratic time over a line

_PAPER = TextStyle(background="surface")
_COLOURS = {  # by the start of a Pygments token's name; the first that fits
    "Token.Comment": "muted",
    "Token.Keyword.Constant": "accent",
    "Token.Keyword": "primary",
    "Token.Operator.Word": "primary",
    "Token.Name.Tag": "primary",
    "Token.Name.Builtin": "accent",
    "Token.Name.Decorator": "accent",
    "Token.Literal.String": "success",
    "Token.Literal.Number": "accent",
    "Token.Generic.Inserted": "success",
    "Token.Generic.Deleted": "error",
    "Token.Generic.Error": "error",
    "Token.Generic.Subheading": "muted",
    "Token.Generic.Prompt": "muted",
}


def code_lines(text: str, language: str, width: int) -> list[Line]:
    """Draw remote code on a panel of the full width, without colour if its language is unknown."""
    return panel(clean(text.expandtabs(4)).strip("\n"), language, width)


def highlight(text: str, language: str) -> list[Line]:
    """Return coloured spans for each line of a clean text."""
    rows = text.split("\n")
    too_long = len(text) > LONGEST_HIGHLIGHTED or max(map(len, rows)) > LONGEST_HIGHLIGHTED_LINE
    if too_long or not is_known(language):
        return [[(row, _PAPER)] if row else [] for row in rows]
    lines: list[Line] = [[]]
    tokens = _lexer(language.lower()).get_tokens_unprocessed(text + "\n")
    for style, run in groupby(tokens, lambda token: _ink(token[1])):
        for index, piece in enumerate("".join(token[2] for token in run).split("\n")):
            if index:
                lines.append([])
            if piece:
                lines[-1].append((piece, style))
    # A few lexers drop or rewrite what they do not expect.
    return lines[:-1] if [*map(plain, lines)] == [*rows, ""] else highlight(text, "")


def load_usual_languages() -> None:
    """Load the common lexers. Each takes longer than a frame, so call this early, in a thread."""
    for language in ("sql", "json", "python"):
        highlight("", language)


def is_known(language: str) -> bool:
    return bool(language) and language.lower() in _languages()


def panel(text: str, language: str, width: int) -> list[Line]:
    if is_unbounded(width):  # a pipe shows no colour
        return highlight(text, "")
    return [
        [(" ", _PAPER), *row, (" " * (width - 1 - line_width(row)), _PAPER)]
        for line in highlight(text, language)
        for row in _fold(line, width - 2)
    ]


def _fold(line: Line, width: int) -> list[Line]:
    """Wrap a line of code, and indent the rest under the line's own indentation."""
    if line_width(line) <= width:
        return [line]
    text = plain(line)
    hang = min(len(text) - len(text.lstrip(" ")) + 2, max(width, 0) // 3)
    first, *rest = wrap(line, width - hang)
    return [first, *([(" " * hang, _PAPER), *row] for row in rest)]


@cache
def _ink(token: object) -> TextStyle:
    name = str(token)
    colour = next((role for start, role in _COLOURS.items() if name.startswith(start)), "")
    return _PAPER._replace(colour=colour)


@cache
def _languages() -> frozenset[str]:
    """Return the built-in lexers' names. Any other makes Pygments search every package."""
    from pygments.lexers import get_all_lexers

    return frozenset(name for _, names, _, _ in get_all_lexers(plugins=False) for name in names)


@cache
def _lexer(language: str) -> "Lexer":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language)
