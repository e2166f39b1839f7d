"""Hiding, grouping, SQL and taking results away, by keys and from the command line."""

import asyncio
import csv
import threading

import openpyxl
from PIL import Image

from tests.support.command import run
from tests.support.screen import open_screen
from tests.support.waiting import until
from tests.tables.making import table
from tests.tables.test_sql import ENDLESS
from tests.tables.wire import after_turn, copied, data, result
from tui.checks.behaviour import read_behaviour
from tui.render.table_files import INCOMPLETE_SOURCE, OWN
from tui.ui.data import open_table, saving
from tui.ui.data.grouping import grouped

GAMES = table(
    "player:STRING season:INTEGER pts:FLOAT net:STRING",
    ["Ada", 2023, 0.1, "+1.5"],
    ["Bo", 2024, None, "7"],
    ["Ada", 2024, 0.2, "-4"],
)
BAR = {"mark": "bar", "encoding": {"x": {"field": "player"}}, "data": {"values": GAMES.rows}}
TURN = [
    data(generatedSql="SELECT * FROM atlas.games"),
    result(GAMES, "games"),
    {"systemMessage": {"chart": {"result": {"vegaConfig": BAR}}}},
]
TOTALS = "/sql SELECT player, sum(pts) AS my_total FROM games GROUP BY 1 ORDER BY 1"


async def test_a_slow_workbook_says_that_it_is_being_saved(tmp_path, monkeypatch):
    gate, write = threading.Event(), saving.to_workbook

    async def held_back(tables):
        await asyncio.to_thread(gate.wait, 20)
        return await write(tables)

    monkeypatch.setattr(saving, "to_workbook", held_back)
    async with open_screen(no_save=True) as screen:
        open_table(screen.app, GAMES)
        await screen.sees("1 of 3")
        await screen.press("w")
        await screen.sees("Save the table")
        await screen.say(str(tmp_path / "games.xlsx"))
        await screen.sees("Saving")
        gate.set()
        await screen.sees("Saved")


async def test_columns_are_hidden_and_rows_grouped(tmp_path):
    async with open_screen(size=(80, 24), no_save=True) as screen:
        open_table(screen.app, GAMES)
        await screen.sees("1 of 3")
        await screen.press("end", "s", "x")
        await screen.sees("1 hidden")
        assert "net" not in screen.text
        await screen.press("w")
        await screen.sees("without 1 hidden column")
        await screen.say(str(tmp_path / "games.xlsx"))
        await screen.sees("Saved")
        assert list(openpyxl.load_workbook(tmp_path / "games.xlsx").worksheets[0].values) == [
            ("player", "season", "pts"),
            ("Ada", 2024, 0.2),
            ("Ada", 2023, 0.1),
            ("Bo", 2024, None),
        ]
        screen.app.clear_notifications()
        await screen.press("X", "home", "b")
        await screen.sees(OWN)
        assert (await copied(screen, "a")).splitlines() == [
            "player\trows\tsum_pts\tsum_net",
            "Ada\t2\t0.3\t-2.5",
            "Bo\t1\t\t7",
        ]
        await screen.press("escape")
        await screen.sees("net ↑")


def test_grouping_goes_by_the_columns_type_and_says_what_it_left_out():
    rows = [1, "0.1", 5], ["1.0", "1234567890123456.78", 6], [None, "-Infinity", 7], [2, 1, 8]
    source = table("n:INTEGER x:NUMERIC order_id", *rows, capped=True)
    made = grouped(source, source.columns[0], range(3), source.columns)
    assert [[*map(str, row.values())] for row in made.rows] == [
        ["1", "2", "1234567890123456.88"],
        ["None", "1", "-Infinity"],
    ]
    assert made.capped
    assert "3 of 4 rows" in made.question


def test_grouping_sums_what_a_chart_takes_as_amounts():
    source = table("town birth_year order_number zip spent_last_year", ["a", 1990, 7, 90210, 5])
    made = grouped(source, source.columns[0], range(1), source.columns)
    assert made.rows == [{"town": "a", "rows": 1, "sum_spent_last_year": 5}]


async def test_sql_gives_a_table_of_ones_own_that_the_agent_never_gets(server):
    async with after_turn(server, TURN) as screen:
        for listing in "/sql", "/sql SHOW TABLES;":
            await screen.say(listing)
            await screen.sees("player, season, pts, net")
            await screen.press("escape")
        await screen.say(TOTALS)
        await screen.sees("t2 sql_1")
        assert OWN in screen.text
        assert read_behaviour(screen.session.conversation.turns, {}).table.name == "games"
        await screen.say("/sql FROM t2 WHERE nothing_so")
        await screen.sees("The query failed")
        assert screen.app.main.prompt.text == "/sql FROM t2 WHERE nothing_so"
        await screen.press("backspace", "ctrl+u")
        server.reply([])
        await screen.say("second question")
        await screen.settled(2)
        await screen.press("f3")
        assert await copied(screen, "a") == "player\tmy_total\nAda\t0.3\nBo\t\n"
    assert b"atlas.games" in server.turns[1].body
    assert b"my_total" not in server.turns[1].body


async def test_a_grouping_is_stored_once_and_can_be_queried_and_saved(server, tmp_path):
    async with after_turn(server, TURN) as screen:
        await screen.press("f3")
        for _ in range(2):
            await screen.sees("1 of 3")
            await screen.press("b")
            await screen.sees("1 of 2")
            await screen.press("escape")
        await screen.sees("t2 games_by_player")
        await screen.press("escape")
        await screen.say(
            "/sql SELECT max(sum_pts) * 1000 + 7 FROM t2 JOIN games_by_player USING (sum_pts)"
        )
        await screen.sees("t3 sql_1")
        await screen.sees("307")
        await screen.say(f"/save {tmp_path / 'all'}")
        await screen.sees("Saved 3 tables")
    book = openpyxl.load_workbook(tmp_path / "all" / "tables.xlsx")
    assert list(book["games_by_player"].values)[1] == ("Ada", 2, 0.3, -2.5)
    assert list(book["Sources"].values)[2][2:4] == ("Counted and summed from games.", OWN)
    assert book["Sources"]["C4"].value == "t2 is games_by_player."


async def test_the_tables_of_all_tabs_go_in_one_workbook(server, tmp_path):
    async with after_turn(server, TURN[:2]) as screen:
        await screen.press("alt+t")
        await screen.loses("atlas.games")
        server.reply([result(table("n", [1]), "other")])
        await screen.say("second question")
        await screen.settled(1)
        await screen.say(f"/save {tmp_path / 'all'}")
        await screen.click("All 2 tabs")
        await screen.sees("Saved 2 tables")
    sources = openpyxl.load_workbook(tmp_path / "all" / "tables.xlsx")["Sources"]
    assert [row[:3] for row in sources.values][1:] == [
        ("games", 3, "first question"),
        ("other", 1, "second question"),
    ]


async def test_escape_stops_a_query_and_a_capped_source_marks_its_result(server):
    async with after_turn(server, [result(table("n", *zip(range(1000))), "")]) as screen:
        await screen.say(f"/sql {ENDLESS}")
        await screen.sees("Esc stops it")
        await screen.press("escape")
        await screen.sees("Your query was stopped")
        await screen.press("ctrl+u")
        await screen.say("/sql SELECT sum(n) FROM t1")
        await screen.sees("499500")
        await screen.sees(INCOMPLETE_SOURCE[:30])


async def test_presenting_refuses_sql_and_queries(server):
    async with after_turn(server, TURN, present=True) as screen:
        for line, refusal in (TOTALS, "Your own queries are"), ("/queries", "Queries are hidden"):
            await screen.say(line)
            await screen.sees(refusal)
            await screen.press("ctrl+u")


async def test_everything_is_saved_and_a_recordings_sql_is_never_run(server, tmp_path):
    folder, recording = tmp_path / "all", tmp_path / "session.jsonl"
    async with after_turn(server, TURN) as screen:
        await screen.say(TOTALS)
        await screen.sees("t2 sql_1")
        await screen.say(f"/save {folder}")
        await screen.sees("Saved 2 tables and 1 chart")
        await screen.say("/export recording")
        await screen.sees("Save it as")
        await screen.say(str(recording))
        await until(recording.exists)
    with (folder / "table_02_sql_1.csv").open(encoding="utf-8") as file:
        assert list(csv.reader(file)) == [["player", "my_total"], ["Ada", "0.3"], ["Bo", ""]]
    assert Image.open(folder / "chart_01_chart.png").format == "PNG"
    sources = list(openpyxl.load_workbook(folder / "tables.xlsx")["Sources"].values)
    assert sources[1] == ("games", 3, "first question", None, "SELECT * FROM atlas.games")
    assert sources[2] == ("sql_1", 2, None, OWN, TOTALS.removeprefix("/sql "))

    recording.write_bytes(recording.read_bytes().replace(b"sum(pts)", b"sum(999)"))

    def export(format, output, *options):
        return run("export", recording, "--format", format, "-o", output, *options).returncode

    assert export("xlsx", tmp_path / "public.xlsx", "--present") == 0
    public = openpyxl.load_workbook(tmp_path / "public.xlsx")
    assert list(public["Sources"].values)[1:] == [("Games", 3, None, None, None)]
    assert export("folder", folder) == 2
    assert export("folder", folder, "--force") == 0
    book = openpyxl.load_workbook(folder / "tables.xlsx")
    assert list(book["sql_1"].values)[1] == ("Ada", 0.3)
    assert "sum(999)" in book["Sources"]["E3"].value
