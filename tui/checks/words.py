"""Finds words as words, and numbers as numbers, in a text."""

import re
import unicodedata
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

from tui.checks.figures import FIGURE, SPELLED_NUMBERS, Figure, figure_of, states

Token: TypeAlias = str | Figure

# Thai, Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])"  # with Indic vowel signs
_TOKEN = re.compile(
    rf"""(?<=[0-9]) :[0-5][0-9] (?![.,]?[0-9]|%)  # minutes, which are no number of their own
    | (?<=[0-9]{{4}}) -[01][0-9]-[0-3][0-9] (?![0-9])  # and nor are a month and day
    | {FIGURE}
    | [0-9]+ (?:\.[0-9]+)*  # such as a version, which is no number
    | (?i:non-|un-)? {_LETTER}+ (?:'t\b)?
    | [^\s*`\\]""",
    re.VERBOSE,
)
_ADDRESS = re.compile(r"(?:https?://|\bwww\.)[^\s<>()\"]*[^\s<>()\".,;:!?]")
_PART_OF_ADDRESS = re.compile(r"\S*(/[^\W\d]|\w\.[^\W\d]{2}|://)\S*")
_ACCENTS_AND_INVISIBLES = re.compile("[\u0300-\u036f\u00ad\u200b\u2060\ufeff]")
_THOUSANDS_MARK = re.compile("(?<=[0-9])[\u00a0\u2009\u202f'’](?=[0-9]{3}(?![0-9]))")
_PLAIN_FORMS = str.maketrans("’‘“”‐øØłŁđĐı", "''\"\"-oOlLdDi")
_DASHES = str.maketrans("–—−", "---")


def fold(text: str) -> str:
    """Return a text without case, accents, curly quotes or extra spaces."""
    return " ".join(_without_accents(text).casefold().split())


def tokens_of(text: str) -> list[Token]:
    """Return a text's numbers, folded words and punctuation."""
    return [
        figure_of(match) if match.lastgroup else match[0].casefold().translate(_DASHES)
        for match in _TOKEN.finditer(_without_accents(_THOUSANDS_MARK.sub("", text)))
    ]


class Searchable:
    """A text in which to find phrases. Its web addresses are no part of its words."""

    def __init__(self, text: str, links_from: str = "") -> None:
        """`links_from` is the text's Markdown, which also has the addresses behind labels."""
        self._addresses = " ".join(_ADDRESS.findall(links_from or text)).casefold()
        self._text = _ADDRESS.sub(" ", text)

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens_of(self._text)

    @cached_property
    def _folded(self) -> str:
        return _without_accents(self._text).casefold()

    def holds(self, phrase: str) -> bool:
        if _PART_OF_ADDRESS.fullmatch(phrase) and phrase.casefold() in self._addresses:
            return True
        if any(address.casefold() not in self._addresses for address in _ADDRESS.findall(phrase)):
            return False
        return self.find(phrase) is not None

    def find(self, phrase: str) -> int | None:
        """Return the position of the phrase among the tokens, or None."""
        wanted = Searchable(phrase).tokens
        words = (each for each in wanted if isinstance(each, str) and each.isalpha())
        if not wanted or any(word not in self._folded for word in words if word != "not"):
            return None  # which spares most texts from being cut into tokens
        tokens = self.tokens
        for start in range(len(tokens) - len(wanted) + 1):
            if all(_same(tokens[start + index], each) for index, each in enumerate(wanted)):
                return start
        return None

    @property
    def figures(self) -> list[Figure]:
        """Its numbers, small ones in English words included."""
        return [figure for token in self.tokens if (figure := as_spelled_figure(token))]


def as_spelled_figure(token: Token) -> Figure | None:
    if isinstance(token, Figure):
        return token
    return Figure(Decimal(SPELLED_NUMBERS[token])) if token in SPELLED_NUMBERS else None


def _same(actual: Token, wanted: Token) -> bool:
    if isinstance(actual, Figure) and isinstance(wanted, Figure):
        return states(actual, wanted)
    if wanted == "not" and isinstance(actual, str):
        return actual in ("not", "cannot") or actual.endswith("n't")
    return actual == wanted


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    bare = _ACCENTS_AND_INVISIBLES.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_FORMS)
