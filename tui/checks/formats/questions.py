"""Reads a plain sheet of questions and their expected answers."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from models.values import JsonObject
from tui.checks.cases import Case, Judgement, Skipped
from tui.checks.figures import as_figure
from tui.checks.formats.building import make_case, reading, texts_of
from tui.checks.formats.rows import Sheet

# A longer answer is one wording of many, so it needs the judge.
MOST_WORDS = 3
MOST_CHARACTERS = 200

# Each pattern is a name for a column. The first that a header holds is used.
_QUESTION = (
    r"(user_|test_)?questions?(_text)?",
    r"(user_|test_)?(prompt|utterance|input)s?",
    r"(user_|test_)?(query|queries)",
)
_ANSWER = (
    r"(expected|golden|correct|reference|ideal)_(answer|response|reply|output|result)s?",
    r"expected|ground_truth",
    r"answers?|responses?",
)
_TITLE = (r"title|name|(test|case|test_case)_name",)
_TAGS = (r"tags?|category",)

_DECIMAL_COMMA = re.compile(r"[^\w,.]*\d+(\.\d{3})*,\d+[^\d,]*")
_THOUSANDS = re.compile(r"[^\w,.]*[1-9]\d{0,2}[,.]\d{3}(?!\d)[^\d,]*")
_DATE = re.compile(
    r"\d+([-/.])\w+\1\d+|\d\w*\W+(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\W+\d"
    r"|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\W+\d\w*\W+\d",
    re.IGNORECASE,
)


def is_question_header(names: list[str]) -> bool:
    return bool(_column(names, _QUESTION) and _column(names, _ANSWER))


def read_questions(path: Path, sheet: Sheet) -> Iterator[Case | Skipped]:
    columns = [_column(sheet.header, names) for names in (_QUESTION, _ANSWER, _TITLE, _TAGS)]
    answers = (row.cells.get(columns[1], "") for row in sheet.rows)
    commas = any(_DECIMAL_COMMA.fullmatch(a) and not _THOUSANDS.fullmatch(a) for a in answers)
    for row in sheet.rows:
        question, answer, title, tags = (row.cells.get(name, "") for name in columns)
        with reading(path, row.place):
            if answer and not question:
                raise ValueError("there is an expected answer, but no question.")
            if commas and _THOUSANDS.fullmatch(answer):
                raise ValueError(
                    f"{answer} could hold thousands or decimals, since other answers have a "
                    "decimal comma. Write it with no separator, or with more decimals."
                )
            if question:
                keys = {
                    "title": title or question,
                    "tags": texts_of(re.split("[,;]", tags)),
                    "turn": [{"say": question, "expect": _expectation(answer)}],
                }
                unjudged = [
                    Judgement(cell, None, f"Only one column is checked, and it is not {name}.")
                    for name, cell in row.cells.items()
                    if name.startswith("expected_") and name != columns[1]
                ]
                yield make_case(path, keys, unjudged)


def _column(header: Sequence[str], patterns: Sequence[str]) -> str:
    return next((name for each in patterns for name in header if re.fullmatch(each, name)), "")


def _expectation(answer: str) -> JsonObject:
    if not answer:
        return {}
    # Chinese and Japanese have no spaces, so two of their characters count as a word.
    words = len(answer.split()) + len(re.findall("[\u3040-\u9fff]", answer)) // 2
    if words > MOST_WORDS or len(answer) > MOST_CHARACTERS or _DATE.search(answer):
        return {"reply": answer}
    if as_figure(answer) and not re.match(r"0\d", answer):  # such as 007, which is a code
        return {"numbers": answer}
    return {"contains": answer.rstrip(".!") or answer}
