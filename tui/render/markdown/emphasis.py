"""Finds the stars, underscores and tildes that are plainly emphasis.

CommonMark's rules do not suit answers. They take the stars out of `SQ*CAFE and TST*BAR`,
`***-***-0142` and `2*3*4`, and they leave bold unread beside CJK punctuation. Here a mark opens
only at the start of a word, and is closed only by a mark of the same length.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias
from unicodedata import category, east_asian_width

from tui.render.markdown.latex import FORMULA, readable

Style: TypeAlias = Literal["bold", "italic", "strike"]

CODE_SPAN = r"(?<!`)(?P<ticks>`++)(?s:.+?)(?<!`)(?P=ticks)(?!`)"
# In C:\data\*.csv, \\host\share and the pattern \d+\.\d+, a backslash escapes nothing.
PATH_TAIL = (
    r"(?:(?<=\b[A-Za-z]:)\\(?!\\)|(?<!\S)\\\\[\w.-]+\\(?!\\)|\\[dsw](?:\+|\{[0-9,]+\}))"
    r"(?:\\[^\s`<]?|[\w.$-])*+"
)

_SIGNS = re.compile(r"[*_~]")
# Finds the usual bold in one step, any other run, and the markup in which a run means nothing.
_PARTS = re.compile(
    r"(?=[*_~`\\$<\]:])(?:"
    r"(?P<bold>(?<![^ (])\*\*[A-Za-z0-9][A-Za-z0-9 ,.:%-]*+(?<! )\*\*(?![^ .,:;!?)]))"
    r"|(?P<run>\*+|_+|~+)"
    rf"|{CODE_SPAN}|{PATH_TAIL}|(?P<formula>{FORMULA.pattern})|\\."
    r"|<[A-Za-z][\w-]*\s+[\w-]+=[^<>]*>|\]\([^\s()]*[/:][^\s()]*\)"
    r"|://[!-'+-;=?-Z^-z~]*[\w/](?<!_))",
    re.ASCII,
)
_STYLES: dict[str, tuple[Style, ...]] = {
    **dict.fromkeys(("*", "_"), ("italic",)),
    **dict.fromkeys(("**", "__"), ("bold",)),
    **dict.fromkeys(("***", "___"), ("bold", "italic")),
    "~~": ("strike",),
}
_JOINERS = "-./\\,:@"  # they join the groups of a masked number, a date, a path or an address
_PYTHON_NAME = re.compile(r"[a-z][a-z0-9_]*")
_COLUMN_NAME = re.compile(r"[A-Z]{4}|id\b|[^\W_]+_")  # _PARTITIONTIME, _id or _table_suffix
# A card statement writes a payment service in capitals, a star, and then the shop.
_SERVICE_BEFORE = re.compile(r"\b[A-Z]{2,} \*[A-Z0-9]")
_SERVICE_AT_THE_END = re.compile(r"\b[A-Z]{2,}\* [A-Z0-9]{2}")
_CAPITALS = re.compile(r"[A-Z][A-Z0-9]+(?: [A-Z0-9]+)+")
_LONGEST_SERVICE = 12
_MOST_OPEN = 16  # older openers are forgotten, which keeps the work linear


class Mark(NamedTuple):
    """Characters of the source that turn styles on or off, and are not shown."""

    start: int
    end: int
    styles: tuple[Style, ...]
    change: int  # 1 turns them on, and -1 off


class Run(NamedTuple):
    """Stars, underscores or tildes in a row."""

    start: int
    signs: str

    @property
    def end(self) -> int:
        return self.start + len(self.signs)

    def mark(self, change: int) -> Mark:
        return Mark(self.start, self.end, _STYLES[self.signs], change)


class Emphasis(NamedTuple):
    marks: list[Mark]  # in the order of the text
    unclosed: list[Run]  # these two may pair with runs in other pieces of the paragraph
    unopened: list[Run]


def find_emphasis(text: str) -> Emphasis:
    found = Emphasis([], [], [])
    position = 0 if _SIGNS.search(text) else len(text)
    while part := _PARTS.search(text, position):
        start, position = part.span()
        if part.lastgroup == "bold":
            found.marks.append(Mark(start, start + 2, ("bold",), 1))
            found.marks.append(Mark(position - 2, position, ("bold",), -1))
        elif part.lastgroup == "formula" and not readable(part[0]):
            position = start + (2 if text[start] == "\\" else 1)
        elif (signs := part["run"]) in _STYLES:
            after = text[position : position + 2].ljust(2)
            opens, closes = _roles(
                text[start - 1] if start else " ", signs, after[0], after[1] == "*"
            )
            run = Run(start, signs)
            if closes and _close(text, run, found):
                continue
            if opens:
                found.unclosed.append(run)
                del found.unclosed[:-_MOST_OPEN]
            elif closes:
                found.unopened.append(run)
    found.marks.sort()
    return found


def marks_across(
    found: Emphasis, opened: tuple[str, ...], left_open: tuple[str, ...]
) -> list[Mark]:
    """Return the marks of a piece, with those of the emphasis that crosses its two ends."""
    if not (opened or left_open):
        return found.marks
    marks = [Mark(0, 0, _STYLES[signs], 1) for signs in opened]
    closers = {run.signs: run for run in reversed(found.unopened)}
    marks += [closers[signs].mark(-1) for signs in opened if signs in closers]
    marks += {run.signs: run.mark(1) for run in found.unclosed if run.signs in left_open}.values()
    return sorted(marks + found.marks)


@lru_cache(maxsize=4096)
def _roles(before: str, signs: str, after: str, then_star: bool) -> tuple[bool, bool]:
    """Return whether a run between these characters can open emphasis, and can close it."""
    if before == after and before in "\"'-./":
        return False, False  # "*", or the middle of a mask
    single = len(signs) == 1 or signs[0] == "_"
    opens = not (
        after.isspace()
        or after in ")]},;"
        or (after in _JOINERS and then_star)
        or _is_in_word(before, after, single)
        or (single and _is_hiragana(before) and _is_hiragana(after))  # a masked name
        or (before in ")]}%" and (single or after.isdigit() or after == "("))  # (a+b)*c
        or (single and after in "./")  # *.csv
    )
    closes = not (
        before.isspace()
        or before in "([{"
        or after == "@"
        or (_is_in_word(after, before, single) and not (signs == "**" and after.isalpha()))
        or (single and after in "(#$")
    )
    return opens, closes


def _is_in_word(outer: str, inner: str, single: bool) -> bool:
    """Return whether the run, which has these neighbours, stands within a word.

    Scripts without capitals join words with no space, so bold can start anywhere in them. A single
    star there is as likely to be a product or a masked name, unless it touches their punctuation,
    or the hiragana that stand between Japanese words.
    """
    if single:
        is_edge = _is_hiragana(outer) or (category(inner)[0] == "P" and _is_wide(inner))
        return outer.isalnum() and not is_edge
    return category(outer) in ("Lu", "Ll", "Nd") and not _is_wide(inner)


def _is_hiragana(character: str) -> bool:
    return "ぁ" <= character <= "ゖ"


def _is_wide(character: str) -> bool:
    return east_asian_width(character) in "WF"


def _close(text: str, closer: Run, found: Emphasis) -> bool:
    """Pair the run with what it closes, and return whether there was any."""
    unclosed = found.unclosed
    if unclosed and _is_mask(text, unclosed[-1], closer):
        del unclosed[-1]
        return False
    for index in reversed(range(len(unclosed))):
        if unclosed[index].signs == closer.signs:
            if not _encloses_words(text, unclosed[index], closer):
                del unclosed[index]
                return False
            found.marks.extend((unclosed[index].mark(1), closer.mark(-1)))
            del unclosed[index:]
            return True
    return _close_nested(closer, found)


def _close_nested(closer: Run, found: Emphasis) -> bool:
    """Pair `***a** b*` and `**a *b***`, where three signs stand for two marks."""
    if (
        len(closer.signs) == 3
        and len(found.unclosed) >= 2
        and found.unclosed[-2].signs + found.unclosed[-1].signs == closer.signs
    ):
        outer, inner = found.unclosed[-2:]
        first, second = _split(closer, len(inner.signs))
        pairs = [(inner, first), (outer, second)]
        del found.unclosed[-2:]
    elif found.unopened and found.unclosed and len(found.unclosed[-1].signs) == 3:
        opener, earlier = found.unclosed[-1], found.unopened[-1]
        if earlier.start < opener.start or earlier.signs + closer.signs != opener.signs:
            return False
        first, second = _split(opener, len(closer.signs))
        pairs = [(second, earlier), (first, closer)]
        del found.unclosed[-1], found.unopened[-1]
    else:
        return False
    found.marks.extend(mark for start, end in pairs for mark in (start.mark(1), end.mark(-1)))
    return True


def _split(run: Run, length: int) -> tuple[Run, Run]:
    return Run(run.start, run.signs[:length]), Run(run.start + length, run.signs[length:])


def _encloses_words(text: str, opener: Run, closer: Run) -> bool:
    """Return False for a pair that is more likely part of a mask or a name."""
    inner, after = text[opener.end : closer.start], text[closer.end : closer.end + 1]
    if opener.signs == "__" and _PYTHON_NAME.fullmatch(inner):
        return False
    if opener.signs == "_" and _COLUMN_NAME.match(inner):
        return False
    if opener.signs == "*" and inner.count(")") > inner.count("("):  # (*plus tax) and $5*
        return False
    if opener.signs == "*" and _is_card_descriptor(text, opener, closer):
        return False
    if after.isascii() and after.isalpha():  # **H**yper, but not **34 and j**n
        return inner.isalnum() or inner[-1] in ":：" or _is_wide(inner[-1])
    return not _is_mask(text, opener, closer)


def _is_card_descriptor(text: str, opener: Run, closer: Run) -> bool:
    """Return whether either star may be a statement's, as in `SQ *CAFE` and `TST* BAR`."""
    return bool(
        _CAPITALS.fullmatch(text, opener.end, closer.start)
        or _SERVICE_BEFORE.search(text, max(opener.start - _LONGEST_SERVICE, 0), opener.end + 1)
        or _SERVICE_AT_THE_END.search(text, max(closer.end - _LONGEST_SERVICE, 0), closer.end + 3)
    )


def _is_mask(text: str, opener: Run, closer: Run) -> bool:
    """Return whether the runs are groups of one masked value or pattern, as in `**/05/**`."""
    first, last = text[opener.end], text[closer.start - 1]
    if first not in _JOINERS or last not in _JOINERS or opener.signs[0] != closer.signs[0]:
        return False
    ends_a_sentence = last in ".,:" and not text[closer.end : closer.end + 1].strip()
    return first == last or not ends_a_sentence
