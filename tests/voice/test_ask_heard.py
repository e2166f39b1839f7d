import asyncio
import json

from models.sound import AudioFormat
from tests.support.command import run
from tests.support.server import APP
from tests.voice.switchboard import COMPLETED, output
from tui.voice.codecs import to_wav


async def test_ask_shows_what_was_heard(switchboard, tmp_path):
    async def script(line):
        await line.more_chunks(1)
        for heard in ("Wear", "Where is it?"):
            await line.send({"recognitionResult": {"transcript": heard}})
        await line.send(output(text="At sea."), COMPLETED)

    switchboard.script = script
    (path := tmp_path / "question.wav").write_bytes(to_wav(bytes(200), AudioFormat()))
    arguments = ("ask", APP, "--endpoint", switchboard.url, "--say", path, "--format", "json")
    done = await asyncio.to_thread(run, *arguments)
    assert (done.returncode, "Wear" in done.stderr) == (0, False)
    assert "Heard: Where is it?\n" in done.stderr
    turn = json.loads(done.stdout)
    assert (turn["heard"], turn["text"]) == ("Where is it?", "At sea.")
