"""The renderer's child process: answers pickled jobs on its standard streams until they close."""

import ctypes
import faulthandler
import os
import pickle
import signal
import sys
from collections.abc import Callable

from models.errors import CallboardError
from tui.render.charts import bitmaps, compiler, figure

_PR_SET_PDEATHSIG = 1
_SMALL_CHART = {"data": {"values": [{"n": 1}]}, "mark": "bar", "encoding": {"x": {"field": "n"}}}

JOBS: dict[str, Callable[..., object]] = {
    "warm": lambda: figure.draw(_SMALL_CHART, 40, None, None),
    "draw": figure.draw,
    "svg": compiler.to_svg,
    "png": compiler.to_png,
    "half_blocks": bitmaps.half_blocks,
    "bitmap": bitmaps.to_png,
}


def serve(time_limit: float, memory_limit: int) -> None:
    _confine(memory_limit)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Vega logs to standard output
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        job, arguments = pickle.load(sys.stdin.buffer)
        # This watchdog is a C thread, so it fires even while vl-convert holds the GIL.
        faulthandler.dump_traceback_later(time_limit, exit=True)
        try:
            reply = "", JOBS[job](*arguments)
        except MemoryError:
            return
        except CallboardError as error:
            reply = str(error), None
        except Exception as error:  # the input is hostile, and libraries raise what they like
            reply = f"{error} ({type(error).__name__})", None
        faulthandler.cancel_dump_traceback_later()
        replies.write(pickle.dumps(reply))
        replies.flush()


def _confine(memory_limit: int) -> None:
    """On Linux, cap the memory and die with the parent. Elsewhere V8 caps its own heap."""
    if sys.platform == "linux":
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if hard == resource.RLIM_INFINITY or hard > memory_limit:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_limit, memory_limit))


if __name__ == "__main__":
    serve(float(sys.argv[1]), int(sys.argv[2]))
    os._exit(0)
