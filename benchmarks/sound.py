"""How soon sound starts and stops, and what an hour of it costs in memory.

Run `python -m benchmarks.sound`. It needs PulseAudio for the virtual sound card.
"""

import asyncio
import os
import statistics
import time
from contextlib import asynccontextmanager
from unittest.mock import patch

import psutil

from models.entries import Speech
from tests.support.sound_card import SoundCard
from tests.support.waiting import until
from tests.voice.signals import noise
from tests.voice.switchboard import COMPLETED, Switchboard, open_session
from tui.cli.voice import dialer
from tui.config import Sound
from tui.session.call import Call
from tui.ui.player import Player

ROUNDS = 9
FRAME_BYTES = 4800  # 100 ms
INTERRUPTION = {"interruptionSignal": {"bargeIn": True}}


def delays():
    """Median milliseconds from a frame leaving the server to the speaker's change."""
    starts, stops = asyncio.run(_time_rounds())
    return {
        "sound starts (ms)": 1000 * statistics.median(starts),
        "sound stops (ms)": 1000 * statistics.median(stops),
    }


def memory():
    """Resident megabytes of the client and its speaker process, as an hour of replies arrives."""
    sizes = asyncio.run(_weigh_minutes(60))
    early, late = statistics.median(sizes[5:15]), statistics.median(sizes[50:])
    return {"after 10 minutes of sound (MB)": early, "after 60 minutes of sound (MB)": late}


@asynccontextmanager
async def _call():
    with SoundCard() as card, patch.dict(os.environ, card.environment):
        async with Switchboard() as switchboard:
            session = open_session(switchboard.url)
            player = Player(session, Sound(), lambda: None, print)
            session.log.listeners.append(player.follow)
            call = Call(session, dialer(session))
            try:
                yield card, await switchboard.line(), session
            finally:
                call.hang_up()
                await asyncio.gather(call.ended(), player.aclose())


async def _time_rounds():
    pcm, starts, stops = noise(2), [], []
    async with _call() as (card, line, _):
        for _ in range(1 + ROUNDS):
            card.sounded_at.clear()
            sent = time.perf_counter()
            await line.speak(pcm, FRAME_BYTES)
            starts.append((await until(lambda: card.sounded_at))[0] - sent)
            await asyncio.sleep(0.3)
            sent = time.perf_counter()
            await line.send(INTERRUPTION)
            await asyncio.sleep(1.3)  # the device is closed again before the next round
            stops.append(max(0, card.sounded_at[-1] - sent))
    return starts[1:], stops[1:]  # the first round starts the speaker's process


async def _weigh_minutes(minutes):
    pcm, sizes = noise(1) * 60, []
    async with _call() as (_, line, session):
        for minute in range(1, minutes + 1):
            await line.send({"recognitionResult": {"transcript": "Go on"}})
            await line.speak(pcm, FRAME_BYTES)
            await line.send(COMPLETED)
            await until(lambda number=minute: _has_spoken(session.conversation, number))
            sizes.append(_resident_megabytes())
    return sizes


def _has_spoken(conversation, number):
    turn = conversation.turn
    return (turn.number, turn.state) == (number, "done") and conversation.latest(Speech)


def _resident_megabytes():
    client = psutil.Process()
    speakers = [child for child in client.children() if "tui.audio.child" in child.cmdline()]
    return sum(process.memory_info().rss for process in (client, *speakers)) / 2**20


if __name__ == "__main__":
    for name, figure in (delays() | memory()).items():
        print(f"{name:34}{figure:7.1f}")
