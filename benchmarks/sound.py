"""How soon sound starts and stops, and what an hour of it costs in memory.

It needs PulseAudio for the virtual sound card.
"""

import asyncio
import os
import statistics
import time
from contextlib import asynccontextmanager
from unittest.mock import patch

from benchmarks.screen import Screen
from benchmarks.usage import resident_megabytes
from tests.support.server import APP
from tests.support.sound_card import SoundCard
from tests.support.waiting import until
from tests.voice.signals import noise
from tests.voice.switchboard import COMPLETED, Switchboard, open_session, output
from tui.config import Sound
from tui.voice.player import Player

ROUNDS = 9
FRAME_BYTES = 4800  # 100 ms
INTERRUPTION = {"interruptionSignal": {"bargeIn": True}}


def delays():
    """Median seconds from a frame leaving the server to the speaker's change."""
    starts, stops = asyncio.run(_time_rounds())
    return statistics.median(starts), statistics.median(stops)


def memory(lab):
    """Resident megabytes of the screen and its children, after 10 and 60 minutes of replies."""
    sizes = asyncio.run(_weigh_minutes(lab, 60))
    return statistics.median(sizes[5:15]), statistics.median(sizes[50:])


@asynccontextmanager
async def _call():
    with SoundCard() as card, patch.dict(os.environ, card.environment):
        async with Switchboard() as switchboard:
            session = open_session(switchboard.url)
            player = Player(
                session.log, Sound(), False, session.mark_playback_cut, lambda: None, print
            )
            session.log.listeners.append(player.follow)
            call = session.start_call()
            try:
                yield card, await switchboard.line()
            finally:
                call.hang_up()
                await asyncio.gather(call.ended(), player.aclose())


async def _time_rounds():
    pcm, starts, stops = noise(2), [], []
    async with _call() as (card, line):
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


async def _weigh_minutes(lab, minutes):
    pcm, sizes, surroundings = noise(1) * 60, [], lab.surroundings
    async with Switchboard() as switchboard:
        command = lab.program, "chat", APP, "--voice", "--endpoint", switchboard.url
        with SoundCard() as card:
            surroundings["env"] |= card.environment
            with Screen(*command, **surroundings) as screen:
                line = await switchboard.line()
                for minute in range(minutes):
                    since, word = time.perf_counter(), f"MINUTE{minute:02}"
                    await line.send({"recognitionResult": {"transcript": "Go on"}})
                    await line.speak(pcm, FRAME_BYTES)
                    await line.send(output(text=word), COMPLETED)
                    await asyncio.to_thread(screen.shown, word, since)
                    sizes.append(resident_megabytes(screen.process))
    return sizes
