"""Keys on the real screen, a loopback call, and sounddevice on the virtual card."""

import wave
from contextlib import asynccontextmanager

import pytest

from models.entries import Speech
from models.records import Record
from models.sound import AudioFormat
from tests.support.screen import open_screen
from tests.support.server import APP
from tests.support.waiting import until
from tests.voice.signals import noise
from tests.voice.switchboard import COMPLETED, audio, output
from tui.core.replay import LONGEST_WAIT
from tui.core.sources import Source
from tui.voice.codecs import to_wav

LONG_REPLY = noise(1, seed=1) * 30


@pytest.fixture
def on_call(home, switchboard):
    @asynccontextmanager
    async def on_call(sound="", profile=""):
        (home / "config.toml").write_text(
            f"[sound]\n{sound}\n[profiles.shop]\ntarget = '{APP}'\nendpoint = '{switchboard.url}'\n"
            f"voice = true\ninput_rate = 24000\n{profile}",
            encoding="utf-8",
        )
        async with open_screen("shop", size=(80, 24)) as screen:
            await screen.sees("On call")
            yield screen, await switchboard.line()

    return on_call


def heard(transcript):
    return {"recognitionResult": {"transcript": transcript}}


def speeches(screen):
    entries = (entry for turn in screen.session.conversation.turns for entry in turn.entries)
    return [entry for entry in entries if isinstance(entry, Speech)]


async def speak_into(card, line, pcm):
    """Returns once all of it has had the time to reach the server."""
    mouth = card.speak(pcm)
    await until(lambda: mouth.poll() is not None)
    await line.more_chunks(4)


async def test_speech_is_whole_while_a_long_answer_streams_and_outlasts_the_session(
    sound_card, on_call
):
    pcm, trailing = noise(1.5), noise(0.3, seed=1)
    async with on_call() as (screen, line):
        await screen.say("Read it all")
        await line.send(audio(pcm))  # in one frame, or a slow commit would leave a gap
        await until(lambda: sound_card.sounded_at)
        await line.send(*(output(text=f"- **Point {n}** of `many`\n") for n in range(1500)))
        await line.send({"endSession": {}}, audio(trailing))
        await line.socket.close()
        await screen.sees("more below")
        await screen.press("ctrl+end")
        await screen.sees("Point 1499")
        await until(lambda: pcm in sound_card.heard and trailing in sound_card.heard)
        await screen.loses("On call")


async def test_only_silence_leaves_until_the_microphone_opens_and_then_every_sample(
    sound_card, on_call
):
    private, spoken = noise(0.2, seed=1), noise(0.6, seed=2)
    async with on_call(profile="variables = {tier = 'gold'}") as (screen, line):
        await speak_into(sound_card, line, private)
        assert not any(line.sound)
        assert sound_card.streams() == 0
        await screen.press("f6")
        await screen.sees("● Mic on")
        sound_card.speak(spoken)
        await until(lambda: spoken in line.sound)
        assert line.inputs == [{"variables": {"tier": "gold"}}]
        await screen.press("f6")
        await screen.loses("Mic")
        await speak_into(sound_card, line, private)
        assert line.sound.strip(b"\0") == spoken
        assert all(0.04 <= len(chunk) / 48_000 <= 0.12 for chunk in line.chunks)
        assert sound_card.streams() == 0


async def test_on_speakers_the_agent_does_not_hear_itself_and_the_key_cuts_it(sound_card, on_call):
    async with on_call() as (screen, line):
        await screen.press("f6")
        await line.speak(LONG_REPLY, 48_000)
        await screen.sees("held")
        await until(lambda: sound_card.sounded_at)
        await speak_into(sound_card, line, noise(0.2))
        assert not any(line.sound)
        await screen.press("f6", "f6")
        await screen.loses("Playing")
        await until(lambda: speeches(screen)[0].cut_at)


async def test_with_headphones_a_voice_interrupts_and_the_next_reply_plays(sound_card, on_call):
    spoken, answer = noise(0.2, seed=2), noise(0.2, seed=3)
    async with on_call("headphones = true") as (screen, line):
        await line.speak(LONG_REPLY, 48_000)
        await screen.press("f6")
        await screen.sees("● Mic on")
        sound_card.speak(spoken)
        await until(lambda: spoken in line.sound and sound_card.sounded_at)
        await line.send(heard("Wait"), heard("Wait, stop"), {"interruptionSignal": {}})
        await line.send(audio(answer), COMPLETED)
        await until(lambda: answer in sound_card.heard)
        await screen.sees("Wait, stop")
        cut, whole = speeches(screen)
        played = len(sound_card.heard.replace(b"\0", b"")) - len(answer)
        assert cut.cut_at == pytest.approx(played / 48_000, abs=0.5)
        assert (whole.cut_at, screen.text.count("Wait")) == (None, 1)


async def test_escape_discards_the_rest_of_a_reply_which_can_be_played_and_saved(
    sound_card, on_call, tmp_path
):
    rest, answer = noise(0.1, seed=2), noise(0.2, seed=3)
    async with on_call() as (screen, line):
        await screen.say("One")
        await line.speak(LONG_REPLY, 48_000)
        await screen.sees("Playing")
        await screen.press("f8")
        await screen.sees("Paused")
        await screen.press("escape")
        await line.send(audio(rest), COMPLETED)
        await screen.settled(1)
        await screen.say("Two")
        await line.send(audio(answer), COMPLETED)
        await until(lambda: answer in sound_card.heard)
        assert rest not in sound_card.heard

        await screen.settled(2)
        await screen.press("shift+tab", "end", "enter")
        await until(lambda: sound_card.heard.count(answer) == 2)
        await screen.press("s")
        await screen.sees("Save the reply as")
        await screen.say(str(path := tmp_path / "again.wav"))
        await until(path.exists)
        with wave.open(str(path)) as saved:
            assert (saved.getframerate(), saved.readframes(10**6)) == (24_000, answer)


async def test_mute_and_volume_change_what_is_heard(sound_card, on_call):
    async with on_call() as (screen, line):
        await screen.press("f7")
        await screen.sees("Muted")
        await line.speak((4000).to_bytes(2, "little") * 24_000 * 30, 48_000)
        await until(sound_card.streams)
        assert not sound_card.sounded_at
        await screen.say("/volume -50")
        await screen.sees("Vol 50%")
        await until(lambda: (1000).to_bytes(2, "little") * 100 in sound_card.heard)


async def test_a_dying_sound_server_closes_the_microphone_and_the_call_goes_on(sound_card, on_call):
    async with on_call() as (screen, line):
        await screen.press("f6")
        await screen.sees("● Mic on")
        sound_card.server.kill()
        await screen.sees("On call")
        await screen.sees("microphone failed")
        await line.more_chunks()


async def test_with_no_device_one_line_says_so_and_a_file_can_still_be_said(on_call, tmp_path):
    (path := tmp_path / "question.wav").write_bytes(to_wav(pcm := noise(0.2), AudioFormat()))
    async with on_call() as (screen, line):
        for turn in (1, 2):
            await screen.say("Hello")
            await line.send(audio(pcm), output(text=f"Reply {turn}"), COMPLETED)
            await screen.settled(turn)
            await until(lambda: not screen.view.sound.playing)
        assert [note.message[:10] for note in screen.app._notifications] == ["No speaker"]
        await screen.say(f"/say {path}")
        await until(lambda: pcm in line.sound)
        await screen.press("f5")
        await screen.loses("On call")
        assert screen.session.voice_call is None


@pytest.mark.parametrize(
    "cause", [[], [("sent", {"inputs": [{"text": "Wait"}]})]], ids=["key", "text"]
)
async def test_a_replay_cuts_a_reply_where_it_was_cut(sound_card, cause):
    seconds = LONGEST_WAIT + 1
    earlier = [("start", {"service": "ces"}), ("received", audio(noise(1) * 8))]
    records = [Record(0, *fields) for fields in earlier]
    records += [Record(seconds, *fields) for fields in (*cause, ("cut", seconds))]
    async with open_screen(opener=lambda opener: opener.play(Source("", records))) as screen:
        await screen.sees("Playing")
        await screen.loses("Playing")
    played = len(sound_card.heard.replace(b"\0", b"")) / 48_000
    assert played == pytest.approx(seconds, abs=0.6)


async def test_a_session_behind_is_silent_and_its_microphone_closed(sound_card, on_call):
    behind, in_front = noise(0.3, seed=1), noise(0.3, seed=2)
    async with on_call() as (screen, line):
        await screen.press("f6")
        await screen.sees("● Mic on")
        first = screen.session
        await screen.say("/open demo:analytics")
        await screen.sees("on call")
        await until(lambda: sound_card.streams() == 0)
        await line.send(audio(behind))
        await until(lambda: first.conversation.latest(Speech))
        await screen.press("alt+n")
        await screen.sees("On call")
        await line.send(audio(in_front))
        await until(lambda: in_front in sound_card.heard)
        assert "Mic on" not in screen.text
    assert behind[:400] not in sound_card.heard
