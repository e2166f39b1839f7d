"""Reads the rows under a known header, from a CSV file or an Excel workbook."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Decimal
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from models.errors import InputError
from models.values import Value
from tui.files import read_bytes, read_text

LARGEST_FILE = 16 << 20
LARGEST_UNPACKED = 64 << 20
HEADER_WITHIN_ROWS = 50
MOST_COLUMNS = 200

IsHeader: TypeAlias = Callable[[list[str]], bool]


class Row(Value, frozen=True):
    place: str  # such as "row 7"
    cells: dict[str, str]  # those that are not blank, by their column's plain name


class Sheet(Value, frozen=True):
    header: list[str]
    rows: list[Row]


def read_sheets(path: Path, is_header: IsHeader) -> list[Sheet]:
    """Return each sheet that has such a header. It may stand below a title."""
    is_workbook = path.suffix.lower() == ".xlsx"
    tabs = _workbook(path) if is_workbook else {"": _separated(path, is_header)}
    sheets = (_under_header(path, name, rows, is_header) for name, rows in tabs.items())
    return [sheet for sheet in sheets if sheet]


def open_zip(path: Path) -> zipfile.ZipFile:
    """Open a zip file, such as a workbook, unless it would unpack to too much."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(read_bytes(path, LARGEST_FILE)))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"{path} is damaged, encrypted, or not a {path.suffix} file.") from error
    if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
        raise InputError(f"{path} unpacks to more than the limit of {LARGEST_UNPACKED >> 20} MB.")
    return archive


def _names(cells: Iterable[str]) -> list[str]:
    """Return column names without case or punctuation: "Expected answer:" is expected_answer."""
    spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell) for cell in cells)
    return ["_".join(re.findall(r"[^\W_]+", cell.casefold())) for cell in spaced]


def _under_header(path: Path, tab: str, rows: list[list[str]], is_header: IsHeader) -> Sheet | None:
    first = next(
        (n for n, row in enumerate(rows[:HEADER_WITHIN_ROWS]) if is_header(_names(row))), -1
    )
    if first < 0:
        return None
    header, found = _names(rows[first]), []
    for number, row in enumerate(rows[first + 1 :], first + 2):
        place = f"{tab} row {number}".lstrip()
        if not tab and any(cell.strip() for cell in row[len(header) :]):
            problem = "it has more cells than the header. Put a text with a separator in quotes."
            raise InputError(f"{path}, {place}: {problem}")
        cells: dict[str, str] = {}
        texts = (cell.replace("\N{NO-BREAK SPACE}", " ").strip() for cell in row)
        for name, cell in zip(header, texts, strict=False):
            if name and cell and cells.setdefault(name, cell) != cell:
                raise InputError(f"{path}, {place}: two columns are called {name}. Rename one.")
        if cells and row != rows[first]:  # joined files repeat the header
            found.append(Row(place, cells))
    return Sheet(header, found)


def _separated(path: Path, is_header: IsHeader) -> list[list[str]]:
    """Return the rows, split at the separator that makes a header appear."""
    text = read_text(path, LARGEST_FILE)
    csv.field_size_limit(LARGEST_FILE)  # a cell may hold a picture

    def split(separator: str, **options: Any) -> Any:
        lines = io.StringIO(text, newline=None)
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, **options)

    for separator in ",;\t|":
        if any(is_header(_names(row)) for row in islice(split(separator), HEADER_WITHIN_ROWS)):
            rows: list[list[str]] = []
            try:
                rows.extend(split(separator, strict=True))
            except csv.Error as error:
                problem = f"a quote is not closed, or text follows it ({error})."
                raise InputError(f"{path}, row {len(rows) + 1}: {problem}") from error
            return rows
    return []


def _workbook(path: Path) -> dict[str, list[list[str]]]:
    """Return the rows of each visible sheet, by its name."""
    import openpyxl

    open_zip(path).close()
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            visible = (tab for tab in book.worksheets if tab.sheet_state == "visible")
            return {tab.title: list(_shown_rows(tab)) for tab in visible}
    except Exception as error:  # openpyxl has no error type of its own
        raise InputError(f"{path} cannot be read as an Excel workbook: {error}") from error


def _shown_rows(tab: Any) -> Iterator[list[str]]:
    tab.reset_dimensions()  # some programs state a wrong size
    for row in tab.iter_rows():
        yield [_shown(cell.value, cell.number_format or "") for cell in row[:MOST_COLUMNS]]


def _shown(value: object, number_format: str) -> str:
    """Return a cell as its author sees it: 0.125 in the format 0.0% is "12.5%"."""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, time) and not value.second:
        return value.isoformat("minutes")
    if type(value) not in (int, float):
        return "" if value is None else str(value)
    digits = re.sub(r'"[^"]*"|\[[^]]*]|\\.', "", number_format).partition(";")[0]
    percent = "%" if "%" in digits else ""
    number = Decimal(f"{value:.15g}").scaleb(2 if percent else 0)  # Excel keeps 15 digits
    if fixed := re.fullmatch(r"[^0]*(0+)(?:\.(0+))?[^0#E,]*", digits):
        whole, decimals = len(fixed[1]), len(fixed[2] or "")
        number = number.scaleb(decimals).to_integral_value(ROUND_HALF_UP).scaleb(-decimals)
        return f"{number:0{whole}.{decimals}f}{percent}"
    return f"{number:f}{percent}"
