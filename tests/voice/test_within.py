"""A scenario's time limit counts the agent's time, and not the wait for quiet after it."""

import asyncio

import pytest

from models.sound import AudioFormat
from tests.support.command import run
from tests.support.server import APP
from tests.voice.switchboard import COMPLETED, output
from tui.voice.codecs import to_wav


@pytest.mark.parametrize(("delay", "code"), [(0, 0), (2, 1)])
async def test_a_turn_that_ends_the_session_is_timed_too(switchboard, tmp_path, delay, code):
    async def script(line):
        await line.more_chunks(1)
        await line.send({"recognitionResult": {"transcript": "Bye"}})
        await asyncio.sleep(delay)
        await line.send(output(text="Goodbye."), COMPLETED, {"endSession": {}})

    switchboard.script = script
    (tmp_path / "bye.wav").write_bytes(to_wav(bytes(200), AudioFormat()))
    scenario = tmp_path / "bye.toml"
    scenario.write_text('[[turn]]\nwav = "bye.wav"\nexpect.within = 1.5\n')
    done = await asyncio.to_thread(run, "check", APP, scenario, "--endpoint", switchboard.url)
    assert (done.returncode, "within 1.5 s" in done.stdout) == (code, bool(code))
