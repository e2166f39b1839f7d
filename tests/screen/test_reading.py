"""Where an answer comes to rest, the order in which it reads, and what stands around it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.events import Card, Chart, Choice, Result
from models.tables import Table
from tests.support.frames import calls, ces, inputs_of, paused, result, said, sql
from tests.support.screen import open_screen
from tests.support.server import DATA_AGENT
from tests.support.waiting import until
from tui.render.cards import cards_lines, choices_lines
from tui.render.lines import line_width, plain
from tui.render.reading_order import in_reading_order

LONG = "".join(f"Paragraph {n} of many.\n\n" for n in range(60))
SMALL = (80, 24)
TOTALS = result("totals", [{"n": "Kettles"}], n="STRING")
JOB = {"systemMessage": {"data": {"bigQueryJob": {"projectId": "p", "jobId": "j"}}}}
CITED = {"citation": {"sources": [{"id": "a", "title": "The glossary"}]}}


async def test_each_answer_rests_at_its_start_and_says_that_there_is_more(server, connect):
    server.reply(ces(LONG, "The end."))
    server.reply(ces(f"Second answer.\n\n{LONG}"))
    async with connect(size=SMALL) as screen:
        await screen.say("First question")
        await screen.settled(1)
        assert screen.place_of("First question")[1] == 2 and "Paragraph 0 " in screen.text
        await screen.click("more below")
        await screen.loses("Paragraph 0 ")
        await screen.press(*["pagedown"] * 7)
        await screen.sees("The end.")
        assert "more below" not in screen.text
        await screen.say("Second question")
        await screen.settled(2)
        assert screen.place_of("Second question")[1] == 2 and "Second answer." in screen.text


async def test_a_saved_response_with_no_question_rests_at_its_start_too(tmp_path):
    (saved := tmp_path / "body.json").write_text(json.dumps([said(LONG)]))
    async with open_screen(size=SMALL, opener=lambda one: one.replay(str(saved))) as screen:
        await screen.sees("more below")
        assert "Paragraph 0 " in screen.text and "/rewind" not in screen.text


async def test_a_long_question_leaves_room_for_its_answer(server, connect):
    server.reply(ces(LONG))
    async with connect(size=SMALL) as screen:
        screen.app.main.prompt.replace_text("a pasted line\n" * 50)
        await screen.press("enter")
        await screen.settled(1)
        assert "Paragraph 0 " in screen.text


async def test_so_does_one_that_was_asked_before_the_chat_had_a_size(tmp_path):
    question = {"userMessage": {"text": "a pasted line\n" * 50}}
    (saved := tmp_path / "body.json").write_text(json.dumps([question, said(LONG)]))
    async with open_screen(size=SMALL, opener=lambda one: one.replay(str(saved), True)) as screen:
        await screen.sees("Paragraph 0 ")
        assert screen.text.count("a pasted line") in range(1, 6)


async def test_a_failure_after_a_long_answer_is_seen(server, connect, gate):
    server.reply(paused(ces(LONG), gate, [{"error": {"code": 500, "message": "It broke."}}]))
    async with connect(size=SMALL) as screen:
        await screen.say("go")
        await screen.sees("more below")
        gate.set()
        await screen.sees("It broke.")


async def test_what_follows_a_tool_answer_rests_at_its_own_start(home, server, connect):
    server.reply(ces(LONG, calls("stock")))
    server.reply(ces(f"In stock.\n\n{LONG}"))
    async with connect(size=SMALL) as screen:
        await screen.say("go")
        await screen.sees("Send ^s")
        await screen.sees("stock(n=7)  waiting")
        await screen.type("{}")
        await screen.press("ctrl+s")
        await screen.sees("In stock.")
        await screen.sees("more below")


async def test_the_config_can_follow_an_answer_to_its_end(home, server, connect):
    (home / "config.toml").write_text("follow = true")
    server.reply(ces(LONG, "The end."))
    async with connect(size=SMALL) as screen:
        await screen.say("go")
        await screen.sees("The end.")


@pytest.mark.parametrize(
    ("frames", "order"),
    [
        (
            [said("They are:", **CITED), sql("SELECT 1"), JOB, TOTALS, said("Insights")],
            ["They are:", "Kettles", "The glossary", "SELECT 1", "BigQuery job", "Insights"],
        ),
        ([sql("SELECT 1"), TOTALS, said("Headline")], ["Headline", "Kettles", "SELECT 1"]),
        ([TOTALS, said("See the table above.")], ["Kettles", "See the table"]),
        ([sql("SELECT 1"), said("No rows came.")], ["SELECT 1", "No rows came."]),
    ],
)
async def test_nothing_parts_a_sentence_from_its_table(server, connect, frames, order):
    server.reply(frames)
    async with connect(DATA_AGENT) as screen:
        await screen.say("go")
        await screen.settled(1)
        assert sorted(order, key=screen.text.index) == order


async def test_a_page_down_begins_with_the_table_that_was_cut(server, connect):
    rows = [{"n": f"Row {n}."} for n in range(15)]
    server.reply([said(LONG[:130]), result("totals", rows, n="STRING"), said(LONG)])
    async with connect(DATA_AGENT, size=SMALL) as screen:
        await screen.say("go")
        await screen.settled(1)
        assert "totals" in screen.text and "Row 14." not in screen.text
        await screen.press("pagedown")
        await screen.sees("Row 14.")
        assert screen.place_of("totals")[1] == 1


async def test_what_is_unfolded_at_the_end_comes_into_view(server, connect):
    server.reply([said(LONG), sql("SELECT\n" + "a,\n" * 9 + "last_column")])
    async with connect(DATA_AGENT, size=SMALL) as screen:
        await screen.say("go")
        await screen.settled(1)
        await screen.press("ctrl+end")
        await screen.click("▸ SQL")
        await screen.sees("▾ SQL")
        assert "last_column" in screen.text


def test_a_chart_goes_before_a_table_that_is_too_long_to_show():
    short, long = (Result(Table((), [{}] * rows)) for rows in (15, 16))
    chart = Chart({})
    assert in_reading_order([short, chart, long, chart]) == [short, chart, chart, long]


async def test_prose_keeps_to_a_readable_width_and_a_table_does_not(server, connect):
    server.reply(ces("word " * 60 + f"\n\n|a|b|\n|-|-|\n|{'x' * 60}|{'y' * 60}|"))
    async with connect(size=(160, 30)) as screen:
        await screen.say("go")
        await screen.sees("y" * 60)
        lines = screen.text.split("\n")
        assert 80 < max(len(line.strip()) for line in lines if "word word" in line) <= 92


async def test_a_toast_covers_nothing(server, connect):
    server.reply(ces(LONG[:110]))
    async with connect(size=SMALL) as screen:
        await screen.say("go")
        await screen.settled(1)
        before = {line for line in screen.text.split("\n") if "Paragraph" in line}
        await screen.say("/choose 9")
        await screen.sees("no choice")
        assert {line[:70] for line in before} <= {line[:70] for line in screen.text.split("\n")}
        assert (
            screen.text.index("Paragraph 4")
            < screen.text.index("no choice")
            < screen.text.index("> /choose")
        )


async def test_help_opens_on_the_keys_that_apply(server, connect):
    def right_now():
        lines = [line[:70].strip(" │") for line in screen.text.split("\n")]
        start = lines.index("Right now") + 1
        return [line.split()[0] for line in lines[start : lines.index("", start)]]

    server.reply(ces(calls("stock")))
    async with connect(size=SMALL) as screen:
        await screen.press("f1")
        await screen.sees("Right now")
        assert len(right_now()) == 10 and right_now()[0] == "enter"
        await screen.press("escape")
        await screen.say("go")
        await screen.sees("Send ^s")
        await screen.press("f1")
        await screen.sees("Right now")
        assert right_now()[0] == "ctrl+s" and "ctrl+e" in right_now()


@pytest.mark.parametrize("present", [False, True])
async def test_a_named_answer_takes_one_key(home, server, connect, present):
    answers = "answers.plenty = { n = 5 }\nanswers.down = { error = 'Down.' }"
    profile = "[profiles.shop]\ntarget = 'projects/p/locations/us/apps/a'"
    (home / "config.toml").write_text(f"{profile}\n[profiles.shop.tools.stock]\n{answers}")
    server.reply(ces(calls("stock")))
    server.reply(ces("Sorry."))
    async with connect("shop", size=SMALL, present=present) as screen:
        await screen.say("go")
        await screen.sees("alt+1 plenty   alt+2 down")
        await screen.sees("Send ^s", wanted=not present)
        assert ("stock" in screen.text) != present
        await screen.press("alt+2")
        await screen.sees("Sorry.")
        await until(lambda: screen.app.main.prompt.has_focus)
    (sent,) = inputs_of(server.turns[1])[0]["toolResponses"]["toolResponses"]
    assert sent["response"] == {"error": "Down."}


async def test_on_stage_a_form_opens_only_for_the_call_that_needs_one(home, server, connect):
    profile = "[profiles.shop]\ntarget = 'projects/p/locations/us/apps/a'\n[profiles.shop.tools]"
    tools = "login = { automatic = 'ok', answers.ok = {} }\nstock.answers.plenty = { n = 5 }"
    (home / "config.toml").write_text(f"{profile}\n{tools}")
    server.reply(ces(calls("login")))
    server.reply(ces(calls("stock", "price")))
    async with connect("shop", size=SMALL, present=True) as screen:
        await screen.say("go")
        await screen.sees("alt+1 plenty")
        assert not screen.view.side.panes
        await screen.press("alt+1")
        await screen.sees("Send ^s")
        assert screen.view.side.panes["tools"].entry.call.name == "price"


labels = st.lists(st.text("ab 語", min_size=1, max_size=90), min_size=1, max_size=12)


@given(labels, st.integers(20, 140), st.sampled_from([0, 1, 8]))
def test_choices_and_cards_fit_and_keep_every_letter(texts, width, first):
    choices = choices_lines([Choice(text, text) for text in texts], width, first, written=False)
    cards = cards_lines([Card(text, facts=(("N", text),)) for text in texts], width, written=False)
    for lines, times in ((choices, 1), (cards, 2)):
        assert max(map(line_width, lines)) <= width
        for letter in "ab語":
            assert "".join(map(plain, lines)).count(letter) == "".join(texts).count(letter) * times


def test_choices_wrap_into_even_rows():
    choices = [Choice(f"Buy plant {letter}", "") for letter in "ABCD"]
    rows = [plain(line) for line in choices_lines(choices, 60, 1, written=False)]
    assert [row.count("Buy") for row in rows] == [2, 2]
