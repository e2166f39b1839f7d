"""Turns the pieces of an agent's text into events, over HTTP and in a voice call.

A voice call does not say whether its pieces are deltas or whole sentences, so a space goes between
two of them only where they would otherwise run together.
"""

import re
from bisect import bisect_left

from models import events as ev
from tui.services.ces.text_markup import TextMarkup

_SENTENCE_END = re.compile(r"[.!?…:؟।][\"'”’)*]*\Z")
_INITIAL = re.compile(r"(?:\A|[\s.])[A-Z]\.\Z")
_FIGURE = re.compile(r"\d[.:]\Z")
_TAIL = 40  # characters of context that the joining rules look back on


class ReplyText:
    """The text of one reply, without its speech tags, and with its state and widgets set apart."""

    def __init__(self, spoken: bool, deltas: bool) -> None:
        self._spoken, self._deltas = spoken, spoken or deltas
        self._markup = TextMarkup()
        self._tail = ""
        self._after_markup = self._after_block = False
        self._received = self._shown = 0  # in UTF-8 bytes
        # For each text between widgets: offsets as received and as shown, where their gap changes.
        self._shifts: list[list[tuple[int, int]]] = [[(0, 0)]]
        self.is_closed = not self._deltas  # without deltas, each piece is a whole reply

    def add(self, text: str) -> list[ev.Event]:
        if self._spoken or self._after_markup or not self._markup.is_words(text):
            return self._events(text)
        size = len(text) if text.isascii() else _size(text)  # nearly every delta comes this way
        self._received += size
        self._shown += size
        self._tail = text
        return [ev.Text(text, self._deltas)]

    def close(self) -> list[ev.Event]:
        """End the reply, and return any text that was held back as the start of markup."""
        self.is_closed = True
        return self._events("")

    def anchor(self, received: int, sources: tuple[int, ...]) -> ev.Anchor:
        """Return the anchor in the shown text for an offset in the text as received."""
        text = max(bisect_left(self._shifts, received, key=lambda shifts: shifts[0][0]) - 1, 0)
        shifts = self._shifts[text]
        index = max(bisect_left(shifts, (received, 0)) - 1, 0)
        shown = shifts[index][1] + received - shifts[index][0]
        if index + 1 < len(shifts):
            shown = min(shown, shifts[index + 1][1])
        return ev.Anchor(shown, sources, len(self._shifts) - 1 - text)

    def _events(self, text: str) -> list[ev.Event]:
        events: list[ev.Event] = []
        words = ""
        for source, blocks in self._markup.split(text, last=self.is_closed):
            if blocks is None:
                words += self._join(source)
                continue
            self._received += _size(source)
            self._after_markup = True
            if blocks:
                events += [ev.Text(words, self._deltas), *blocks] if words else blocks
                words, self._tail, self._after_block = "", "", True
        return [*events, ev.Text(words, self._deltas)] if words else events

    def _join(self, piece: str) -> str:
        """Return the words with the spaces that they need after what came before."""
        kept, space = piece, ""
        if not self._tail and (self._spoken or self._after_markup):
            kept = piece.lstrip()
        elif self._after_markup and self._tail[-1].isspace():
            kept = piece.lstrip(" ")
        elif piece and (self._spoken or self._after_markup) and self._runs_together(piece):
            space = " "
        size = _size(kept)
        if kept != piece:
            self._received += _size(piece) - size
        if kept:
            if self._after_block:  # the chat starts another text after a widget
                self._shifts, self._shown = [*self._shifts, []] if self._shown else [[]], 0
            self._shown += len(space)
            if self._after_markup or space or kept != piece:
                self._shifts[-1].append((self._received, self._shown))
            self._received, self._shown = self._received + size, self._shown + size
            self._tail = (self._tail + space + kept)[-_TAIL:]
            self._after_markup = self._after_block = False
        return space + kept

    def _runs_together(self, piece: str) -> bool:
        tail, first = self._tail, piece[0]
        if not (first.isalnum() or first in "¿¡"):
            return False
        if self._after_markup and tail[-1].isascii() and (tail[-1].isalnum() or tail[-1] in ",.;"):
            return True
        if not _SENTENCE_END.search(tail):
            return tail[-1].islower() and first.isupper() and " " in tail and " " in piece.strip()
        if first.isdigit():
            return not _FIGURE.search(tail)
        return not (first.islower() or _INITIAL.search(tail))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
