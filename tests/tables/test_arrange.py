import random

import pytest

from models.entries import ToolExchange
from models.events import Notice, Payload, ServerTool
from models.inputs import Answer, ToolCall
from models.records_in_json import MAX_COLUMNS, MAX_TABLES, tables_in, tables_of
from tests.tables.making import table
from tui.render.arrange import sorted_rows, summary
from tui.render.cells import ColumnCells


def first_column(source):
    return ColumnCells(source, source.columns[0])


def test_sorting_goes_by_type_with_blanks_last():
    rows = ["10"], [None], [9.5], ["9007199254740993"], ["NaN"], ["9007199254740992"], []
    assert sorted_rows(first_column(table("n:FLOAT", *rows)), False) == [2, 0, 5, 3, 4, 1, 6]
    assert sorted_rows(first_column(table("n:FLOAT", *rows)), True) == [3, 5, 0, 2, 4, 1, 6]
    words = table("s:STRING", ["b"], ["9"], ["A"], ["10"], ["C"])
    assert sorted_rows(first_column(words), False) == [1, 3, 2, 0, 4]


@pytest.mark.parametrize(
    "ordered",
    [["-5", "1.25", "1.5", "9", "100", "DNP"], ["Week 9", "week 10"], ["1.25 kg", "1.5 kg"]],
)
def test_figures_in_text_sort_by_their_size(ordered):
    cells = first_column(table("s:STRING", *zip(reversed(ordered))))
    assert [cells.value(row) for row in sorted_rows(cells, False)] == ordered


@pytest.mark.parametrize("descending", [False, True])
def test_a_long_sort_is_stable(descending):
    values = random.Random(1).choices(range(50), k=25_000)
    expected = sorted(range(len(values)), key=values.__getitem__, reverse=descending)
    assert sorted_rows(first_column(table("n", *zip(values))), descending) == expected


def test_a_summary_is_exact():
    source = table("n:INTEGER", [10**30 + 1], ["2"], [2], [None], [], [""])
    assert dict(summary(first_column(source), range(6))) == {
        "Type": "INTEGER",
        "Rows": "6",
        "Null": "1",
        "Missing": "1",
        "Empty": "1",
        "Distinct": "3",
        "Least": "2",
        "Greatest": str(10**30 + 1),
        "Sum": str(10**30 + 5),
        "Mean": "3" * 29 + "5",
        "Commonest": "2 rows: 2",
    }


def test_lists_of_records_are_found_and_named_by_their_path():
    items = [{"a": 1, "parts": [{"x": 1}]}, {"b": 2}]
    value = {"order": {"items": items}, "tags": ["a"], "none": [], "mixed": [1, [{"c": 3}]]}
    found = tables_in(value, "lookup")
    assert [(t.name, [c.name for c in t.columns]) for t in found] == [
        ("lookup.order.items", ["a", "parts", "b"]),
        ("lookup.mixed[1]", ["c"]),
    ]


def test_the_search_for_records_is_bounded():
    assert len(tables_in({str(n): [{"a": 1}] for n in range(99)}, "")) == MAX_TABLES
    assert tables_in([{str(n): 1} for n in range(MAX_COLUMNS + 1)], "") == []


def test_entries_give_their_tables():
    rows, call = [{"a": 1}], ToolCall("find", {})
    entries = [
        Payload("payload", rows),
        ServerTool("search", {}, {"hits": rows}),
        ToolExchange(call, 0, answer=Answer.result(call, rows)),
        ToolExchange(call, 0),
        Notice("none"),
    ]
    names = [found.name for entry in entries for found in tables_of(entry)]
    assert names == ["payload", "search.hits", "find.output"]
