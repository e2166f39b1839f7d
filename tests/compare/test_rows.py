"""Which rows differ, and whether that is a difference in behaviour."""

from random import Random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from models.tables import Column, Table
from tui.compare.rows import row_changes

SALES = [("North", 1200.456), ("South", 90.123), ("East", 55.557), ("West", 20.011)]


def table(rows, names="ab", query=""):
    records = [dict(zip(names, row, strict=True)) for row in rows]
    return Table(tuple(map(Column, names)), records, query=query)


@pytest.mark.parametrize(
    ("rows", "summary"),
    [
        ([(name, str(total)) for name, total in reversed(SALES)], ""),
        ([(name, round(total, 1)) for name, total in SALES], ""),
        ([(name, total * (1 + 1e-15)) for name, total in SALES], ""),
        ([*SALES[:3], ("West", 20.012)], "1 row changed"),
        ([*SALES[:3], ("West", None)], "1 row changed"),
        ([(name, total * 100) for name, total in SALES], "4 rows changed"),
        ([*SALES[1:], ("Isles", 1.5)], "1 row gone, 1 row added"),
        ([*SALES, SALES[0]], "1 row added"),
        ([], "4 rows gone"),
    ],
)
def test_values_are_compared_whatever_the_columns_are_called(rows, summary):
    changes = row_changes(table(SALES), table(rows, "xy"))
    assert (changes.summary, changes.matter) == (summary, bool(summary))


def test_a_fraction_is_its_percentage_and_a_long_id_is_exact():
    assert not row_changes(table([("a", 0.4541)]), table([("a", 45.4)])).matter
    assert row_changes(table([("a", str(2**62))]), table([("a", str(2**62 + 1))])).matter


def test_two_short_lists_may_differ_in_length_and_ties_and_in_nothing_else():
    def matter(rows, query):
        return row_changes(
            table(SALES, query="SELECT a, b LIMIT 4"), table(rows, "xy", query)
        ).matter

    tail_changed = [*SALES[:3], ("Isles", 20.011)]
    assert not matter(SALES[:2], "SELECT x, y LIMIT 2;")
    assert not matter(tail_changed, "SELECT x, y LIMIT 4")
    assert matter(tail_changed, "select a,b\nlimit 4")
    assert matter([*SALES[:3], ("West", 20.5)], "SELECT x, y LIMIT 4")
    assert matter([*SALES[:3], ("Isles", 20.5)], "SELECT x, y LIMIT 4")
    assert matter([SALES[0], *SALES[2:]], "SELECT x, y LIMIT 3")
    assert matter([("North", 1300.456), *SALES[1:]], "SELECT x, y LIMIT 4")


@pytest.mark.parametrize(
    ("rows", "names", "matter"),
    [
        ([(*row, 1) for row in SALES], "abc", False),
        ([(*row, 1) for row in SALES[:3]], "abc", True),
        ([(*SALES[2], 1)], "abc", False),
        (SALES[:1], "ab", True),
        ([("Isles", 3.5, 1)], "abc", True),
        ([(name, 1, total * 0.9) for name, total in SALES], "xyz", True),
    ],
)
def test_a_list_with_no_limit_is_compared_whole(rows, names, matter):
    changes = row_changes(table(SALES, query="SELECT 1"), table(rows, names, "SELECT 2"))
    assert changes.matter == matter


def test_ties_may_be_numbered_and_cut_in_other_ways():
    def matter(names, rows, others):
        return row_changes(table(rows, names, "LIMIT 3"), table(others, names, "b LIMIT 3")).matter

    ranked = [("A", 82, 1), ("B", 82, 1), ("C", 81, 3)]
    assert not matter(["a", "b", "rank"], ranked, [*ranked[:2], ("C", 81, 2)])
    assert matter(["a", "b", "orders"], ranked, [*ranked[:2], ("C", 81, 2)])
    seasons = [(2001, 8.5), (2004, 7.7), (2002, 6.5)]
    assert not matter("ab", seasons, [*seasons[:2], (2009, 6.5)])


@given(st.integers(0, 2**32), st.integers(0, 5))
def test_each_changed_row_is_found_among_shuffled_rows_and_columns(seed, changes):
    random = Random(seed)
    rows = [(f"shop {n}", random.randrange(10**6), random.random()) for n in range(40)]
    other = [(share, name, units + (n < changes)) for n, (name, units, share) in enumerate(rows)]
    random.shuffle(other)
    found = row_changes(table(rows, "abc"), table(other, "xyz"))
    assert ([left for left, _ in found.changed], found.gone) == (list(range(changes)), [])


_CELL = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(10**400), 10**400),
    st.floats(allow_nan=False, allow_infinity=False),
    st.decimals(allow_nan=False, allow_infinity=False),
    st.sampled_from(["", "NaN", "1e999", "007", "5%", "$3", "2024-01-31", "0.5", "n/a"]),
    st.lists(st.integers(), max_size=1),
)
_ROWS = st.lists(st.tuples(_CELL, _CELL), max_size=4)


@given(_ROWS, _ROWS)
@example([(10**400, None)], [(0.5, None)])
def test_any_result_is_the_same_as_itself_and_can_be_compared_with_any_other(rows, others):
    assert not row_changes(table(rows), table(rows, "xy")).summary
    assert row_changes(table(rows), table(others)).matter or len(rows) == len(others)
