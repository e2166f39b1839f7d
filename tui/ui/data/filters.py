"""Reads a filter, such as `year >= 2020 and (team = OKC or team = DEN)`, as a test of rows.

Values and column names need no quotes, and may hold `and`, `or` and brackets. So the filter is
read against its table, whose names and values settle what the grammar alone cannot.
"""

import re
from difflib import get_close_matches
from itertools import pairwise

from models.errors import InputError
from models.scalars import read_number
from models.tables import Column, Table
from tui.render.cells import ColumnCells
from tui.ui.data.comparisons import RowTest, comparison, is_null, mention, negated

LONGEST_FILTER = 1_000
DEEPEST_BRACKETS = 20

_SIGNS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "is": "=", "is not": "!="}
_SIGN = re.compile(r"\s*([=!<>~≠≤≥]*[=<>~≠≤≥])\s*|\s+(is\s+not|is)\s+(?=null\b)", re.IGNORECASE)
_KNOWN_SIGNS = ("=", "!=", "<", "<=", ">", ">=", "~", "!~")
_SQL_WORD = re.compile(r"\s+(is|not|in|like|between|contains)\b", re.IGNORECASE)
_SQL_COMMAND = re.compile(r"sql (select|from|pivot|with) ", re.IGNORECASE)
_JOINER = re.compile(r"\s+(and|or|&&|\|\|)(?:\s+|$|(?=\())", re.IGNORECASE)
_NOT = re.compile(r"not(?:\s+|(?=\())", re.IGNORECASE)
_QUOTED = re.compile(r"""(?:"(.*?)"|'(.*?)'|`(.*?)`|“(.*?)”|‘(.*?)’)(?=$|[\s)=!<>~≠≤≥])""")
_SPACE = re.compile(r"\s*")


def row_test(table: Table, words: str) -> RowTest:
    """Return the test that a filter stands for. Raises InputError if it is not understood."""
    if len(words) > LONGEST_FILTER:
        raise InputError(f"A filter can have at most {LONGEST_FILTER:,} characters.")
    if _SQL_COMMAND.match(words):  # in the grid, the slash of /sql opens the filter
        raise InputError("This line is a filter. Press Esc twice, and type /sql at the prompt.")
    return _Reader(table, words.strip()).read()


class _Reader:
    def __init__(self, table: Table, text: str) -> None:
        self._table, self._text = table, text
        self._at = 0
        self._depth = 0
        self._previous: tuple[ColumnCells, str] | None = None  # the last term's column and sign
        self._joiner = ""

    def read(self) -> RowTest:
        test = self._either()
        if rest := self._text[self._at :].strip():
            raise InputError(f"Put `and` or `or` before {rest}.")
        return test

    def _either(self) -> RowTest:
        tests = [self._both()]
        while self._take_joiner("or", "||"):
            tests.append(self._both())
        return tests[0] if len(tests) == 1 else lambda row: any(test(row) for test in tests)

    def _both(self) -> RowTest:
        tests = [self._term()]
        while self._take_joiner("and", "&&"):
            tests.append(self._term())
        return tests[0] if len(tests) == 1 else lambda row: all(test(row) for test in tests)

    def _take_joiner(self, word: str, symbol: str) -> bool:
        found = _JOINER.match(self._text, self._at)
        if not found or found[1].lower() not in (word, symbol):
            return False
        self._at, self._joiner = found.end(), word
        return True

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _term(self) -> RowTest:
        self._take(_SPACE)
        if named := self._column_at(self._at):
            return self._comparison(*named)
        if self._text.startswith("(", self._at) and self._has_logic(self._at):
            return self._group()
        denial = _NOT.match(self._text, self._at)
        if denial and self._negates(denial.end()):
            self._at = denial.end()
            return negated(self._term())
        return self._words()

    def _negates(self, start: int) -> bool:
        """Return whether the `not` before this place negates, and is no word as in `Not known`."""
        if self._text.startswith("(", start) or self._column_at(start):
            return True
        words = self._text[self._at : self._end(start)].strip()
        return not self._any(mention(self._table, words))

    def _has_logic(self, start: int) -> bool:
        return bool(_SIGN.search(self._text, start) or _JOINER.search(self._text, start))

    def _group(self) -> RowTest:
        self._at, self._depth = self._at + 1, self._depth + 1
        if self._depth > DEEPEST_BRACKETS:
            raise InputError(f"Brackets can be nested at most {DEEPEST_BRACKETS} deep.")
        test = self._either()
        self._take(_SPACE)
        if not self._text.startswith(")", self._at):
            raise InputError("A bracket is not closed.")
        self._at, self._depth, self._previous = self._at + 1, self._depth - 1, None
        return test

    def _column_at(self, start: int) -> tuple[Column, re.Match[str]] | None:
        """Return the column that is named here and the sign after it, or None."""
        if quoted := _QUOTED.match(self._text, start):
            sign = _SIGN.match(self._text, quoted.end())
            column = self._column(_unquoted(quoted))
            return (column, sign) if column and sign else None
        for sign in _SIGN.finditer(self._text, start):
            if column := self._column(self._text[start : sign.start()]):
                return column, sign
        return None

    def _column(self, name: str) -> Column | None:
        """Return the column with this name or label, or else the one that it loosely fits."""
        columns, loose = self._table.columns, _loose(name)
        named = [column for column in columns if name in (column.name, column.label)][:1]
        named = named or [c for c in columns if loose in (_loose(c.name), _loose(c.label))]
        named = named or [c for c in columns if loose == _loose(c.name.rpartition(".")[2])]
        if len(named) > 1:
            raise InputError(f"{name} could be {named[0].name} or {named[1].name}.")
        return named[0] if named else None

    def _comparison(self, column: Column, written: re.Match[str]) -> RowTest:
        sign = " ".join((written[1] or written[2]).lower().split())
        if (sign := _SIGNS.get(sign, sign)) not in _KNOWN_SIGNS:
            raise InputError(f"{sign} is not a comparison. Use one of {' '.join(_KNOWN_SIGNS)}")
        cells, self._at = ColumnCells(self._table, column), written.end()
        self._previous = cells, sign
        if quoted := self._take(_QUOTED):
            return comparison(cells, sign, _unquoted(quoted))
        wanted = self._value(cells, sign)
        if not wanted:
            raise InputError(f"Give a value after {cells.label} {sign}")
        if wanted.lower() == "null" and sign in ("=", "!="):
            return is_null(cells) if sign == "=" else negated(is_null(cells))
        is_open = wanted[0] in "\"'`“‘"
        if (is_open or _SIGN.search(wanted)) and not self._holds(cells, sign, wanted):
            unjoined = f"Put `and` or `or` between comparisons, or quotes around {wanted}"
            raise InputError("A quote is not closed." if is_open else unjoined)
        return comparison(cells, sign, wanted)

    def _value(self, cells: ColumnCells, sign: str) -> str:
        """Take an unquoted value. Text runs on past `and` or `or`, as in Trinidad and Tobago.

        It is the longest reading that the column holds. If the column holds none, it runs up to
        the next comparison, or to words that some cell has.
        """
        start, ends = self._at, [self._end(self._at)]
        while cells.type.kind == "text" and (joiner := _JOINER.match(self._text, ends[-1])):
            end = self._end(joiner.end())
            following = self._text[joiner.end() : end]
            if not following or _SIGN.search(following) or self._column_at(joiner.end()):
                break
            ends.append(end)
        self._at = ends[0] if len(ends) == 1 else self._best_end(cells, sign, start, ends)
        return self._text[start : self._at].strip()

    def _best_end(self, cells: ColumnCells, sign: str, start: int, ends: list[int]) -> int:
        for end in reversed(ends):
            text = self._text[start:end].strip()
            if text.lower() == "null" or self._holds(cells, sign, text):
                return end
        for end, following in pairwise(ends):
            words = _JOINER.sub("", self._text[end:following], 1).strip("\"' ")
            if self._any(mention(self._table, words)):
                if sign[0] == "!":  # a misspelt Bosnia and Herzegovina would keep only that row
                    value = self._text[start:following].strip()
                    raise InputError(f"No {cells.label} is {value}. Put quotes around the value.")
                return end
        return ends[-1]

    def _end(self, start: int) -> int:
        """Return where unquoted words end: at `and`, at `or`, or at the bracket of their group."""
        joiner = _JOINER.search(self._text, start)
        end, unclosed = joiner.start() if joiner else len(self._text), 0
        for place in range(start, end if self._depth else start):
            unclosed += {"(": 1, ")": -1}.get(self._text[place], 0)
            if unclosed < 0:
                return place
        return end

    def _words(self) -> RowTest:
        previous, self._previous = self._previous, None
        quoted = _QUOTED.match(self._text, self._at)
        if quoted and not _SIGN.match(self._text, quoted.end()):
            self._at, words = quoted.end(), _unquoted(quoted)
        else:
            start, self._at = self._at, self._end(self._at)
            if not (words := self._text[start : self._at].strip()):
                raise InputError("The filter is not finished.")
            if (problem := self._problem(words)) and not self._any(mention(self._table, words)):
                raise InputError(problem)
        if previous and previous[1] in ("=", "!="):
            cells, sign = previous
            is_number = cells.numeric and self._joiner == "or" and read_number(words) is not None
            if is_number or self._holds(cells, sign, words):
                if (sign, self._joiner) == ("=", "or"):  # as in `year = 2020 or 2021`
                    self._previous = previous
                    return comparison(cells, sign, words)
                raise InputError(f"Name the column again, as in {cells.label} {sign} {words}")
        return mention(self._table, words)

    def _problem(self, words: str) -> str:
        """Return what is wrong with words that look like a comparison, or "" if they do not."""
        if sign := _SIGN.search(words):
            if not (name := words[: sign.start()].strip("\"'`")):
                return f"Name a column before {sign[0].strip()}"
            labels = {column.label.casefold(): column.label for column in self._table.columns}
            close = get_close_matches(name.casefold(), labels, 1)
            advice = f" Did you mean {labels[close[0]]}?" if close else ""
            return f"No column is named {name}.{advice}"
        if (word := _SQL_WORD.search(words)) and self._column(words[: word.start()]):
            return f"{word[1]} is not a comparison. Use one of {' '.join(_KNOWN_SIGNS)}"
        return ""

    def _holds(self, cells: ColumnCells, sign: str, words: str) -> bool:
        """Return whether some cell of the column is these words or, for `~`, contains them."""
        try:
            return self._any(comparison(cells, "~" if "~" in sign else "=", words))
        except InputError:
            return False

    def _any(self, test: RowTest) -> bool:
        return any(map(test, range(len(self._table.rows))))


def _unquoted(quoted: re.Match[str]) -> str:
    return "".join(quoted.groups(""))


def _loose(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())
