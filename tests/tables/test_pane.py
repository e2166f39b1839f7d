import json

from msgspec.structs import replace

from tests.support.screen import open_screen
from tests.support.waiting import until
from tests.tables.making import table
from tests.tables.wire import after_turn, copied, data, result
from tui.render.table_files import INCOMPLETE
from tui.ui.data import open_table

CITIES = table(
    "city:STRING people:INTEGER share:FLOAT",
    ["Oslo", "700", 17.299999999999997],
    ["[/b]=Bergen", "90", None],
    ["東京", "14000", 0.5],
)
TURN = [
    data(query={"question": "Which cities?"}),
    data(generatedSql="SELECT * FROM `secret-project.atlas.cities`"),
    data(bigQueryJob={"projectId": "secret-project", "jobId": "j1", "location": "US"}),
    result(CITIES, "cities"),
    result(table("brand:STRING", ["Acme"]), "brand_sample_values"),
]


def order_on(screen, *words):
    return sorted((word for word in words if word in screen.text), key=screen.text.index)


async def test_a_result_is_sorted_filtered_read_and_copied_by_keys(server):
    async with after_turn(server, TURN) as screen:
        await screen.press("f3", "f9")
        for text in "Which cities?", "SELECT * FROM", "brand_sample_values", "[/b]=Bergen":
            await screen.sees(text)
        await screen.press("right", "s", "s")
        await until(
            lambda: order_on(screen, "Oslo", "Bergen", "東京") == ["東京", "Oslo", "Bergen"]
        )

        await screen.press("slash")
        await screen.say("people < 1000")
        await screen.sees("1 of 2 (from 3)")
        await screen.press("end")
        await screen.sees("share: 17.299999999999997")
        assert await copied(screen, "c") == "17.299999999999997"
        assert await copied(screen, "down", "C") == "[/b]=Bergen\t90\t"
        assert (await copied(screen, "a")).splitlines() == [
            "city\tpeople\tshare",
            "Oslo\t700\t17.299999999999997",
            "[/b]=Bergen\t90\t",
        ]
        for key, text in ("r", "share: null"), ("i", "Null       1"), ("q", "c copy"):
            await screen.press(key)
            await screen.sees(text)
            await screen.press("escape")
        await screen.press("slash", "escape")
        await screen.sees("東京")


async def test_a_filter_that_is_not_understood_says_why_and_changes_nothing():
    async with open_screen(size=(80, 24), no_save=True) as screen:
        open_table(screen.app, CITIES)
        await screen.sees("1 of 3")
        await screen.press("slash")
        await screen.say("people < 1000")
        await screen.sees("1 of 2 (from 3)")
        await screen.press("slash", "end")
        await screen.say(" and cty = Oslo")
        await screen.sees("No column is named cty. Did you mean city?")
        assert order_on(screen, "700", "Bergen", "東京") == ["700", "Bergen"]


async def test_saving_goes_by_the_ending_and_asks_before_it_replaces(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved = tmp_path / "cities.csv"
    saved.write_text("mine")
    async with after_turn(server, TURN, size=(80, 24)) as screen:
        await screen.press("f3", "w", "enter")
        await screen.sees("exists")
        await screen.press("enter")
        assert saved.read_text() == "mine"
        await screen.press("w", "enter", "down", "enter")
        await screen.sees("Saved")
        assert saved.read_text("utf-8").startswith("city,people,share\nOslo,700,")
        for name, message in ("a.ods", "Not saved"), ("a.JSON", "Saved a.JSON"):
            await screen.press("w")
            await screen.say(name)
            await screen.sees(message)
    assert json.loads((tmp_path / "a.JSON").read_bytes()) == CITIES.rows
    assert not (tmp_path / "a.ods").exists()


async def test_the_pane_follows_new_results_and_works_by_mouse(server):
    async with after_turn(server, TURN) as screen:
        await screen.press("f3", "escape")
        server.reply([result(table("river:STRING", ["Nile"], ["Amazon"]), "rivers")])
        await screen.say("second question")
        await screen.settled(2)
        await screen.press("f9")
        await screen.sees("river: Nile")
        await screen.click("‹ 2/3")
        await screen.click("people")
        await screen.sees("people: 90")
        await screen.click("Oslo")
        await screen.sees("city: Oslo")
        await screen.click("brand_sample_values")
        await screen.sees("brand: Acme")
        await screen.click("summary")
        await screen.sees("Distinct   1")


async def test_a_new_result_does_not_displace_a_table_in_use(server):
    async with after_turn(server, TURN) as screen:
        await screen.press("f3", "down")
        screen.session.log.add("received", result(table("river", ["Nile"]), "rivers"))
        screen.session.log.add("done")
        await screen.sees("1/3")
        await screen.press("right_square_bracket")
        await screen.sees("river: Nile")


async def test_presenting_hides_the_query_and_the_job(server):
    async with after_turn(server, TURN, present=True) as screen:
        await screen.press("f3", "f9", "q")
        await screen.sees("no query to show")
        assert "secret-project" not in screen.text
        assert " job" not in screen.text


async def test_a_large_table_is_reached_to_its_last_cell():
    header = " ".join(f"c{n}:INTEGER" for n in range(100))
    (first, last) = table(header, [1] * 100, [10**18 + n for n in range(100)]).rows
    source = replace(table(header), rows=[*[first] * 99_999, last], capped=True)
    async with open_screen(size=(80, 24), no_save=True) as screen:
        open_table(screen.app, source)
        await screen.sees(INCOMPLETE)
        await screen.press("pagedown", "G", "end")
        await screen.sees("100,000 of 100,000")
        lines = screen.text.splitlines()
        assert next(line for line in lines if "100000 " in line).count(str(10**18 + 99)) == 1
        assert any("‹" in line and "c99" in line for line in lines)
        await screen.press("escape")
        await screen.sees("Type a message")


async def test_no_rows_and_nested_cells():
    async with open_screen(size=(80, 24), no_save=True) as screen:
        open_table(screen.app, table("only"))
        await screen.sees("No rows")
        await screen.press("s", "space", "r", "c", "C", "G", "i")
        await screen.sees("Rows       0")
        await screen.press("escape", "escape")
        open_table(screen.app, table("order other", [{"lines": [{"sku": "A1"}]}]))
        await screen.sees("1 of 1")
        await screen.press("space")
        await screen.sees('sku: "A1"')
        assert json.loads(await copied(screen, "c")) == {"lines": [{"sku": "A1"}]}
        await screen.press("escape", "right", "space")
        await screen.sees("has no value for other")


async def test_a_second_click_on_a_header_sorts_the_same_column():
    rows = [["a", str(n)] for n in range(1, 50)] + [["a far longer name", "0"]]
    async with open_screen(size=(80, 24), no_save=True) as screen:
        open_table(screen.app, table("name rank:INTEGER", *rows))
        await screen.sees("rank")
        header = await screen.aim_at("rank")
        for arrow in "↑↓":
            await screen.pilot.click(offset=header)
            await screen.sees(f"rank {arrow}")
            await screen.loses("Working")


async def test_keys_in_one_burst_reach_the_filter_and_then_the_grid(server):
    async with after_turn(server, TURN) as screen:
        await screen.press("f3", "f9")
        await screen.sees("1 of 3")
        for key in ("slash", *"oslo", "enter", "c"):
            screen.app.simulate_key(key)
        await screen.sees("1 of 1 (from 3)")
        await until(lambda: screen.app.clipboard == "Oslo")


WIDE = table(" ".join(f"column_{n}:STRING" for n in range(8)), *[["x"] * 8] * 20)


async def test_columns_come_back_when_there_is_room_for_them(server):
    async with after_turn(server, [result(WIDE, "wide")]) as screen:
        await screen.press("f3", "end")
        await screen.sees("‹")
        await screen.press("f9")
        await screen.loses("‹")
        assert all(f"column_{n}" in screen.text for n in range(8))


async def test_the_first_column_stays_while_the_others_scroll():
    names = " ".join(f"figure_{n}:INTEGER" for n in range(12))
    rows = [[city, *[str(size)] * 12] for city, size in (("Oslo", 2), ("Bergen", 1))]
    async with open_screen(size=(80, 24), no_save=True) as screen:
        open_table(screen.app, table(f"city {names}", *rows))
        await screen.sees("figure_0")
        await screen.press("end", "s")
        await screen.sees("figure_11 ↑")
        await until(lambda: order_on(screen, "Oslo", "Bergen") == ["Bergen", "Oslo"])
        assert "figure_0" not in screen.text
        await screen.click("city")
        await screen.sees("city ↑")


async def test_shift_tab_goes_to_the_chat_past_a_pane_that_opened_by_itself(server):
    async with after_turn(server, [result(WIDE, "wide")]) as screen:
        await screen.sees("1 of 20")
        await screen.press("shift+tab")
        await until(lambda: screen.view.transcript.has_focus)
