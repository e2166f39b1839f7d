"""How a command ends when a signal or a fault of its own stops it."""

import io
import logging
import os
import select
import signal
import sys
import threading
import time
import traceback
from types import FrameType, TracebackType
from typing import Any

_SIGHUP_SECONDS = 2  # for SIGHUP to end the app first
_REPEAT_SECONDS = 0.5  # a signal that comes again so soon is the same request


class Signals:
    """Makes SIGTERM and SIGHUP act as Ctrl+C does, so that children stop and the log is closed."""

    def __init__(self) -> None:
        self._received = 0
        self._received_at = 0.0

    @property
    def exit_code(self) -> int:
        return 128 + (self._received or signal.SIGINT)

    def listen(self) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a script's `&` ignores it
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup is obeyed
                signal.signal(number, self._interrupt)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        # A closed terminal sends SIGHUP twice, and `timeout` sends SIGTERM twice. A second
        # interrupt can land inside the event loop, which then waits for a task that it has lost.
        is_repeat = time.monotonic() - self._received_at < _REPEAT_SECONDS
        if self._received and (is_repeat or number != signal.SIGTERM):
            return
        self._received_at, self._received = time.monotonic(), number
        handler = signal.getsignal(signal.SIGINT)  # asyncio has its own while it runs
        if callable(handler):
            handler(signal.SIGINT, frame)


class _ErrorIgnoringFile(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def prepare_for_a_closed_terminal() -> None:
    """Ignore failed writes to the terminal, and exit once it has closed.

    Textual's writer thread dies on a failed write, and the app would then wait for it for ever.
    """
    if sys.platform != "win32":
        terminal = io.BufferedWriter(_ErrorIgnoringFile(sys.stderr.fileno(), "w", closefd=False))
        text = io.TextIOWrapper(terminal, "utf-8", "backslashreplace", line_buffering=True)
        sys.__stderr__ = sys.stderr = text  # type: ignore[misc]
        threading.Thread(target=_exit_when_the_terminal_closes, daemon=True).start()


def _exit_when_the_terminal_closes() -> None:
    """Wait for the terminal to close, and then end this process.

    SIGHUP does not pass through every wrapper, and Textual would spin on the closed input.
    """
    watch = select.poll()
    watch.register(0, select.POLLHUP)
    if any(events & select.POLLHUP for _, events in watch.poll()):
        time.sleep(_SIGHUP_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)


def crash_report(error: BaseException) -> str:
    """Return the traceback without the exception's message, which may quote a secret."""
    places = "".join(traceback.format_tb(error.__traceback__))
    return (
        f"{places}Callboard stopped on a fault of its own ({type(error).__name__}). "
        "`callboard resume` reopens a stored session."
    )


def keep_values_out_of_crashes() -> None:
    sys.excepthook = _report_uncaught
    logging.getLogger("asyncio").addFilter(_without_values)  # it reports a task that failed alone


def _without_values(record: logging.LogRecord) -> bool:
    if record.exc_info and (error := record.exc_info[1]):
        record.msg, record.args, record.exc_info = crash_report(error), (), None
    return True


def _report_uncaught(_: object, error: BaseException, __: TracebackType | None) -> None:
    if isinstance(error, OSError) and error.strerror:  # such as a full disk behind stdout
        print(f"Callboard stopped: {error.strerror}.", file=sys.stderr)
    elif not isinstance(error, KeyboardInterrupt):
        print(crash_report(error), file=sys.stderr)
