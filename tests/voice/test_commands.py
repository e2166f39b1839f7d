"""The installed command, with the demo agent."""

import asyncio
import os
import signal

import soundfile

from models.sound import AudioFormat
from tests.support.command import CALLBOARD, run
from tests.support.server import APP
from tests.support.terminal import Terminal
from tests.voice.signals import noise, sounding, tone
from tests.voice.switchboard import COMPLETED, audio, output
from tui.voice.codecs import to_wav


def test_the_demo_is_heard_in_a_real_terminal_which_quits_past_a_frozen_sound_server(sound_card):
    with Terminal(CALLBOARD, "demo", size=(100, 30)) as terminal:
        terminal.wait_for("Where is order 1042?")
        terminal.send("Hello\r")
        terminal.wait_for("Playing")
        terminal.wait_for(lambda _: sounding(sound_card.heard) > 1)
        children = terminal.process.children()
        sound_card.server.send_signal(signal.SIGSTOP)
        terminal.send("\x11")
        assert terminal.wait_for_exit() == 0
        assert b"ALSA" not in terminal.output
        assert children
        assert not any(child.is_running() for child in children)


def test_cancelling_the_editor_is_no_fault_and_leaves_the_microphone_open(sound_card):
    editor = {"EDITOR": "sh -c 'echo editing; exec sleep 60'"}
    with Terminal(CALLBOARD, "demo", "--voice", env=editor) as terminal:
        terminal.wait_for("f6 microphone")
        terminal.send("\x1b[17~")
        terminal.wait_for("Mic on")
        groups = {os.getpgid(child.pid) for child in terminal.process.children()}
        terminal.send("\x07")
        terminal.wait_for("editing")
        terminal.send("\x03")
        terminal.wait_for(lambda text: "editing" not in text)
        terminal.send("back again")
        terminal.wait_for("> back again")
        assert groups and terminal.child.pid not in groups  # which is the one that Ctrl+C reaches
        assert "Mic on" in terminal.text
        assert "failed" not in terminal.text


def test_ask_says_a_file_to_the_demo_and_saves_its_speech(tmp_path):
    question, reply = tmp_path / "question.wav", tmp_path / "reply.wav"
    soundfile.write(question, tone(300, 0.3, 44_100), 44_100)
    done = run("ask", "demo:support", "--say", question, "--save-audio", reply)
    assert done.returncode == 0, done.stderr
    assert "recognise" in done.stdout
    assert sounding(soundfile.read(reply, dtype="int16")[0].tobytes()) > 1


async def test_ask_waits_for_the_part_that_follows_a_completion(switchboard, tmp_path):
    async def script(line):
        await line.more_chunks(1)
        await line.send(output(text="<warm>First."), audio(pcm[:999]), COMPLETED, output())
        await asyncio.sleep(2)
        await line.send(output(text="Second."), COMPLETED, audio(pcm[999:]))

    pcm, reply, switchboard.script = noise(0.2), tmp_path / "reply.wav", script
    arguments = ("ask", APP, "Hi", "--endpoint", switchboard.url, "--save-audio", reply)
    done = await asyncio.to_thread(run, *arguments)
    assert (done.returncode, done.stdout.split()) == (0, ["First.", "Second."])
    assert reply.read_bytes() == to_wav(pcm, AudioFormat())


async def test_ask_gives_up_on_a_file_that_is_never_answered(switchboard, home, tmp_path):
    (home / "config.toml").write_text(f"[profiles.shop]\ntarget='{APP}'\ntimeout=0.2", "utf-8")
    (path := tmp_path / "hush.wav").write_bytes(to_wav(bytes(200), AudioFormat()))
    done = await asyncio.to_thread(run, "ask", "shop", "--endpoint", switchboard.url, "--say", path)
    assert done.returncode == 1
    assert "did not answer" in done.stderr


def test_speech_is_saved_however_the_turns_end_but_never_over_a_file(tmp_path):
    reply = tmp_path / "reply.wav"
    command = ("ask", "demo:support", "Where is order 7?", "--save-audio", reply)
    assert run(*command).returncode == 3
    assert reply.read_bytes().startswith(b"RIFF")
    assert run(*command).returncode == 2
