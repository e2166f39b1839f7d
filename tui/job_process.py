"""Runs jobs in one long-lived child process, within limits of time and memory.

A library that holds the GIL, hangs or fills the memory then costs one job, and not the app.
"""

import asyncio
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from models.errors import CallboardError

_PR_SET_PDEATHSIG = 1


class ChildLostError(CallboardError):
    """The child ended during a job. The next job starts another."""


class JobProcess:
    def __init__(self, module: str, name: str, time_limit: float, memory_limit: int) -> None:
        """Prepare to run `module`, which calls `serve`, at the first job. `name` is for errors."""
        self._module, self._name = module, name
        self._time_limit, self._memory_limit = time_limit, memory_limit
        # One thread runs each exchange to its end, so a cancelled caller leaves no reply unread.
        self._queue = ThreadPoolExecutor(1, module)
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = False

    def warm(self) -> None:
        """Start the child now with its job `warm`, so that the first real job does not wait."""
        if not self._child and not self._closed:
            self._queue.submit(self._exchange, "warm", ())

    async def run(self, job: str, *arguments: object) -> Any:
        """Return the result of one of the child's jobs. Raises CallboardError with the reason."""
        if self._closed:
            raise CallboardError("Callboard is closing.")
        return await asyncio.wrap_future(self._queue.submit(self._exchange, job, arguments))

    def kill(self) -> None:
        """End the job that is running, together with its child."""
        if child := self._child:
            child.kill()
            child.wait()  # so that the next job does not take it for alive

    def close(self) -> None:
        self._closed = True
        if child := self._child:
            child.kill()
        with suppress(RuntimeError):  # closed already
            self._queue.submit(self._end_child)
        self._queue.shutdown(wait=False)

    def _exchange(self, job: str, arguments: tuple[object, ...]) -> Any:
        child = self._living_child()
        assert child.stdin and child.stdout
        started = time.monotonic()
        try:
            # Writing to the pipe piece by piece lets other threads run, which `dumps` would not.
            pickle.dump((job, arguments), child.stdin)
            child.stdin.flush()
            problem, result = pickle.load(child.stdout)
        except RecursionError:
            self._end_child()
            raise CallboardError("it is nested too deeply.") from None
        except (OSError, EOFError, pickle.UnpicklingError):
            self._end_child()
            if time.monotonic() - started >= self._time_limit:
                raise ChildLostError(f"it took over {self._time_limit:g} seconds.") from None
            raise ChildLostError(f"{self._name} ran out of memory or was stopped.") from None
        if problem:
            raise CallboardError(problem)
        return result

    def _living_child(self) -> "subprocess.Popen[bytes]":
        if self._child and self._child.poll() is not None:
            self._end_child()
        if not self._child and not self._closed:
            self._child = self._start()
        if not self._child or self._closed:  # also if it was closed while the child started
            raise CallboardError("Callboard is closing.")
        return self._child

    def _start(self) -> "subprocess.Popen[bytes]":
        limits = str(self._time_limit), str(self._memory_limit)
        try:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", self._module, *limits],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "TZ": "UTC"},
                # Away from the terminal, on POSIX and on Windows, so Ctrl+C never reaches it.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise CallboardError(f"{self._name} did not start: {error.strerror}.") from error

    def _end_child(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(OSError), child:  # leaving closes its pipes and waits for it
                child.kill()


def serve(jobs: Mapping[str, Callable[..., object]]) -> None:
    """In the child, answer pickled jobs on the standard streams until they close. Then exit."""
    time_limit, memory_limit = float(sys.argv[1]), int(sys.argv[2])
    _set_limits(memory_limit)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # libraries log to standard output
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        job, arguments = pickle.load(sys.stdin.buffer)
        # This watchdog is a C thread, so it fires even while a library holds the GIL.
        faulthandler.dump_traceback_later(time_limit, exit=True)
        try:
            reply = "", jobs[job](*arguments)
        except MemoryError:
            break
        except CallboardError as error:
            reply = str(error), None
        except Exception as error:  # the input is hostile, and libraries raise what they like
            reply = f"{error} ({type(error).__name__})", None
        faulthandler.cancel_dump_traceback_later()
        replies.write(pickle.dumps(reply))
        replies.flush()
    os._exit(0)


def _set_limits(memory_limit: int) -> None:
    """On Linux, cap the memory and die with the parent. Elsewhere the library caps its own."""
    if sys.platform == "linux":
        import ctypes
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if hard == resource.RLIM_INFINITY or hard > memory_limit:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_limit, memory_limit))
