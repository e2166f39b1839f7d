"""Times what a program paints. Nothing is emulated while the clock runs: that takes a core."""

import os
import queue
import random
import re
from itertools import chain
from time import perf_counter
from unittest.mock import patch

from benchmarks.figures import AtLeast
from benchmarks.usage import cpu_seconds
from tests.support.terminal import Terminal

SIZE = 120, 40
CAP_SECONDS = 90
KEY_SECONDS = 0.04  # between probing keys, on average
QUIET_SECONDS = 0.06
F2, F4, F9, F12 = "\x1bOQ", "\x1bOS", "\x1b[20~", "\x1b[24~"
CLICK_PROMPT = f"\x1b[<0;110;{SIZE[1] - 1}M\x1b[<0;110;{SIZE[1] - 1}m"
EMPTY_PROMPT = CLICK_PROMPT, "\x05\x15"
RIGHT = "\x1b[C"
ESCAPE = "\x1b[27u"  # after the bare character, a program waits 100 ms for the rest of a sequence

_STYLES = re.compile(rb"\x1b\[[0-9;]*m")
_OVERLAP = 256  # bytes; a word may be split between two reads


class Screen(Terminal):
    def __init__(self, *command, cwd, env):
        with patch.dict(os.environ, env, clear=True):
            super().__init__(*command, size=SIZE, cwd=cwd)
        self._paints = []  # (when, bytes)
        self._emulated = 0
        # No input has these narrow letters, so each one's first paint is its key's echo.
        self._letters = map(chr, chain(range(0x1401, 0x166D), range(0x13000, 0x1342F)))
        self._rhythm = random.Random(0)

    def shown(self, word, since, cap=CAP_SECONDS):
        """Seconds from `since` until the word is painted."""
        return self._watch(word, since, cap, lambda: None)

    def press(self, keys, word):
        """Seconds from the keys until the word is painted."""
        return self.shown(word, self.send(keys))

    def ask(self, question, word):
        """Seconds from Enter until the word is painted."""
        self.prepare(question)
        return self.press("\r", word)

    def prepare(self, *keys):
        for key in keys:
            self.send(key)
            self.settle()

    def first_echo(self):
        """Seconds from the launch until a key echoes. Keys are lost until there is a prompt."""
        self.shown("\x1b[?1049h", self.started)
        letter = next(self._letters)
        return self._watch(letter, self.started, CAP_SECONDS, lambda: self.send(letter))

    def type_until(self, word, since, cap=CAP_SECONDS, lead=""):
        """As `shown`, with the delay of each key that is typed meanwhile, after `lead`.

        Like a person, it does not wait for an echo before the next key.
        """
        typed, due = [], 0

        def type_when_due():
            nonlocal due
            if perf_counter() >= due:
                letter = next(self._letters)
                typed.append((self.send(letter if typed else lead + letter), letter.encode()))
                due = perf_counter() + KEY_SECONDS * self._rhythm.uniform(0.5, 1.5)

        type_when_due()
        seconds = self._watch(word, since, cap, type_when_due)
        self.settle(cap=5)
        delays, echoed = [], None
        for sent, letter in reversed(typed):  # a key that scrolled away shows by a later one
            paints = (at for at, data in self._paints if at > sent and letter in data)
            echoed = min(filter(None, (echoed, next(paints, None))), default=None)
            delays.append(max((echoed or since + seconds) - sent, 0))
        return seconds, delays

    def resized(self, columns, rows):
        """Seconds from a resize until the screen first shows what it ends with."""
        self.settle()
        self._emulate()
        since = self.resize(columns, rows)
        self.shown("\x1b", since)
        self.settle()
        looks = self._emulate()
        return next(at for at, text in looks if text == looks[-1][1]) - since

    def settle(self, cap=CAP_SECONDS):
        """Wait until the program neither paints nor computes."""
        deadline, before = perf_counter() + cap, None
        while perf_counter() < deadline:
            while self._collect(QUIET_SECONDS) and perf_counter() < deadline:
                pass
            used = cpu_seconds(self.process)
            if used == before and self.process.status() != "running":
                return
            before = used

    def picture(self):
        self._emulate()
        return self.text

    def _watch(self, word, since, cap, meanwhile):
        position, tail = len(self._paints), b""
        while position and self._paints[position - 1][0] > since:
            position -= 1
        while perf_counter() < since + cap:
            for at, data in self._paints[position:]:
                tail = tail[-_OVERLAP:] + data
                if at > since and word.encode() in _STYLES.sub(b"", tail):
                    return at - since
            position = len(self._paints)
            if self.child.poll() is not None:
                self._collect(0.2)
                raise RuntimeError(f"The program ended before {word!r}:\n{self.picture()}")
            meanwhile()
            self._collect(0.01)
        return AtLeast(cap)

    def _collect(self, timeout):
        try:
            self._paints.append(self._arrivals.get(timeout=timeout))
        except queue.Empty:
            return False
        while not self._arrivals.empty():
            self._paints.append(self._arrivals.get())
        return True

    def _emulate(self):
        """The screen's text after each paint that has not been emulated yet."""
        looks = []
        for at, data in self._paints[self._emulated :]:
            self._parser.feed(data)
            looks.append((at, self.text))
        self._emulated = len(self._paints)
        return looks
