"""Workbooks, read back by another library."""

import io
from datetime import datetime
from decimal import Decimal

import openpyxl
import pytest

from models.errors import InputError
from tests.tables.making import table
from tui.render.table_files import INCOMPLETE
from tui.render.workbook import to_xlsx


def read_back(*tables):
    return openpyxl.load_workbook(io.BytesIO(to_xlsx(tables)))


@pytest.mark.parametrize(
    ("header", "value", "cell"),
    [
        ("x:INTEGER", "999999999999999", 999999999999999),
        ("x:INTEGER", 2019.0, 2019),
        ("x:INTEGER", 9007199254740993, "9007199254740993"),
        ("x:INTEGER", 1234567890123456, "1234567890123456"),
        ("x:FLOAT", 17.299999999999997, 17.299999999999997),
        ("x:FLOAT", "1e-07", 1e-07),
        ("x:FLOAT", "-Infinity", "-Infinity"),
        ("x:NUMERIC", "12.50", 12.5),
        ("x:NUMERIC", "12345678901234.56", "12345678901234.56"),
        ("x", Decimal("0.12345678901234567891"), "0.12345678901234567891"),
        ("x:STRING", "+13.4", 13.4),
        ("x:STRING", "00123", "00123"),
        ("order_id:STRING", "123", "123"),
        ("x:STRING", "=1+1", "=1+1"),
        ("x:STRING", "{=A1}", "{=A1}"),
        ("x:STRING", "https://example.com", "https://example.com"),
        ("x:STRING", "<r><t>a & b</r>", "<r><t>a & b</r>"),
        ("x:STRING", " 界\n", " 界\n"),
        ("x:BOOLEAN", False, False),
        ("x:DATE", "2024-02-29", datetime(2024, 2, 29)),
        ("x:DATE", "1899-01-01", "1899-01-01"),
        ("x:TIMESTAMP", 1704067200.5, datetime(2024, 1, 1, 0, 0, 0, 500_000)),
        ("x:TIMESTAMP", "2024-01-01 00:00:00.123456", "2024-01-01 00:00:00.123456"),
        ("x", {"a": [1]}, '{"a":[1]}'),
        ("x", None, None),
    ],
)
def test_a_cell_holds_the_value_or_else_its_text(header, value, cell):
    read = read_back(table(header, [value])).worksheets[0]["A2"]
    assert (read.value, type(read.value)) == (cell, type(cell))
    assert read.data_type != "f"
    assert not read.hyperlink


@pytest.mark.parametrize(("value", "code"), [("1.10", "0.00"), ("$9.50", '"$"0.00')])
def test_a_number_in_text_shows_the_decimals_that_were_written(value, code):
    assert read_back(table("x:STRING", [value])).worksheets[0]["A2"].number_format == code


def test_each_table_has_a_sheet_and_a_line_with_its_question_and_query():
    names = ["a/b[c]", "SOURCES", "", "x" * 40, "X" * 40, "\ud800\x1b"]
    tables = [table("=n", [1], name=name, question="=Why?", query="SELECT 1") for name in names]
    book = read_back(*tables, table("n", name="cut", capped=True))
    assert book.sheetnames[:5] == ["a_b_c_", "SOURCES 2", "Result", "x" * 31, "X" * 29 + " 2"]
    sources = list(book["Sources"].values)
    assert sources[1] == ("a_b_c_", 1, "=Why?", None, "SELECT 1")
    assert sources[-1] == ("cut", 0, None, INCOMPLETE, None)
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}


def test_the_row_of_a_source_is_as_tall_as_its_query():
    sources = read_back(table("n", query="SELECT\n" * 9))["Sources"]
    assert sources.row_dimensions[2].height >= 9 * 15


def test_text_that_a_cell_would_cut_is_refused():
    with pytest.raises(InputError, match="Row 2 of x"):
        to_xlsx([table("x", ["a"], ["a" * 40_000])])
