"""The SQL engine: exact values, its limits, and what it cannot reach."""

import asyncio
from contextlib import closing
from decimal import Decimal

import psutil
import pytest

from models.errors import InputError
from tests.support.waiting import until
from tests.tables.making import table
from tui.sql.engine import SqlEngine

GAMES = table(
    "player:STRING season:INTEGER pts:FLOAT net:STRING",
    ["Ada", 2023.0, 0.1, "+1.5"],
    ["Ada", "2024", 0.2, "-4"],
    ["Bo", 2024, None, "N/A"],
)
ENDLESS = "SELECT count(*) FROM range(1000000) a, range(1000000) b WHERE a.range + b.range = 7"


@pytest.fixture(scope="module")
def engine():
    with closing(SqlEngine(memory_limit=1 << 30)) as shared:
        yield shared


async def rows(engine, sql, **tables):
    return [list(row.values()) for row in (await engine.run(sql, tables))["rows"]]


async def test_tables_are_grouped_pivoted_and_joined(engine):
    grouping = "SELECT player, sum(pts), sum(net) FROM Games GROUP BY 1 ORDER BY 1;"
    assert await rows(engine, grouping, games=GAMES) == [["Ada", 0.3, -2.5], ["Bo", None, None]]
    pivot = "PIVOT games ON season USING count(*) GROUP BY player ORDER BY player"
    assert (await engine.run(pivot, {"games": GAMES}))["rows"] == [
        {"player": "Ada", "2023": 1, "2024": 1},
        {"player": "Bo", "2023": 0, "2024": 1},
    ]
    teams = table("player team", ["Bo", "OKC"], capped=True)
    both = {"games": GAMES, "my teams": teams}
    joined = await engine.run(
        'SELECT g.player, t.* FROM games g JOIN "my teams" t USING (player)', both
    )
    assert joined["rows"] == [{"player": "Bo", "player_": "Bo", "team": "OKC"}]
    assert joined["capped"]
    assert not (await engine.run("SELECT 'my teams' FROM games", both))["capped"]


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("x:INTEGER", [2**63, -(10**37), None]),
        ("x:NUMERIC", [Decimal("1234567890123456.78"), Decimal("-0.123456789012345678"), 5]),
        ("x:BIGNUMERIC", ["1" * 30 + "." + "7" * 30]),
        ("x:FLOAT", [17.299999999999997, 1e300, 5e-324, "-Infinity", "NaN"]),
        ("x:FLOAT", ["1.5", "high"]),
        ("x:STRING", ["007", "", "a'\"\0,界", None]),
        ("x:TIMESTAMP", ["2024-01-01 00:00:00.123456", "0001-01-01 00:00:00"]),
        ("x:TIMESTAMP", ["2024-01-01 00:00:00.123456789"]),
        ("x:DATE", ["2024-02-29"]),
        ('x"y:BOOLEAN', [True, False]),
        ("x:INTEGER", []),
    ],
)
async def test_values_come_back_exactly(engine, header, values):
    assert await rows(engine, "FROM t", t=table(header, *zip(values))) == [[v] for v in values]


async def test_sums_and_other_results_keep_their_digits(engine):
    money = table("x:NUMERIC", ["1234567890123456.78"], [0.01])
    sql = "SELECT sum(x), [1.5, 2], {'a': DATE '2024-01-01'}, INTERVAL 1 MONTH FROM t"
    assert await rows(engine, sql, t=money) == [
        [Decimal("1234567890123456.79"), [1.5, 2], {"a": "2024-01-01"}, "1 month"]
    ]


@pytest.mark.parametrize(
    ("sql", "wanted"),
    [
        ("SELECT avg(x) FROM t", Decimal("617283945061728.395")),
        ("SELECT AVG (DISTINCT (t.x * 2)) FILTER (n > 0) FROM t", Decimal("1234567890123456.79")),
        ("SELECT #2 FROM (PIVOT t ON g USING avg(x) GROUP BY g2)", Decimal("617283945061728.395")),
        ("SELECT sum(x) / count(*) FROM t", Decimal("617283945061728.395")),
        ("SELECT max(x) / 7 FROM t", Decimal("176366841446208.111428571")),
        ("SELECT avg(n) FROM t", Decimal("4503599627370497.5")),
        ("SELECT max(n) / 1 FROM t", 9007199254740993),
        ("SELECT 'avg(x)' FROM t WHERE x > 1", "avg(x)"),
        ("SELECT min(x) / 1e-12 FROM t", 1e10),  # too fine for a decimal, so floating point
        ("SELECT 1 / 3 FROM t LIMIT 1", 1 / 3),
        ("SELECT sum(0.15) / 3 FROM t", 0.1),
        ("SELECT floor(0.3 / 0.1)", 3),
        ("SELECT 19.99 / 100", 0.1999),
        ("SELECT 1 / 300000000000", 1 / 300000000000),
        ("SELECT 4096" + " / 2" * 12, 1),
        ("SELECT (INTERVAL 2 DAY) / 2", "1 day"),
        ("SELECT avg(p) FROM (VALUES (0.1), (0.2), (0.3)) v(p) HAVING avg(p) >= 0.2", 0.2),
        ("SELECT avg(y) FROM (SELECT x AS y FROM t)", Decimal("617283945061728.395")),
        ("SELECT avg(x) FROM t HAVING avg(1e-300) > 0", Decimal("617283945061728.395")),
        ("SELECT avg(x) / 5 FROM t", Decimal("123456789012345.679")),
        ("SELECT 9999999 * 99999999.99 / 7", Decimal("142857128557142.858571429")),
        ("SELECT min(n) / 3000000000 FROM t", 2 / 3000000000),
        ("SELECT round(5.35 / 2, 2)", 2.68),
        ("SELECT round(max(x), 2) FROM t WHERE 1 / 2 > 0", Decimal("1234567890123456.78")),
        ("SELECT max(x) * 1000000000 / 7 FROM t", Decimal("176366841446208111428571.428571429")),
        ("SELECT max(x) / 0.5 FROM t", Decimal("2469135780246913.56")),
        ("SELECT median(p) FROM (VALUES (0.25), (0.50)) v(p)", 0.375),
        ("SELECT quantile_cont(p, 0.25) FROM (VALUES (0.5), (1.0)) v(p)", 0.625),
        ("SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY p * 0.5) FROM range(2) v(p)", 0.25),
        ("SELECT median(g) FROM t", "a"),
        ("SELECT round(7 / 2)", 4),
        ("SELECT 1 / 0", None),
    ],
)
async def test_means_and_quotients_keep_their_digits(engine, sql, wanted):
    long = ["1234567890123456.78", 9007199254740993, "a", "b"], [0.01, 2, "a", "b"]
    assert await rows(engine, sql, t=table("x:NUMERIC n:INTEGER g g2", *long)) == [[wanted]]


async def test_an_exact_mean_keeps_its_heading(engine):
    result = await engine.run("SELECT avg(n) FROM t", {"t": table("n", [2**60 + 1])})
    assert result["rows"] == [{"avg(n)": 2**60 + 1}]


async def test_a_result_says_which_long_numbers_are_floating_point(engine):
    sql = "SELECT sqrt(n) * sqrt(n) AS square, n, 1 / 3 AS third FROM t"
    result = await engine.run(sql, {"t": table("n", [2**60 + 1])})
    assert [c.get("display_name") for c in result["columns"]] == ["square (rounded)", None, None]


async def test_numbers_that_no_sql_type_holds_keep_their_order(engine):
    values = ["-2", "1." + "1" * 38, "9", "100"]
    wide = table("x:BIGNUMERIC", *zip(reversed(values)))
    assert await rows(engine, "FROM t ORDER BY x", t=wide) == [[value] for value in values]
    with pytest.raises(InputError, match="too long for SQL"):
        await engine.run("SELECT sum(x) FROM t", {"t": wide})


async def test_no_file_extension_or_server_is_reached(engine, server, tmp_path):
    mine, made = tmp_path / "mine.csv", tmp_path / "made"
    mine.write_text("a\n1\n", encoding="utf-8")
    for sql in (
        f"FROM '{mine}'",
        f"FROM read_text('{mine}')",
        f"FROM glob('{tmp_path}/*')",
        f"FROM read_csv('{server.url}/rows.csv')",
        f"COPY (SELECT 1) TO '{made}'",
        f"ATTACH '{made}'",
        f"INSTALL httpfs FROM '{server.url}'",
        "SET enable_external_access = true",
        "SELECT getenv('HOME')",
        "SELECT 1; DROP VIEW games",
        "CREATE TABLE kept AS PIVOT games ON season",
    ):
        with pytest.raises(InputError, match="The query failed"):
            await engine.run(sql, {"games": GAMES})
    assert not server.requests
    assert not made.exists()
    assert await rows(engine, "SELECT count(*) FROM games", games=GAMES) == [[3]]


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT plyer FROM games", 'column "plyer" not found'),
        ("FROM t9", "no table is named t9. Type /sql to list"),
        ("FROM read_xlsx('a.xlsx')", "excel extension, and none can be loaded.$"),
        ("SELECT 1 // 0", "return NULL for this expression$"),
        ("FROM range(1000000000)", "more than 100,000 rows"),
        ("SELECT list(repeat('x', 9999) || range) FROM range(100000000)", "memory"),
    ],
)
async def test_a_query_that_fails_says_why(engine, sql, reason):
    with pytest.raises(InputError, match=reason):
        await engine.run(sql, {"games": GAMES})


async def test_a_runaway_query_is_stopped_and_the_next_one_works(engine):
    await engine.run("FROM games", {"games": GAMES})
    (child,) = (c for c in psutil.Process().children() if "tui.sql.worker" in c.cmdline())
    running, before = asyncio.ensure_future(engine.run(ENDLESS, {})), child.cpu_times().user
    await until(lambda: child.cpu_times().user > before + 0.1)
    running.cancel()
    await until(lambda: not child.is_running())
    assert await rows(engine, "SELECT count(*) FROM games", games=GAMES) == [[3]]
