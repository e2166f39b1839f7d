"""Sound, and what Callboard uses while nothing happens."""

import time

from benchmarks import sound as sounds
from benchmarks.figures import Figure, Row
from benchmarks.lab import warmed
from benchmarks.usage import cpu_seconds

IDLE_SECONDS = 10


def sound(lab):
    works = "Sound starts after its frame", "Sound stops after an interruption"
    for work, seconds in zip(works, sounds.delays(), strict=True):
        delay = Figure(seconds, sounds.ROUNDS)
        yield Row(work, delay, required="50 ms", aim="20 ms")
    lab.new_home()
    early, late = map(Figure, sounds.memory(lab))
    yield Row("Memory after an hour of sound", late, "after 10 minutes", early, "≤ 1.1x", unit="MB")


def idle(lab):
    lab.new_home()
    with lab.chat() as screen:
        warmed(screen)
        time.sleep(1)  # the draft is saved a moment after the last key
        before = cpu_seconds(screen.process)
        time.sleep(IDLE_SECONDS)
        share = 100 * (cpu_seconds(screen.process) - before) / IDLE_SECONDS
    work = f"Idle for {IDLE_SECONDS} s after a turn"
    yield Row(work, Figure(share), required="1%", aim="0%", unit="% of a core")
