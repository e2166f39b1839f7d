"""Reads a plain sheet of questions and their expected answers."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path

from models.values import JsonObject
from tui.checks.cases import Case, Judgement, Skipped
from tui.checks.figures import as_figure
from tui.checks.formats.building import make_case, reading, texts_of
from tui.checks.formats.rows import Sheet

# A longer answer is one wording of many, so it needs the judge. So do a date and TRUE or FALSE.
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

_SPACED_THOUSANDS = re.compile(r"[^\w,.]*\d{1,3}([\s'’]\d{3})+([.,]\d+)?\W*")
# Points between thousands show as well as a comma does that the comma is the decimal mark.
_DECIMAL_COMMA = re.compile(r"[^\w,.]*(\d+(\.\d{3})*,\d+|\d{1,3}(\.\d{3}){2,})[^\d,]*")
_NO_ANSWER = re.compile(r"[-–—?]*|#N/A|#[A-Z/0]+[!?]")  # a placeholder, or a formula's error
_THOUSANDS = re.compile(r"[^\w,.]*[1-9]\d{0,2}[,.]\d{3}(?!\d)[^\d,]*")
_DATE = re.compile(
    r"\d+([-/.])\w+\1\d+|\d\w*\W+(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\W+\d"
    r"|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\W+\d\w*\W+\d",
    re.IGNORECASE,
)
_ASKS_FOR_A_DATE = re.compile(r"(?i)^when\b|\b(what|which)( is the| was the)? (date|day)\b")
_DATE_SERIAL = re.compile(r"[2-5]\d{4}")  # from 1954 to 2064
_FIRST_SERIAL_DAY = date(1899, 12, 30)


def is_question_header(names: list[str]) -> bool:
    return bool(_column(names, _QUESTION) and _column(names, _ANSWER))


def read_questions(path: Path, sheet: Sheet) -> Iterator[Case | Skipped]:
    columns = [_column(sheet.header, names) for names in (_QUESTION, _ANSWER, _TITLE, _TAGS)]
    commas = any(_has_decimal_comma(row.cells.get(columns[1], "")) for row in sheet.rows)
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
                    "turn": [{"say": question, "expect": _expectation(_plain(answer, question))}],
                }
                unjudged = [
                    Judgement(cell, None, f"Only one column is checked, and it is not {name}.")
                    for name, cell in row.cells.items()
                    if name.startswith("expected_") and name != columns[1]
                ]
                yield make_case(path, keys, unjudged)


def _column(header: Sequence[str], patterns: Sequence[str]) -> str:
    return next((name for each in patterns for name in header if re.fullmatch(each, name)), "")


def _has_decimal_comma(answer: str) -> bool:
    return bool(_DECIMAL_COMMA.fullmatch(answer) and not _THOUSANDS.fullmatch(answer))


def _plain(answer: str, question: str) -> str:
    """Respell a number such as "1 250,50 €", and a date whose cell has lost its format."""
    if _DATE_SERIAL.fullmatch(answer) and _ASKS_FOR_A_DATE.search(question):
        return (_FIRST_SERIAL_DAY + timedelta(int(answer))).isoformat()
    number = re.sub(r"^\((.+)\)$", r"-\1", answer)  # accounts put a loss in brackets
    if _SPACED_THOUSANDS.fullmatch(number):
        number = re.sub(r"[\s'’]", "", number).replace(",", ".")
    elif _has_decimal_comma(number):
        number = number.replace(".", "").replace(",", ".")
    number = re.sub(r"^([-\d.,]+) ?([$€£¥₹])$", r"\2\1", number)
    return number if as_figure(number) else answer


def _expectation(answer: str) -> JsonObject:
    if _NO_ANSWER.fullmatch(answer):
        return {}
    # Chinese and Japanese have no spaces, so two of their characters count as a word.
    words = len(answer.split()) + len(re.findall("[\u3040-\u9fff]", answer)) // 2
    is_long = words > MOST_WORDS or len(answer) > MOST_CHARACTERS
    if is_long or _DATE.search(answer) or answer.casefold() in ("true", "false"):
        return {"reply": answer}
    if as_figure(answer) and not re.match(r"0\d", answer):  # such as 007, which is a code
        return {"numbers": answer}
    return {"contains": answer.rstrip(".!") or answer}
