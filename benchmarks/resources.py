"""Sound, and what Callboard uses while nothing happens."""

import time
from contextlib import ExitStack

from benchmarks import sound as sounds
from benchmarks.figures import Figure, Row
from benchmarks.lab import warmed
from benchmarks.usage import cpu_seconds

IDLE_SECONDS = 10
DELAYS = "Sound starts after its frame", "Sound stops after an interruption"
MEMORY = "Memory after an hour of sound"
IDLE = f"Idle for {IDLE_SECONDS} s after a turn"
SHARE = "% of a core"


def sound(lab):
    for work, delay in zip(DELAYS, sound_delays(lab), strict=True):
        yield Row(work, delay, required="50 ms", aim="20 ms")
    lab.new_home()
    early, late = map(Figure, sounds.memory(lab))
    yield Row(MEMORY, late, "after 10 minutes", early, "≤ 1.1x", unit="MB")


def sound_delays(lab):
    return [Figure(seconds, sounds.ROUNDS) for seconds in lab.own_code("sound_delays")]


def idle(lab):
    yield Row(IDLE, *idle_shares(lab), required="1%", aim="0%", unit=SHARE)


def idle_shares(*labs):
    """Return each build's share of a core. They idle side by side, since only CPU time counts."""
    with ExitStack() as stack:
        processes = []
        for lab in labs:
            lab.new_home()
            processes.append(warmed(stack.enter_context(lab.chat())).process)
        time.sleep(1)  # the draft is saved a moment after the last key
        before = {process: cpu_seconds(process) for process in processes}
        time.sleep(IDLE_SECONDS)
        used = (cpu_seconds(process) - earlier for process, earlier in before.items())
        return [Figure(100 * seconds / IDLE_SECONDS) for seconds in used]
