import base64

from tests.support.frames import ces, inputs_of
from tests.support.screen import open_screen
from tests.support.waiting import until
from tests.workbench.agent import burst


async def test_every_kind_of_input(server, connect, tmp_path):
    (tmp_path / "leaf photo.png").write_bytes(b"picture")
    (tmp_path / "terms.pdf").write_bytes(b"pages")
    for _ in range(3):
        server.reply(ces("Noted."))
    async with connect() as screen:
        await screen.say('/var tier={"level": 2}')
        await screen.type(f"/image {tmp_path}/le")
        await screen.press("tab", "enter")
        await screen.say(f"/file {tmp_path}/terms.pdf")
        await screen.say("//look")
        await screen.say("/event welcome")
        await screen.say("/dtmf 12#")
        await screen.settled(3)
    encoded = [base64.b64encode(data).decode() for data in (b"picture", b"pages")]
    variables, image, blob, text = inputs_of(server.turns[0])
    assert variables == {"variables": {"tier": {"level": 2}}}
    assert (image["image"]["mimeType"], image["image"]["data"]) == ("image/png", encoded[0])
    assert blob == {"blob": {"mimeType": "application/pdf", "data": encoded[1]}}
    assert text == {"text": "/look"}
    assert inputs_of(server.turns[1]) == [{"event": {"event": "welcome"}}]
    assert inputs_of(server.turns[2]) == [{"dtmf": "12#"}]


async def test_a_misspelt_command_is_kept_and_not_sent(server, connect):
    async with connect() as screen:
        await screen.say("/evnt welcome")
        await screen.sees("Did you mean `event`?")
        await screen.sees("> /evnt welcome")
        assert server.turns == []


async def test_the_palette_lists_the_commands(connect):
    async with connect() as screen:
        await screen.press("ctrl+p")
        await screen.type("dtmf")
        await screen.sees("Press telephone keys")
        await screen.press("enter")
        await screen.sees("> /dtmf")


async def test_the_palette_takes_a_burst_and_finds_a_command_by_its_help(connect):
    async with connect() as screen:
        await burst(screen, ["ctrl+p"], "telephone", ["enter", "enter"])
        await screen.sees("/dtmf")
        await screen.waits_for_a_dialog(False)
        assert not screen.session.conversation.turn.number


async def test_a_remapped_key_works_and_shows_in_the_help(home, connect):
    (home / "config.toml").write_text('[keys]\nhelp = "f12"\ntrace = "ctrl+y"', encoding="utf-8")
    async with connect() as screen:
        await screen.sees("f12 help")
        await screen.press("f12")
        await screen.sees("Show or hide the Trace pane")
        assert screen.place_of("ctrl+y")[1] == screen.place_of("hide the Trace pane")[1]


async def test_the_theme_is_remembered(connect):
    async with connect() as screen:
        await screen.say("/theme light")
        await until(lambda: not screen.app.current_theme.dark)
        await screen.pilot.pause()
    async with connect() as screen:
        assert screen.app.theme == "callboard-light"


async def test_another_profile_opens_in_place(home):
    async with open_screen() as screen:
        await screen.sees("Garden support")
        await screen.say("/profile demo:analytics")
        await screen.sees("World development")


async def test_export_asks_before_it_replaces_a_file(server, connect, tmp_path):
    target = tmp_path / "chat.md"
    target.write_text("mine", encoding="utf-8")
    server.reply(ces("Worth keeping."))
    async with connect() as screen:
        await screen.say("go")
        await screen.settled(1)
        await screen.say("/export md")
        await screen.sees("Save as")
        await screen.say(str(target))
        await screen.sees("Replace it")
        assert target.read_text(encoding="utf-8") == "mine"
        await screen.press("down", "enter")
        await screen.sees("Saved")
        assert "Worth keeping." in target.read_text(encoding="utf-8")


async def test_a_name_that_begins_with_a_tilde_is_only_a_name(connect):
    async with connect() as screen:
        await screen.say("/image ~photo.png")
        await screen.sees("Cannot read ~photo.png")


async def test_an_unknown_key_id_is_reported_with_the_nearest(home, connect):
    keys = '[keys]\n"grid.srot" = "x"\n"viewer.save" = "y"\nhelp = ""'
    (home / "config.toml").write_text(keys, encoding="utf-8")
    async with connect() as screen:
        await screen.sees("[keys] has no `grid.srot`. Did you mean `grid.sort`?")
        assert screen.text.count("[keys]") == 1


async def test_a_key_is_remapped_by_its_shown_name_in_any_case(home, connect):
    (home / "config.toml").write_text('[keys]\nhelp = "F12, Ctrl+PgUp"', encoding="utf-8")
    async with connect() as screen:
        for key in ("f12", "ctrl+pageup"):
            await screen.press(key)
            await screen.sees("Show or hide the Trace pane")
            await screen.press("escape")
            await screen.loses("Show or hide the Trace pane")


async def test_a_theme_is_picked_from_a_list_or_named_either_way():
    async with open_screen() as screen:
        await screen.say("/theme")
        await screen.sees("Theme")
        await screen.press("down", "enter")
        await until(lambda: screen.app.theme == "callboard-light")
        await screen.say("/theme callboard-dark")
        await until(lambda: screen.app.theme == "callboard-dark")
