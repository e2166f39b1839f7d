"""Drives a program through a real pty, and stamps its output as it arrives."""

import fcntl
import os
import queue
import re
import select
import signal
import struct
import subprocess
import termios
import threading
from contextlib import suppress
from time import perf_counter

import psutil
import pyte

# pyte would print these as text: device strings and the keyboard protocol's switches.
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b[_P].*?\x1b\\|\x1b\[[<>=][0-9;]*[um]", re.DOTALL)


class Terminal:
    def __init__(self, *command, size=(120, 40), cwd=None, env=None):
        self._screen = pyte.Screen(*size)
        self._parser = pyte.ByteStream(self._screen)
        self._lines = {}
        self._arrivals = queue.SimpleQueue()
        self._master, slave = os.openpty()
        self.resize(*size)
        mode = termios.tcgetattr(slave)
        mode[3] &= ~termios.ECHO  # so that any echo is the program's
        termios.tcsetattr(slave, termios.TCSANOW, mode)
        self.first_mode = self.mode
        self.output = bytearray()
        settings = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        self.started = self.painted = perf_counter()
        self.child = subprocess.Popen(
            [*map(str, command)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=cwd,
            env=inherited | settings | (env or {}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self.process = psutil.Process(self.child.pid)
        self._hung_up = threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def mode(self):
        return termios.tcgetattr(self._master)

    @property
    def text(self):
        screen = self._screen
        for y in screen.dirty:
            self._lines[y] = "".join(screen.buffer[y][x].data for x in range(screen.columns))
        screen.dirty.clear()
        return "\n".join(self._lines.get(y, "") for y in range(screen.lines))

    def colours(self):
        """Those on the screen that are not a grey."""
        cells = (cell for row in self._screen.buffer.values() for cell in row.values())
        used = {colour for cell in cells for colour in (cell.fg, cell.bg)}
        return {c for c in used - {"default", "black", "white"} if c != c[:2] * 3}

    def send(self, keys):
        sent = perf_counter()
        os.write(self._master, keys.encode())
        return sent

    def resize(self, columns, rows):
        self._screen.resize(rows, columns)
        size = struct.pack("HHHH", rows, columns, columns * 10, rows * 20)
        sent = perf_counter()
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, size)
        return sent

    def pump(self, timeout):
        """Emulate one piece of output. False if none came in time."""
        try:
            self.painted, data = self._arrivals.get(timeout=max(timeout, 0))
        except queue.Empty:
            return False
        self.output += data
        self._parser.feed(_UNKNOWN_TO_PYTE.sub(b"", data))
        return True

    def wait_for(self, wanted, timeout=30):
        """Wait for text, or for a test of the screen. Returns when its output arrived."""
        shows = wanted if callable(wanted) else lambda text: wanted in text
        deadline = perf_counter() + timeout
        while not shows(self.text):
            alive = self._reader.is_alive() or not self._arrivals.empty()
            if not alive or perf_counter() > deadline:
                raise TimeoutError(f"no {wanted!r} on the screen:\n{self.text}")
            self.pump(0.05)
        return self.painted

    def wait_for_exit(self, timeout=20):
        code = self.child.wait(timeout)
        self._reader.join(2)
        while self.pump(0):
            pass
        return code

    def hang_up(self):
        """As when the terminal's window is closed."""
        if not self._hung_up.is_set():
            self._hung_up.set()
            self._reader.join()
            os.close(self._master)

    def _read(self):
        with suppress(OSError):  # the program has gone
            while not self._hung_up.is_set():
                if select.select([self._master], [], [], 0.05)[0]:
                    data = os.read(self._master, 1 << 16)
                    self._arrivals.put((perf_counter(), data))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)
        self.child.wait()
        self.hang_up()
