"""A column's one type, in showing, sorting, summing and saving."""

import csv
import io
import json
from decimal import Decimal

import pytest

from models.records import Record
from models.values import to_json as json_text
from models.values import to_json_bytes
from tests.tables.making import table
from tui.render.arrange import sorted_rows, summary
from tui.render.cells import ColumnCells
from tui.render.table_files import to_csv, to_json
from tui.services.transport.framing import parse_frame
from tui.storage.recording import from_recording, to_recording


def column(header, *values):
    source = table(header, *zip(values))
    return ColumnCells(source, source.columns[0])


def shown(cells):
    return [cells.shown(row, 80)[0] for row in range(len(cells.table.rows))]


def saved(cells):
    return [
        row[header] for row in csv.DictReader(io.StringIO(to_csv(cells.table))) for header in row
    ]


@pytest.mark.parametrize(
    ("header", "values", "kind"),
    [
        ("x:STRING", ["+13.4", "-9.4", "3", None, "", "N/A"], "number"),
        ("x:STRING", ["1,200.5", "−3", " 7 ", ".5", "1e-05", "-Infinity"], "number"),
        ("x:STRING", ["Unknown", "9", "--", "n.a.", "#N/A", "(not set)", "TBD", "?"], "number"),
        ("x:STRING", ["12%", "-3.5%"], "number"),
        ("x:STRING", ["$5", "€6"], "text"),
        ("x:STRING", ["1"] * 500 + ["one"], "text"),
        ("x:STRING", ["10", "007"], "text"),
        ("x:STRING", ["12E3", "14"], "text"),
        ("x:STRING", ["1,5", "2,25"], "text"),
        ("x:STRING", ["+14155550123"], "text"),
        ("zipCode:STRING", ["94110"], "text"),
        ("phone_sales:STRING", ["94110"], "number"),
        ("season:STRING", ["2008-09"], "text"),
        ("x:STRING", ["2024-03-31", None], "date"),
        ("x", ["2024-03-31", "2024-03-31T10:00:00Z"], "time"),
        ("x:date_month", ["2024-03"], "date"),
        ("x:DATE", [20240331], "number"),
        ("x:INT64", ["1"], "integer"),
        ("x", [True, None], "boolean"),
        ("x", [1, [2]], "text"),
    ],
)
def test_the_type_comes_from_the_schema_and_all_the_values(header, values, kind):
    assert column(header, *values).type.kind == kind


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("total_id", "1234567"),
        ("sales_account_number", "1234567"),
        ("revenue_last_year", "1,234,567"),
        ("phone_sales", "1,234,567"),
    ],
)
def test_an_id_is_told_from_an_amount_by_the_end_of_its_name(name, text):
    assert shown(column(f"{name}:INTEGER", 1234567)) == [text]


def test_a_part_of_a_table_keeps_its_types():
    part = table("x:STRING", ["1"], ["one"]).part([0])
    assert part.type_of(part.columns[0]).kind == "text"


def test_signed_numbers_in_text_are_numbers_throughout():
    cells = column("x:STRING", "+13.4", "-9.4", "3", "N/A")
    assert sorted_rows(cells, True) == [0, 2, 1, 3]
    assert shown(cells) == saved(cells) == ["+13.4", "-9.4", "3", "N/A"]
    facts = dict(summary(cells, range(4)))
    assert [facts[name] for name in ("Least", "Greatest", "Sum", "Mean", "Left out")] == [
        *("-9.4", "+13.4", "7.0", "2.33333333333", "1")
    ]


def test_infinities_sort_at_the_ends_and_are_no_formulas():
    cells = column("x:FLOAT", 5, "NaN", "-Infinity", "Infinity", None, "+3.5")
    assert sorted_rows(cells, False) == [2, 5, 0, 3, 1, 4]
    assert saved(cells) == ["5", "NaN", "-Infinity", "Infinity", "", "+3.5"]
    assert dict(summary(cells, [0, 2]))["Sum"] == "-Infinity"
    assert dict(summary(cells, range(6)))["Mean"] == "NaN"


def test_a_phone_number_keeps_its_plus_in_a_spreadsheet():
    assert saved(column("x:STRING", "+14155550123")) == ["'+14155550123"]


def test_a_single_column_has_no_blank_line():
    assert to_csv(column("x", None, 1, " ", None).table) == 'x\n""\n1\n" "\n""\n'


def test_an_integer_has_no_fraction():
    cells = column("year:INTEGER", 2019.0, "2020.0", 1e21)
    assert shown(cells) == saved(cells) == ["2019", "2020", str(10**21)]
    assert '{"year":2019}' in to_json(cells.table)


@pytest.mark.parametrize("value", [1704067200, "1.7040672E9", 1704067200000.0, "1704067200000000"])
def test_an_epoch_timestamp_is_a_time(value):
    cells = column("at:TIMESTAMP", value)
    assert shown(cells) == saved(cells) == ["2024-01-01 00:00:00"]


def test_times_sort_by_their_instant():
    cells = column("at:TIMESTAMP", "2024-01-01 09:00:00", "2024-01-01T10:00:00+02:00")
    assert sorted_rows(cells, False) == [1, 0]


@pytest.mark.parametrize(
    "numeral", ["1234567890123456.78", "0.79999999999999993", "-0.12345678901234567891"]
)
def test_a_bare_number_keeps_every_digit(numeral):
    text = f'{{"x":{numeral}}}'
    frame = parse_frame(text)
    assert to_json_bytes(frame).decode() == json_text(frame) == text
    cells = column("x:NUMERIC", frame["x"])
    assert saved(cells) == [cells.exact(0)[0]] == [numeral]
    assert json.loads(to_json(cells.table), parse_float=Decimal) == [{"x": Decimal(numeral)}]


def test_a_recording_keeps_every_digit(tmp_path):
    records = [Record(0, "start", {"service": "analytics"})]
    records.append(Record(1, "received", parse_frame('{"x":1234567890123456.78}')))
    assert from_recording(to_recording("", records), tmp_path)[1] == records


def test_a_double_stays_a_float_however_it_is_written():
    frame = parse_frame('{"x":[17.299999999999997,1.500000000000000000,0.0]}')
    assert set(map(type, frame["x"])) == {float}


def test_a_late_row_is_not_rounded_to_the_decimals_of_the_first_rows():
    assert shown(column("x:FLOAT", *[1.5] * 100, 12.34))[-1] == "12.34"
