import asyncio
import signal

import psutil
import pytest

from models.pcm import encode
from models.sound import AudioFormat
from tests.support.waiting import until
from tests.voice.signals import noise, pitch, sounding, tone
from tui.voice.devices import process
from tui.voice.devices.messages import Found
from tui.voice.devices.microphone import Microphone
from tui.voice.devices.probing import probe
from tui.voice.devices.speaker import Speaker

PCM = AudioFormat()
REFUSE_8_KHZ = """
import sounddevice

def fussy(stream):
    def open_stream(rate, **options):
        if rate == 8000:
            raise sounddevice.PortAudioError("Invalid sample rate")
        return stream(rate, **options)
    return open_stream

sounddevice.RawInputStream = fussy(sounddevice.RawInputStream)
sounddevice.RawOutputStream = fussy(sounddevice.RawOutputStream)
"""


@pytest.fixture
async def speaker():
    problems = []
    speaker = Speaker("", lambda: None, problems.append)
    speaker.problems = problems
    yield speaker
    await speaker.aclose()


async def test_split_samples_are_heard_exactly_and_then_the_device_is_released(sound_card, speaker):
    pcm = noise(0.6)
    for start in range(0, len(pcm), 4801):
        speaker.play(pcm[start : start + 4801], PCM)
    await until(lambda: pcm in sound_card.heard and not speaker.playing)
    await until(lambda: sound_card.streams() == 0)


async def test_a_sound_shorter_than_the_devices_block_is_heard(sound_card, speaker):
    speaker.play(pcm := noise(0.005), PCM)
    await until(lambda: pcm in sound_card.heard)


async def test_a_change_of_format_keeps_pitch_and_length(sound_card, speaker):
    speaker.play(first := noise(0.4), PCM)
    speaker.play(encode(tone(500, 0.5, 8000).tobytes(), "MULAW"), AudioFormat("MULAW", 8000))
    await until(lambda: sounding(sound_card.heard) > 0.89 and not speaker.playing)
    assert pitch(bytes(sound_card.heard).partition(first)[2][:24_000], 24_000) == 500


async def test_a_device_that_refuses_the_rate_is_resampled_both_ways(
    sound_card, speaker, tmp_path, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text(REFUSE_8_KHZ, "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    format, captured = AudioFormat(rate=8000), bytearray()
    microphone = Microphone("", lambda samples, _: captured.extend(samples), pytest.fail)
    microphone.open(format)
    await until(lambda: captured)
    sound_card.speak(tone(700, 0.5, 24_000).tobytes())
    speaker.play(tone(500, 0.5, 8000).tobytes(), format)
    await until(lambda: min(sounding(captured, 8000), sounding(sound_card.heard)) > 0.49)
    await microphone.aclose()
    assert pitch(bytes(captured), 8000) == pytest.approx(700, abs=3)
    assert pitch(bytes(sound_card.heard), 24_000) == pytest.approx(500, abs=3)


async def test_a_pause_releases_the_device_and_goes_on_from_its_place(sound_card, speaker):
    speaker.play(pcm := noise(1.5), PCM)
    await until(lambda: speaker.heard > 0.1)
    speaker.pause(True)
    await until(lambda: sound_card.streams() == 0)
    assert speaker.playing
    assert pcm[-4800:] not in sound_card.heard
    speaker.pause(False)
    await until(lambda: pcm[-4800:] in sound_card.heard)
    assert len(sound_card.heard.replace(b"\0", b"")) == pytest.approx(len(pcm), abs=4800)


async def test_a_dying_sound_server_is_one_problem_and_alsa_prints_nothing(
    sound_card, speaker, capfd
):
    speaker.play(noise(1) * 60, PCM)
    await until(lambda: sound_card.sounded_at)
    sound_card.server.kill()
    await until(lambda: not speaker.playing)
    assert len(speaker.problems) == 1
    assert capfd.readouterr() == ("", "")


async def test_a_frozen_sound_server_is_given_up_and_leaves_no_process(
    sound_card, speaker, monkeypatch
):
    before = set(psutil.Process().children())
    speaker.play(noise(1) * 60, PCM)
    await until(lambda: sound_card.sounded_at)
    monkeypatch.setattr(process, "STALL_SECONDS", 0.3)
    sound_card.server.send_signal(signal.SIGSTOP)
    await until(lambda: speaker.problems)
    assert "No speaker answers" in speaker.problems[0]
    await until(lambda: set(psutil.Process().children()) <= before)


async def test_devices_are_chosen_by_part_of_their_name(sound_card):
    found, missing = await asyncio.gather(probe("microphone", "HEAD"), probe("speaker", "tuba"))
    assert found == Found("headset")
    assert "output_device" in missing.text
    assert "headset" in missing.text


async def test_a_missing_portaudio_is_named(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text(
        "raise OSError('PortAudio library not found')", "utf-8"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "libportaudio2" in (await probe("speaker", "")).text
