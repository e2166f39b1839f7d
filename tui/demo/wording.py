"""Finds which scripted question was asked, and quotes the user in an answer."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

MAX_QUESTION_LENGTH = 500  # anything longer is not in the script

_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a about an and any are at be been by can could d did do does for from get give had has
        have i in is it like ll m me my now of ok okay on our please s see show so some tell that
        the their there this to want was we were what which with would you your""",
    )
)


def words_of(text: str) -> list[str]:
    """Return the words in lower case, with no accents. Only a number keeps a point or sign."""
    if len(text) > MAX_QUESTION_LENGTH:
        return []
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    plain = re.sub(r"\b\d{1,3}(,\d{3})+\b", lambda number: number[0].replace(",", ""), plain)
    return re.findall(r"(?:(?<!\w)-)?\d+(?:\.\d+)?\b|\w+|[<>+*/=]", plain)


class Phrase:
    """A question as a bag of words, where a word that it does not expect rules it out.

    `needs` lists the words that must appear, with `|` between alternatives, and `allows` those
    that may. Words in capitals stand for values, such as a number.
    """

    def __init__(self, needs: str, allows: str = "") -> None:
        self._needs = [set(choice.split("|")) for choice in needs.split()]
        self._known = _FILLER.union(allows.split(), *self._needs)

    def matches(self, words: Iterable[str]) -> bool:
        asked = set(words)
        return asked <= self._known and all(asked & choice for choice in self._needs)


def escaped(text: str) -> str:
    """Return Markdown that reads as the text does, on one line."""
    return re.sub(r"[\\`*\[\]<|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def byte_span(text: str, claim: str) -> tuple[int, int]:
    """Return where a claim starts and ends in a text, in UTF-8 bytes as citations count."""
    start = text.encode().index(claim.encode())
    return start, start + len(claim.encode())


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
