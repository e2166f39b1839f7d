import pytest

from tests.support.frames import ces, paused
from tests.support.screen import open_screen
from tests.support.waiting import until

MANY = "".join(f"Paragraph {n} of many.\n\n" for n in range(200))


async def test_it_follows_the_end_on_request_unless_scrolled_away(server, connect, gate):
    server.reply(paused(ces(MANY), gate, ces("The very end.")))
    async with connect(size=(80, 24)) as screen:
        await screen.say("go")
        await screen.sees("more below")
        await screen.press("ctrl+end")
        await screen.sees("Paragraph 199 ")
        await screen.press("pageup", "pageup")
        await screen.loses("Paragraph 199 ")
        place = screen.place_of("Paragraph 175 ")
        gate.set()
        await screen.settled(1)
        await screen.pilot.resize_terminal(100, 24)
        assert screen.place_of("Paragraph 175 ") == place
        await screen.press("ctrl+end")
        await screen.sees("The very end.")


async def test_a_drag_selects_and_copies(server, connect):
    server.reply(ces("one 日本語 two\n\nthree four"))
    async with connect() as screen:
        await screen.say("go")
        await screen.settled(1)
        x, y = await screen.aim_at("one")
        await screen.pilot.mouse_down(offset=(x + 4, y))
        await screen.pilot.hover(offset=(x + 4, y + 2))
        await screen.pilot.mouse_up(offset=(x + 4, y + 2))
        assert screen.app.clipboard == "日本語 two\n\nthree"


async def test_keys_move_between_blocks_and_copy_the_source(server, connect):
    server.reply(ces("An **answer**.", {"payload": {"custom": list(range(100, 130))}}))
    async with connect() as screen:
        await screen.say("go")
        await screen.settled(1)
        await screen.press("shift+tab", "up", "c")
        await until(lambda: screen.app.clipboard == "An **answer**.")
        await screen.press("up", "c")
        await until(lambda: screen.app.clipboard == "go")
        await screen.press("escape")
        await until(lambda: screen.app.main.prompt.has_focus)


async def test_search_goes_back_through_the_matches(server, connect):
    server.reply(ces(f"Needle one\n\n{MANY}needle two\n\n{MANY}"))
    async with connect(size=(80, 24)) as screen:
        await screen.say("go")
        await screen.settled(1)
        await screen.press("ctrl+f")
        await screen.sees("Find in the chat")
        await screen.say("NEEDLE")
        await screen.sees("needle two")
        await screen.press("n")
        await screen.sees("Needle one")
        await screen.press("n")
        await screen.sees("needle two")


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("word " * 14 + "late refunds are rare", "Late refunds"),
        ("> - " + "word " * 13 + "late **refunds** are rare", "late refunds"),
        ("語" * 36 + "返金は遅れます", "返金は遅"),
    ],
)
async def test_search_finds_a_phrase_that_was_wrapped(server, connect, text, phrase):
    server.reply(ces(f"{text}\n\n{MANY}"))
    async with connect(size=(80, 24)) as screen:
        await screen.say("go")
        await screen.settled(1)
        await screen.say(f"/find {phrase}")
        first, second = (await until(screen.view.transcript.marked_text)).split("\n")
        assert (first + second.lstrip(" │")).lower() == phrase.replace(" ", "").lower()


async def test_search_joins_no_cells_and_reaches_each_match(server, connect):
    wrapped = "word " * 14 + "late refunds are rare, and late refunds are bad"
    server.reply(ces(f"|n|\n|-|\n|12|\n|34|\n\n{wrapped}"))
    async with connect(size=(80, 24)) as screen:
        await screen.say("go")
        await screen.settled(1)
        await screen.say("/find late refunds")
        marked = screen.view.transcript.marked_text
        await until(lambda: marked() == "late refunds")
        await screen.press("n")
        await until(lambda: marked() == "late\nrefunds")
        await screen.press("escape")
        await screen.say("/find 1234")
        await screen.sees("does not show")


async def test_only_a_web_link_opens_and_only_on_a_click(server, connect, monkeypatch):
    opened = []
    monkeypatch.setattr("click.launch", lambda url: opened.append(url) or 0)
    server.reply(ces("[local](file:///etc/passwd) and [guide](https://example.com/a)"))
    async with connect() as screen:
        await screen.say("go")
        await screen.click("local")
        await screen.click("guide")
        await until(lambda: opened)
        assert opened == ["https://example.com/a"]


async def test_a_fenced_chart_is_drawn_and_fills_the_screen(server, connect):
    spec = (
        '{"mark": "bar", "data": {"values": [{"k": "Kettles", "v": 3}]}, "encoding": '
        '{"y": {"field": "k"}, "x": {"field": "v", "type": "quantitative"}}}'
    )
    server.reply(ces(f"Look:\n\n```json\n{spec}\n```\n"))
    async with connect() as screen:
        await screen.say("go")
        await screen.settled(1)
        await screen.loses("quantitative")
        await screen.sees("Kettles")
        await screen.press("shift+tab", "enter")
        await screen.loses("Look:")
        await screen.sees("Kettles")


async def test_words_that_follow_the_search_key_at_once_are_not_sent(server, connect):
    server.reply(ces(f"Needle\n\n{MANY}"))
    async with connect(size=(80, 24)) as screen:
        await screen.say("go")
        await screen.settled(1)
        screen.app.simulate_key("ctrl+f")
        await screen.say("needle")
        await screen.sees("Needle")
        assert len(server.turns) == 1


async def test_the_chat_never_blinks_when_its_width_changes(server, connect):
    server.reply(ces("Steady words."))
    async with connect(size=(140, 40)) as screen:
        await screen.say("go")
        await screen.sees("Steady words.")
        paints = []
        screen.app.post_display_hook = lambda: paints.append(screen.text)
        await screen.press("f4")
        await screen.sees("Trace")
        await screen.pilot.resize_terminal(120, 40)
        del screen.app.post_display_hook
    assert {"Steady words." in paint for paint in paints} == {True}


async def test_no_empty_frame_comes_between_two_sessions():
    async with open_screen() as screen:
        await screen.sees("garden shop")
        first, paints = screen.view, []
        screen.app.post_display_hook = lambda: paints.append(screen.text)
        await screen.press("ctrl+n")
        await until(lambda: screen.view not in (None, first))
        await screen.type("again")
        await screen.sees("> again")
        del screen.app.post_display_hook
    assert {"garden shop" in paint for paint in paints} == {True}
