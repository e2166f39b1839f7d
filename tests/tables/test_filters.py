"""The filter by example, and against SQLite on generated tables."""

import random
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import pytest

from models.errors import InputError
from tests.tables.making import table
from tui.ui.data.filters import row_test

SHOP = table(
    "item price:FLOAT day:DATE",
    ["Salt and vinegar", 0.1, "2026-01-05"],
    ["Pepper", "10", "2026-02-01"],
    ["a=b", None, "2026-03-01"],
)
PLACES = table(
    "country:STRING x:STRING at:DATETIME geo.state sum(n):INTEGER open:BOOLEAN",
    ["Bosnia and Herzegovina", "+13.4", "2024-03-31T09:00:00", "OR", 1, True],
    ["Serbia", "-9.4", "2024-03-31T10:00:00", "IN", 2, False],
    ["Congo (Kinshasa)", "3", "2024-04-01T00:00:00", "and", 3, "true"],
    ["Côte d'Ivoire", "N/A", "2024-03-30T23:59:59.5", None, 4, None],
)


def kept(source, words):
    return list(filter(row_test(source, words), range(len(source.rows))))


@pytest.mark.parametrize(
    ("words", "rows"),
    [
        ("SALT AND vinegar", [0]),
        ('"salt and"', [0]),
        ("price > 9", [1]),
        ("price = 0.1", [0]),
        ("price != null", [0, 1]),
        ("price=null", [2]),
        ("price is not null", [0, 1]),
        ("day >= 2026-02 and item ~ p", [1]),
        ("price < 100 and vinegar", [0]),
        ("item = pepper and 2026", [1]),
        ("item = a=b", [2]),
        ("a=b", [2]),
        ("pepper and 2026", [1]),
        ("pepper or salt", [0, 1]),
        ("not pepper", [0, 2]),
        ("price > 0 and not salt", [1]),
    ],
)
def test_words_and_comparisons(words, rows):
    assert kept(SHOP, words) == rows


@pytest.mark.parametrize(
    ("words", "rows"),
    [
        ("x > 5", [0]),
        ("x = n/a", [3]),
        ("country != Bosnia and Herzegovina", [1, 2, 3]),
        ('country != "Bosnia and Herzegovina"', [1, 2, 3]),
        ("country <> “Bosnia and Herzegovina” and x < 0", [1]),
        ("country = bosnia and herzegovina or x = 3", [0, 2]),
        ("country != Trinidad and Tobago", [0, 1, 2, 3]),
        ("(country = Congo (Kinshasa) or x<0) and not open = false", [2]),
        ("country = 'Côte d'Ivoire'", [3]),
        ("country = Serbia or Congo (Kinshasa)", [1, 2]),
        ("country = Peru or Serbia", [1]),
        ("state = OR or state = and", [0, 2]),
        ("sum(n) = 1 or 3 or 77", [0, 2]),
        ("open = TRUE", [0, 2]),
        ("at >= 2024-03-31 10:00", [1, 2]),
        ("at <= 2024-03-31", [0, 1, 3]),
        ("at = 2024-03-31", [0, 1]),
        ("at != 2024/3/31", [2, 3]),
        ("at > 31 March 2024", [2]),
        ("at < 2024-03-31 9:30", [0, 3]),
        ("at = 2024-03-31T12:00+02:00", [1]),
        ("at = 2024-03", [0, 1, 3]),
        ("at <= 2024", [0, 1, 2, 3]),
    ],
)
def test_a_comparison_follows_the_columns_type(words, rows):
    assert kept(PLACES, words) == rows


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("contry = Serbia", "No column is named contry. Did you mean country?"),
        ("country = Serbia and y > 1", "No column is named y"),
        ("sql FROM t1 WHERE x > 1", "type /sql at the prompt"),
        ("x > 1M", "holds numbers"),
        ("x > 1,5", "holds numbers"),
        ("x > 5%", "holds numbers"),
        ("x >=", "Give a value"),
        ("x => 3", "=> is not a comparison"),
        ("x > 1 and < 5", "Name a column"),
        ("x between 1 and 5", "between is not a comparison"),
        ("country in (Serbia, Peru)", "in is not a comparison"),
        ("at > 03/04/2024", "holds dates"),
        ("at = 2024-02-30", "holds dates"),
        ("open = maybe", "true or false"),
        ("country != Serbia and Congo (Kinshasa)", "Name the column again"),
        ("country != Bosna and Herzegovina", "No country is Bosna and Herzegovina"),
        ("country = Serbia x > 1", "between comparisons"),
        ('country = "Serbia', "quote is not closed"),
        ("(x > 1 or x < 0", "bracket is not closed"),
        ("x > 1 or", "not finished"),
        ("(" * 99 + "x > 1", "nested"),
        ("not " * 240 + "(x > 1", ""),
    ],
)
def test_a_filter_that_is_not_understood_says_why(words, reason):
    with pytest.raises(InputError) as refusal:
        kept(PLACES, words)
    assert reason in str(refusal.value)


def column_of(*texts):
    return table("x:STRING", *([text] for text in texts))


@pytest.mark.parametrize(
    ("texts", "words", "rows"),
    [
        (["2024-03", "2023-12", "2025-01"], "x <= 2024-03", [0, 1]),
        (["$-5", "$12", "$3"], "x < 4", [0, 2]),
        (["007", "012", None], "x > 009", [1]),
        (["2019-20", "2011-12"], "x >= 2015-16", [0]),
        (["09:00:00", "10:00:00"], "x > 09:30:00", [1]),
        (["Not known", "Known", "Lost"], "not known", [0]),
    ],
)
def test_text_is_compared_by_what_it_spells(texts, words, rows):
    assert kept(column_of(*texts), words) == rows


@pytest.mark.parametrize(
    ("texts", "words", "reason"),
    [
        (["+13.4", "10", "DNP"], "x > 5", "holds text such as DNP"),
        (["2024-03", "2023-12"], "x <= 2024", "holds text such as 2024-03"),
        (["09:00:00", "10:00:00"], "x > 9:30", "holds text such as 09:00:00"),
        (["03/31/2024", "12/01/2023"], "x > 01/01/2024", "cannot be compared with a date"),
    ],
)
def test_figures_are_never_misordered_as_text(texts, words, reason):
    with pytest.raises(InputError, match=reason):
        kept(column_of(*texts), words)


def test_no_filter_raises_anything_else():
    dice = random.Random(2)
    pieces = "x at country ( ) ' \" = != ~ < and or not null is 9999-12 1e999 nan -inf 0001 é"
    understood = 0
    for _ in range(1500):
        words = dice.choice([" ", ""]).join(dice.choices(pieces.split(), k=dice.randint(1, 6)))
        with suppress(InputError):
            understood += len(kept(PLACES, words)) <= 4
    assert understood > 100


NAMES = ["oslo", "trinidad and tobago", "this or that", "and", "a (b)", "o'neil", "b10", "b9"]
START = datetime(2024, 2, 27, tzinfo=UTC)


def random_term(dice):
    """The same condition as a filter and as SQL, in which a null equals nothing."""
    sign = dice.choice(["=", "!=", "<", "<=", ">", ">="])
    moment = START + timedelta(hours=dice.randrange(96))
    number, name = dice.randint(-8, 8) / 4, dice.choice(NAMES)
    typed, column, value = dice.choice(
        [
            (f"n{sign}{number}", "n", number),
            (f'Name {sign} "{name.upper()}"', "name", name),
            (f"name {sign} {name}", "name", name),
            (f"at {sign} {moment:%Y-%m-%d}", "date(at)", f"{moment:%Y-%m-%d}"),
            (f"at {sign} {moment:%Y-%m-%d %H:%M}", "at", f"{moment:%Y-%m-%d %H:%M:%S}"),
        ]
    )
    return typed, f"coalesce({column} {sign} ?, {sign == '!='})", [value]


def random_filter(dice, depth=0):
    typed, sql, values = random_term(dice)
    if depth < 2 and dice.random() < 0.3:
        typed, sql, values = random_filter(dice, depth + 1)
        denial = dice.choice(["", "not "])
        typed, sql = f"{denial}({typed})", f"{denial}({sql})"
    if dice.random() < 0.5:
        joiner, rest = dice.choice([" and ", " or ", " AND "]), random_filter(dice, depth)
        return typed + joiner + rest[0], sql + joiner + rest[1], values + rest[2]
    return typed, sql, values


@pytest.mark.parametrize("seed", range(12))
def test_filters_keep_the_rows_that_sqlite_keeps(seed):
    dice = random.Random(seed)
    number_type, spell_number = [("FLOAT", float), ("STRING", "{:+}".format), ("", str)][seed % 3]
    time_type, spell_time = [
        ("DATETIME", "{:%Y-%m-%dT%H:%M:%S}".format),
        ("TIMESTAMP", datetime.timestamp),
        ("TIMESTAMP", "{:%Y-%m-%d %H:%M:%S} UTC".format),
        ("STRING", datetime.isoformat),
    ][seed % 4]
    truths = [
        [
            value if dice.random() > 0.1 else None
            for value in (
                name,
                dice.randint(-8, 8) / 4,
                START + timedelta(hours=dice.randrange(96)),
            )
        ]
        for name in NAMES * 4
    ]

    def spelled(*spellings):
        return [
            [None if v is None else spell(v) for spell, v in zip(spellings, row, strict=True)]
            for row in truths
        ]

    header = f"name:STRING n:{number_type} at:{time_type}"
    source = table(header, *spelled(str.title, spell_number, spell_time))
    with closing(sqlite3.connect(":memory:")) as oracle:
        oracle.execute("CREATE TABLE t (name TEXT, n REAL, at TEXT)")
        rows = spelled(str, float, "{:%Y-%m-%d %H:%M:%S}".format)
        oracle.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
        for _ in range(60):
            typed, sql, values = random_filter(dice)
            expected = [
                row for (row,) in oracle.execute(f"SELECT rowid-1 FROM t WHERE {sql}", values)
            ]
            assert kept(source, typed) == expected, typed
