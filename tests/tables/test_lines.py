import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.tables import Column, Table
from tests.tables.making import table, tables
from tui.render.cells import exact
from tui.render.lines import UNBOUNDED, clean, line_width, one_line, plain
from tui.render.table_files import INCOMPLETE
from tui.render.tables import table_lines


def text(source, width=80, max_rows=None):
    return [plain(line) for line in table_lines(source, width, max_rows)]


def cells(column, *values):
    return [line.strip() for line in text(Table((column,), [{column.name: v} for v in values]))[2:]]


def test_numbers_align_on_the_right_and_wide_characters_keep_columns_straight():
    assert text(table("city n:INTEGER note", ["東京", 7, "a"], ["Oslo", "1200", "b"])) == [
        "city     n  note",
        "────  ────  ────",
        "東京     7  a",
        "Oslo  1200  b",
    ]


@pytest.mark.parametrize("encode", [lambda value: value, str])
@pytest.mark.parametrize(
    ("column", "values", "shown"),
    [
        ("mass:FLOAT", [4716.017964071853, 3], ["4716.02", "3.00"]),
        ("points:FLOAT", [17.299999999999997, 8.5], ["17.3", "8.5"]),
        ("share:FLOAT", [1 / 3, 0.5], ["0.3333", "0.5000"]),
        ("rate:FLOAT", [12.3456789, 0.000123456, 0], ["12.35", "0.000123", "0.00"]),
        ("revenue:NUMERIC", [1234567.5, -20], ["1,234,567.5", "-20.0"]),
        ("order_count:INTEGER", [1234567, 3.0], ["1,234,567", "3"]),
        ("total:INTEGER", [2**64 + 1], ["18,446,744,073,709,551,617"]),
        ("f0_:INTEGER", [2024, 1999], ["2024", "1999"]),
        ("sales_year:FLOAT", [2024.0], ["2024"]),
        ("customer:INTEGER", [1042345], ["1042345"]),
        ("salesOrderId:INTEGER", [1042345], ["1042345"]),
        ("order_num:INTEGER", [1042345], ["1042345"]),
        ("sales.month:INTEGER", [202401], ["202401"]),
        ("version:STRING", [1.23456789], ["1.23456789"]),
    ],
)
def test_numbers_read_the_same_in_both_encodings(column, values, shown, encode):
    assert cells(Column(*column.split(":")), *map(encode, values)) == shown


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_rounding_stays_close_and_never_reaches_zero(values):
    for value, shown in zip(values, cells(Column("x", "FLOAT"), *values), strict=True):
        assert float(shown.replace(",", "")) == pytest.approx(value, rel=0.05, abs=0)


@pytest.mark.parametrize(
    ("value_format", "value", "shown"),
    [
        ("$#,##0.00", -1234.5, "-$1,234.50"),
        ("$#,##0;($#,##0)", "-1234.4", "($1,234)"),
        ("0.0%", 0.256, "25.6%"),
        ("0\\%", 25, "25%"),
        ('0.0,," M"', 2_540_000, "2.5 M"),
        ("#,##0.0#", 1000.5, "1,000.5"),
        ("00000", 42, "00042"),
        ("0.00", 0.0004, "0.0004"),
        ("[>=1000]0,K;0", 1500, "1500"),
        ("0.00E+00", 1500, "1500"),
    ],
)
def test_a_value_format_is_followed_where_it_is_understood(value_format, value, shown):
    assert cells(Column("x", "sum", value_format=value_format), value) == [shown]


def test_the_screen_shows_display_forms_and_a_pipe_exact_values():
    column = Column("orders.total", "sum", "Total")
    rows = [{column.name: 1234.56789}, {column.name: 17.299999999999997}]
    source = Table((column,), rows, formatted=[{column.name: "$1,235"}])
    assert [line.strip() for line in text(source)] == ["Total", "──────", "$1,235", "17.30"]
    assert [line.strip() for line in text(source, UNBOUNDED - 2)[2:]] == [
        "1234.56789",
        "17.299999999999997",
    ]


def test_null_empty_and_missing_differ():
    assert text(table("a", [None], [""], []))[2:] == ["null", '""', "·"]


def test_the_last_line_counts_what_was_left_out():
    wide = table(" ".join(f"column{n}" for n in range(100)), *[range(100)] * 1200, capped=True)
    assert text(wide, 120, 3)[5:] == [f"3 of 1,200 rows · 13 of 100 columns · {INCOMPLETE}"]
    assert text(table("a")) == ["a", "─", "No rows"]


def test_long_text_wraps_and_is_cut_only_in_a_preview():
    source = table("n words", [1, "word " * 40 + "end"])
    assert len(preview := text(source, 30, 5)) == 5
    assert preview[-1].endswith("…")
    assert " ".join(text(source, 30)[2:]).split() == ["1", *["word"] * 40, "end"]


def test_one_long_cell_does_not_pad_every_row_of_a_pipe():
    lines = text(table("a b", ["x" * 5000, "y"], ["short", "z"]), UNBOUNDED)
    assert lines[2] == "x" * 5000 + "  y"
    assert len(lines[3]) < 100


@given(tables())
def test_a_pipe_has_a_harmless_line_for_each_row_with_every_cell_in_it(source):
    lines = text(source, UNBOUNDED)[2 : 2 + len(source.rows)]
    for line, row in zip(lines, source.rows, strict=True):
        assert line == one_line(line)
        assert all(one_line(exact(value)) in line for value in row.values())


def test_a_pipe_keeps_its_columns_straight():
    source = table("city n:INTEGER note", ["東京", 7, "a"], ["Oslo", None, True], [""])
    assert text(source, UNBOUNDED) == [
        "city     n  note",
        "────  ────  ────",
        "東京     7  a",
        "Oslo  null  true",
        '""       ·  ·',
    ]


@given(tables(), st.integers(4, 90), st.none() | st.integers(0, 3))
def test_lines_fit_and_are_harmless(source, width, max_rows):
    for line in table_lines(source, width, max_rows):
        assert line_width(line) <= width
        assert plain(line) == clean(plain(line)).replace("\n", "")
