import csv
import io
import json

import pytest
from hypothesis import given
from markdown_it import MarkdownIt

from tests.tables.making import table, tables
from tui.render.cells import exact
from tui.render.table_files import INCOMPLETE, cell_text, to_csv, to_json, to_markdown, to_tsv


def test_csv_holds_raw_values_and_keeps_null_apart_from_empty():
    source = table("a b c", [None, "", 2**64 + 1], [True, [1, "é"], 0.1 + 0.2], ["x"])
    assert to_csv(source).splitlines() == [
        "a,b,c",
        ',"",18446744073709551617',
        'true,"[1,""é""]",0.30000000000000004',
        "x,,",
    ]


@pytest.mark.parametrize(
    "formula", ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =1", "\t1", "\r1", "＝1"]
)
def test_formulas_are_made_harmless_in_cells_and_headers(formula):
    source = table("a", [formula])
    assert list(csv.reader(io.StringIO(to_csv(source), newline="")))[1] == ["'" + formula]
    assert cell_text(formula).lstrip('"').startswith("'")
    assert to_tsv(table("=a b")) == "'=a\tb\n"


def test_a_pasted_cell_cannot_spill_a_formula_into_the_next():
    assert cell_text("a\t=1") == '"a\t=1"'
    assert cell_text("a, b") == "a, b"


def test_negative_numbers_stay_numbers():
    assert to_csv(table("a b c d", [-3, "-3", -1e-9, "-2.5E10"])).endswith("-3,-3,-1e-09,-2.5E10\n")


@given(tables())
def test_files_read_back_as_the_values_received(source):
    assert json.loads(to_json(source)) == source.rows
    for write, delimiter in (to_csv, ","), (to_tsv, "\t"):
        _, *rows = csv.reader(io.StringIO(write(source), newline=""), delimiter=delimiter)
        for fields, row in zip(rows, source.rows, strict=True):
            values = [row.get(column.name) for column in source.columns]
            expected = ["" if value is None else exact(value) for value in values]
            assert [field.removeprefix("'") for field in fields or [""]] == expected


def test_json_keys_follow_the_columns():
    source = table("a b")
    source.rows.append({"extra": 0, "b": 1, "a": None})
    assert to_json(source) == '[\n{"a":null,"b":1,"extra":0}\n]\n'


def test_markdown_cells_stay_text_and_a_cap_is_stated():
    source = table("snake_case n", ["<b>|*a* [x](y)\n_z_", 1], [None, 2], capped=True)
    html = MarkdownIt().enable("table").render(to_markdown(source))
    assert "<td>&lt;b&gt;|*a* [x](y)<br>_z_</td>" in html
    assert "<td><em>null</em></td>" in html
    assert to_markdown(source).startswith("| snake_case | n |\n| --- | ---: |\n")
    assert f"<p>{INCOMPLETE}</p>" in html
