"""Writes simple LaTeX as Unicode text of the same value.

pylatexenc supplies the symbols. Its own conversion drops brackets, so that `2\\frac{1}{2}` becomes
21/2, and fractions, roots and scripts are therefore written here. Any other formula stays as it is.
"""

import re
import unicodedata
from collections import deque
from functools import cache, lru_cache
from typing import NamedTuple

FORMULA = re.compile(
    r"\$\$[^$]{1,400}\$\$"
    r"|(?<![A-Za-z0-9])\$(?!\s)(?:[^$\n\\]|\\.){1,400}(?<!\s)\$(?!\d)"
    r"|\\\(.{1,400}?\\\)|\\\[[^\[\]]{1,400}\\\]"
)

_HAS_COMMAND = re.compile(r"\\[A-Za-z]{2}")
_IS_MATHS = re.compile(r"[\\^]|^[A-Za-z](?:_\w|_\{\w+\})?(?:$| ?[=<>] ?[-\w.]+$)")
_WORDS = r"\\(?:text|textbf|textit|mathrm|mathbf|mathit|operatorname)\{([^{}\\]*)\}"
# The two dollar signs belong to sums of money if prose stands between them.
_IS_MONEY = re.compile(
    r"^[\d.,]+[kKMB]?[,;.]?\s+\(?[^\W\d]{2}|(?<![\\\w])[a-z]{2,}\s+(?:[a-z]{2}|[A-Z]{1,3}$)"
    r"|^[^\\]*\s(?:[^\W\d]{3,}|or|to)\s[^\\]*$"
)
_TOKEN = re.compile(_WORDS + r"|\\[A-Za-z]+|\\.|\{,\}|\d+(?:\.\d+)?|\s+|.", re.DOTALL)
_ONE_VALUE = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]|[A-Z][a-z]{3,}")  # "ab" may be a product
# These have no plain entry in pylatexenc's table.
_SYMBOLS = {"left": "", "right": "", "!": "", "ne": "≠", "%": "%", "&": "&", "#": "#"}
_SCRIPTS = {
    "^": dict(zip("0123456789+-ni∘", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱ°", strict=True)),
    "_": dict(zip("0123456789+-nitx", "₀₁₂₃₄₅₆₇₈₉₊₋ₙᵢₜₓ", strict=True)),
}
_VULGAR = {unicodedata.normalize("NFKC", c).replace("⁄", "/"): c for c in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
_BINDS_LOOSELY = set("=≈≠<>≤≥+-±→⇒;")  # beside these, a fraction needs no brackets
_DEEPEST = 8


class _NotSimpleError(Exception):
    """The formula cannot be written on one line without doubt."""


class _Part(NamedTuple):
    text: str
    bracketed: str = ""  # its form beside something that could be read as part of it


@lru_cache(maxsize=256)  # a growing paragraph is read again for each chunk
def readable(formula: str) -> str:
    """Return the text to show for a match of FORMULA, or "" if it is no formula after all."""
    source = (formula[2:-2] if formula.startswith(("$$", "\\")) else formula[1:-1]).strip()
    if not _IS_MATHS.search(source) or _IS_MONEY.search(re.sub(_WORDS, "x", source)):
        return ""
    try:
        tokens = deque(token[0] for token in _TOKEN.finditer(source))
        return " ".join(_expression(tokens, 0).split())
    except _NotSimpleError:
        return formula if _HAS_COMMAND.search(source) else ""


def _expression(tokens: deque[str], depth: int) -> str:
    """Read to the end of the formula or, below depth 0, to the group's closing brace."""
    parts: list[_Part] = []
    while tokens and tokens[0] != "}":
        parts.append(_part(tokens, depth))
    if bool(tokens) != bool(depth):
        raise _NotSimpleError
    text = ""
    for index, part in enumerate(parts):
        after = "".join(later.text for later in parts[index + 1 :]) if part.bracketed else ""
        text = _joined(text, part, after.lstrip())
    return text


def _joined(before: str, part: _Part, after: str) -> str:
    if not part.bracketed:
        return before + part.text
    last, first = before.rstrip()[-1:], after[:1]
    ends_clearly = not first or first in _BINDS_LOOSELY or first == ")"
    if not part.bracketed.startswith("("):  # a root or a script, whose start is marked
        return before + (part.text if ends_clearly else part.bracketed)
    if last.isdecimal():  # a mixed number, or perhaps a product
        if part.text not in _VULGAR or not (ends_clearly or first in "×÷·%"):
            raise _NotSimpleError
        return before.rstrip() + _VULGAR[part.text]
    starts_clearly = not last or last in _BINDS_LOOSELY or last == "("
    return before + (part.text if starts_clearly and ends_clearly else part.bracketed)


def _part(tokens: deque[str], depth: int) -> _Part:
    match token := tokens.popleft():
        case "\\frac" | "\\dfrac" | "\\tfrac":
            over, under = _argument(tokens, depth), _argument(tokens, depth)
            fraction = f"{_term(over)}/{_term(under)}"
            return _Part(fraction, f"({fraction})")
        case "\\sqrt":
            inner = _argument(tokens, depth)
            return _Part(f"√{_term(inner)}", f"√({inner})")
        case "^" | "_":
            inner, small = _argument(tokens, depth), _SCRIPTS[token]
            if tokens and tokens[0] == token:  # a^2^3 has no one meaning
                raise _NotSimpleError
            if all(letter in small for letter in inner):
                return _Part("".join(small[letter] for letter in inner))
            return _Part(token + _term(inner), f"{token}({inner})")
    return _Part(_symbol(token))


def _argument(tokens: deque[str], depth: int) -> str:
    while tokens and tokens[0].isspace():
        tokens.popleft()
    if not tokens or depth == _DEEPEST:
        raise _NotSimpleError
    if (token := tokens.popleft()) == "{":
        text = _expression(tokens, depth + 1).strip()
        tokens.popleft()
    else:
        text = _symbol(token)
        # LaTeX raises only the 1 of 2^10, which is seldom what the writer meant.
        runs_on = tokens and text.isalpha() and tokens[0].isalpha()
        if runs_on or not (token.startswith("\\") or (len(text) == 1 and text.isalnum())):
            raise _NotSimpleError
    if not text:
        raise _NotSimpleError
    return text


def _term(text: str) -> str:
    return text if _ONE_VALUE.fullmatch(text) else f"({text})"


def _symbol(token: str) -> str:
    if words := re.fullmatch(_WORDS, token):
        return words[1]
    if token in ("{", "}", "&", "`", "\\"):
        raise _NotSimpleError
    if token.startswith("\\"):
        return _command(token[1:])
    return "," if token == "{,}" else token


@cache
def _command(name: str) -> str:
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    from pylatexenc.latex2text import get_default_latex_context_db  # slow to import

    known = get_default_latex_context_db().get_macro_spec(name)
    symbol = known and known.simplify_repl
    if not (symbol and isinstance(symbol, str)) or "%" in symbol:  # "%s" takes an argument
        raise _NotSimpleError
    return str(symbol)
