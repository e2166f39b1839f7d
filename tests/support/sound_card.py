"""A private sound card that runs in real time, and is bit-exact at 24 kHz both ways.

PortAudio reaches it through ALSA's pulse plugin. Import the `sound_card` fixture to use it.
"""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest

RATE = 24_000
RAW = ("--raw", "--format=s16le", "--channels=1", f"--rate={RATE}")
PACKAGES = "libportaudio2 libasound2-plugins pulseaudio pulseaudio-utils"

# Without norewinds, a new stream can wait two seconds for a null sink.
_SINK = f"load-module module-null-sink format=s16le channels=1 rate={RATE} norewinds=1"
_SCRIPT = f"""
{_SINK} sink_name=speaker
{_SINK} sink_name=mouth
set-default-sink speaker
set-default-source mouth.monitor
load-module module-native-protocol-unix socket=SOCKET auth-anonymous=1 auth-cookie-enabled=0
"""


class SoundCard:
    """`environment` leads a process to the card, and `heard` is all that its speaker played."""

    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="card"))  # a socket's path must be short
        socket = self._folder / "socket"
        files = {
            "default.pa": _SCRIPT.replace("SOCKET", str(socket)),
            "client.conf": f"autospawn = no\nenable-shm = no\ncookie-file = {socket}.cookie\n",
            "asound.conf": "pcm.default { type pulse }\npcm.headset { type pulse }\n",
        }
        for name, text in files.items():
            (self._folder / name).write_text(text, encoding="utf-8")
        self.environment = {
            "PULSE_SERVER": f"unix:{socket}",
            "PULSE_CLIENTCONFIG": str(self._folder / "client.conf"),
            "ALSA_CONFIG_PATH": str(self._folder / "asound.conf"),
        }
        self.heard = bytearray()
        self.sounded_at = []  # when each block that was not silent arrived, by perf_counter
        self._processes = []

    def __enter__(self):
        options = "--daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm"
        self.server = self._start(
            "pulseaudio", "-n", "-F", self._folder / "default.pa", *options.split()
        )
        _wait(lambda: self._start("pactl", "info").wait() == 0)
        monitor = self._start(
            "parec", "-d", "speaker.monitor", *RAW, "--latency-msec=5", stdout=subprocess.PIPE
        )
        threading.Thread(target=self._listen, args=(monitor.stdout,), daemon=True).start()
        _wait(lambda: self.heard)
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()
        shutil.rmtree(self._folder)

    def speak(self, pcm):
        """Start speaking into the microphone. Returns the process that does."""
        path = self._folder / f"{len(self._processes)}.raw"
        path.write_bytes(pcm)
        return self._start("paplay", "-d", "mouth", *RAW, path)

    def streams(self):
        """How many streams are open on the card, beside its own listener."""
        listings = (
            self._start("pactl", "list", "short", kind, stdout=subprocess.PIPE).communicate()[0]
            for kind in ("sink-inputs", "source-outputs")
        )
        return sum(len(listing.splitlines()) for listing in listings) - 1

    def _start(self, *command, stdout=subprocess.DEVNULL):
        folders = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), str(self._folder))
        process = subprocess.Popen(
            command,
            env={"PATH": os.environ["PATH"], **folders, **self.environment},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
        )
        self._processes.append(process)
        return process

    def _listen(self, monitor):
        with monitor:
            while block := monitor.read1():
                self.heard += block
                if any(block):
                    self.sounded_at.append(time.perf_counter())


def _wait(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "the sound card did not start"
        time.sleep(0.02)


@pytest.fixture
def sound_card(home, monkeypatch):
    if not shutil.which("pulseaudio"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Needs {PACKAGES}")
    with SoundCard() as card:
        for name, value in card.environment.items():
            monkeypatch.setenv(name, value)
        yield card
