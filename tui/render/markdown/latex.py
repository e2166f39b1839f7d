"""Simple LaTeX as plain Unicode. Anything harder, and any sum of money, stays as it is."""

import re
import unicodedata

FORMULA = re.compile(
    r"\$\$[^$]{1,400}\$\$|\$(?! )(?:[^$\n\\]|\\.){1,200}(?<! )\$(?!\d)|\\\(.{1,200}?\\\)"
)

_GREEK = "alpha beta gamma delta epsilon eta theta kappa mu nu pi rho sigma tau phi chi psi omega"
_SYMBOLS = {
    **{name: unicodedata.lookup(f"GREEK SMALL LETTER {name}") for name in _GREEK.split()},
    **{name.title(): unicodedata.lookup(f"GREEK CAPITAL LETTER {name}") for name in _GREEK.split()},
    **{name: name for name in ("log", "ln", "exp", "min", "max", "sin", "cos", "tan", *"%$&#")},
    **dict.fromkeys(("left", "right", "!"), ""),
    **dict.fromkeys(("quad", ",", ";", ":", " "), " "),
    **dict.fromkeys(("dots", "ldots", "cdots"), "…"),
    **dict.fromkeys(("to", "rightarrow"), "→"),
    **dict.fromkeys(("le", "leq"), "≤"),
    **dict.fromkeys(("ge", "geq"), "≥"),
    **dict.fromkeys(("ne", "neq"), "≠"),
    "lambda": "λ",
    "times": "×",
    "div": "÷",
    "cdot": "·",
    "pm": "±",
    "approx": "≈",
    "sim": "~",
    "infty": "∞",
    "sum": "∑",
    "in": "∈",
    "circ": "°",
    "leftarrow": "←",
    "Rightarrow": "⇒",
}
_SCRIPTS = {
    "^": dict(zip("0123456789+-ni°", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱ°", strict=True)),
    "_": dict(zip("0123456789+-nitx", "₀₁₂₃₄₅₆₇₈₉₊₋ₙᵢₜₓ", strict=True)),
}
_IS_MATHS = re.compile(r"[\\^]|^[A-Za-z](?:_\w|_\{\w+\})?(?:$| ?[=<>] ?[-\w.]+$)")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
_GROUP = re.compile(
    r"\\(?:text|textbf|mathrm|mathbf|operatorname)\{(?P<words>[^{}]*)\}"
    r"|\\[dt]?frac\{(?P<over>[^{}]*)\}\{(?P<under>[^{}]*)\}"
    r"|\\sqrt\{(?P<root>[^{}]*)\}"
    r"|(?<!\\)(?P<script>[\^_])(?:\{(?P<small>[^{}]*)\}|(?P<one>[\w°])(?![A-Za-z]))"
)
_DEEPEST = 4


def readable(formula: str) -> str:
    """What a match of FORMULA says, or nothing if it is not simple mathematics."""
    text = (formula[2:-2] if formula.startswith(("$$", "\\")) else formula[1:-1]).strip()
    if not _IS_MATHS.search(text):
        return ""
    text = _COMMAND.sub(lambda match: _SYMBOLS.get(match[1], match[0]), text)
    for _ in range(_DEEPEST):
        text = _GROUP.sub(_group, text.replace("{,}", ","))
    text = text.replace("\\_", "_")
    return "" if re.search(r"[\\{}`]|\*\*", text) else " ".join(text.split())


def _group(match: re.Match[str]) -> str:
    if match["words"] is not None:
        return match["words"]
    if match["over"] is not None:
        return f"{_term(match['over'])}/{_term(match['under'])}"
    if match["root"] is not None:
        return f"√{_term(match['root'])}"
    letters, text = _SCRIPTS[match["script"]], match["small"] or match["one"] or ""
    if all(letter in letters for letter in text):
        return "".join(letters[letter] for letter in text)
    return match["script"] + _term(text)


def _term(text: str) -> str:
    return text if re.fullmatch(r"[\w.,]+", text) else f"({text})"
