"""A planted token and Looker secret, which the server echoes."""

import logging
import re
import subprocess
import sys
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.faults.running import command
from tests.support.frames import ces, result, said
from tests.support.screen import open_screen
from tests.support.server import APP, DATA_AGENT
from tests.support.waiting import until
from tests.voice.switchboard import COMPLETED, Switchboard, output
from tui.cli.common.logs import log_to_file
from tui.cli.export import FORMATS
from tui.services.ces.split_secrets import SplitSecrets
from tui.services.transport.redaction import Redactor

TOKEN, SECRET = "plantedtoken", "planted<&>key"
LOOKER = f'trust_endpoint = true\nlooker_client_id = "id"\nlooker_client_secret = "{SECRET}"'


@pytest.fixture(autouse=True)
def planted(configure, monkeypatch):
    configure(DATA_AGENT, LOOKER)
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", TOKEN)


@pytest.fixture
def verbose_log():
    yield log_to_file()
    logger = logging.getLogger("callboard")
    logger.handlers.pop().close()
    logger.setLevel(logging.NOTSET)


async def test_they_reach_no_file_output_export_or_copied_command(server, home, verbose_log):
    echo = f"{TOKEN} {SECRET}"
    answer = [result(echo, [{echo: echo}], **{echo: "STRING"}), said(echo), {echo: [echo]}]
    page = f"<html><p>{TOKEN} planted&lt;&amp;&gt;key</p></html>".encode()
    server.reply(answer)
    server.reply(page, status=502)
    server.reply(answer)
    server.reply(page)
    server.reply(status=302, headers={"Location": f"/?{echo}"})
    shown = [(await command("ask", "agent", "one", "two", "--format", "jsonl")).output]
    async with open_screen(opener=lambda opener: opener.resume("last")) as screen:
        for number in (3, 4, 5):
            await screen.say("Again")
            await screen.settled(number)
        shown.append(screen.text)
        await screen.view.show_pane("trace")
        await screen.press("u")
        shown.append(await until(lambda: screen.app.clipboard))
    for format in FORMATS:
        shown.append((await command("export", "last", "--format", format, "--traces")).output)

    assert SECRET.encode() in server.turns[0].body
    assert TOKEN in server.turns[0].headers["authorization"]
    assert all("[secret]" in text for text in shown[:4])
    assert "POST" in verbose_log.read_text("utf-8")
    assert verbose_log.stat().st_mode & 0o077 == 0
    assert "planted" not in "".join(shown)
    files = (file for file in home.iterdir() if file.name != "config.toml")
    assert [file.name for file in files if b"planted" in file.read_bytes()] == []


@pytest.mark.parametrize("in_call", [False, True])
async def test_a_token_that_is_streamed_in_pieces_is_masked(server, home, in_call):
    pieces = ["It is pla", "ntedt", "ok", "en, not planted.", " Again: plantedto", "ken"]
    server.reply(ces(*pieces))
    async with Switchboard() as board:
        board.script = lambda line: line.send(*(output(text=text) for text in pieces), COMPLETED)
        route = ["--voice", "--endpoint", board.url] if in_call else ["--endpoint", server.url]
        shown = (await command("ask", APP, "Hi", *route)).stdout
    assert shown.strip() == "It is pla[secret], not planted. Again: [secret]"
    assert not any(b"ntedt" in file.read_bytes() for file in home.iterdir())


@given(
    st.lists(st.sampled_from(["", "plant", "planted a ", "token"]), min_size=2), st.integers(1, 30)
)
def test_streamed_text_loses_the_token_and_nothing_else(words, size):
    redactor = Redactor()
    redactor.add(TOKEN)
    said, secrets = f"<{TOKEN}>".join(words), SplitSecrets(redactor)
    frames = ces(*(said[i : i + size] for i in range(0, len(said), size)))
    shown = "".join(secrets.mask(frame)["outputs"][0]["text"] for frame in frames)
    assert re.sub(r"<\w{0,7}\[secret]>", "<>", shown) == said.replace(TOKEN, "")


def test_a_headless_crash_shows_no_values(server):
    broken = (
        "import asyncio, os, tui.cli.main, tui.core.turns\n"
        "async def fail():\n"
        "    raise ValueError(os.environ['CALLBOARD_ACCESS_TOKEN'])\n"
        "async def take(*_):\n"
        "    await asyncio.wait([asyncio.create_task(fail())])\n"
        "    await fail()\n"
        "tui.core.turns.Turns.take = take\n"
        "tui.cli.main.main()"
    )
    done = subprocess.run([sys.executable, "-c", broken, "ask", "agent", "Hi"], capture_output=True)
    assert (done.returncode, done.stderr.count(b"(ValueError)")) == (1, 2)
    assert b"planted" not in done.stderr


@pytest.mark.parametrize("before", ["", "x", "Bearer  "])
async def test_a_token_that_is_echoed_in_base64_or_a_url_is_masked(
    server, configure, monkeypatch, before
):
    token = "ya29.a/long+token?that~a=server>repeats"
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", token)
    configure(APP)
    data = (before + token).encode()
    forms = b64encode(data).decode(), urlsafe_b64encode(data).decode(), quote(token, safe="")
    server.reply(ces(" ".join(forms)))
    printed = (await command("ask", "agent", "Hi", "--format", "jsonl")).stdout
    assert printed.count("[secret]") == 3
    assert not any(form[16:28] in printed for form in forms)
