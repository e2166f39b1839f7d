"""Draws a turn's spans on one time line, with the client's own timings."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from models.entries import Turn
from models.events import Span
from models.scalars import finite_number
from tui.render.cells import exact
from tui.render.json_tree import json_lines
from tui.render.lines import (
    BOLD,
    MUTED,
    PLAIN,
    Line,
    TextStyle,
    crop,
    indent,
    line_width,
    one_line,
)
from tui.render.wrap import wrap

_TOKENS = {"input token count": "in", "output token count": "out", "thought token count": "thought"}
_NAMING_ATTRIBUTES = ("name", "stage", "model", "voice")
_COLOURS = {"LLM": "primary", "Tool": "accent", "Guardrail": "warning", "TTS": "success"}
_WIDEST = 120
_WIDEST_TEXT = 56
_LONGEST_NAME = 200
_MOST_TOKENS = 10**12


class Bar(NamedTuple):
    span: Span
    offset: float  # seconds along the time line
    seconds: float | None

    def child(self, span: Span) -> "Bar":
        start = self.span.start
        delay = 0 if start is None or span.start is None else max(span.start - start, 0)
        return Bar(span, self.offset + delay, span.duration)

    def walk(self) -> Iterator[tuple[int, "Bar"]]:
        """Yield this bar and all beneath it, in order, each with its depth."""
        stack: list[Iterator[Bar]] = [iter([self])]
        while stack:
            if bar := next(stack[-1], None):
                yield len(stack) - 1, bar
                if bar.span.children:
                    stack.append(map(bar.child, bar.span.children))
            else:
                stack.pop()


class Waterfall:
    """A turn's bars. Root spans are placed end to end, leaving out waits for a tool's answer."""

    def __init__(self, turn: Turn) -> None:
        spans = [trace.span for trace in turn.traces if trace.span]
        self.roots: list[Bar] = []
        self.guardrails: list[Span] = []
        self.tokens: Counter[str] = Counter()
        self.seconds = 0.0
        for span, following in zip_longest(spans, spans[1:]):
            self.roots.append(root := Bar(span, self.seconds, _seconds(span, following)))
            for _, bar in root.walk():
                self.seconds = max(self.seconds, bar.offset + (bar.seconds or 0))
                for kind, count in _tokens(bar.span):
                    self.tokens[kind] += count
                if bar.span.name == "Guardrail":
                    self.guardrails.append(bar.span)

    def line(self, bar: Bar, margin: int, width: int) -> Line:
        """Draw a bar's name, time and extent. Times and bars line up whatever the margin is."""
        width = min(width, _WIDEST)
        track = max(width * 3 // 10, width - _WIDEST_TEXT)
        time = f" {'' if bar.seconds is None else _duration(bar.seconds):>7} "
        room = max(width - margin - track - len(time), 1)
        name = crop(span_name(bar.span), room)
        padding = " " * (room - line_width(name))
        style = TextStyle(_COLOURS.get(bar.span.name, "muted" if bar.span.children else "primary"))
        return [*name, (padding + time, MUTED), (self._stroke(bar, track), style)]

    def _stroke(self, bar: Bar, track: int) -> str:
        if not (track and 0 < self.seconds < math.inf):
            return ""
        start = min(round(bar.offset / self.seconds * track), track - 1)
        halves = round(max(bar.seconds or 0, 0) / self.seconds * track * 2)
        whole, half = divmod(max(min(halves, (track - start) * 2), 1), 2)
        return " " * start + "━" * whole + "╸" * half


def span_name(span: Span) -> Line:
    details = [" ".join(f"{count:,} {kind}" for kind, count in _tokens(span))]
    details += (exact(span.attributes[key]) for key in _NAMING_ATTRIBUTES if key in span.attributes)
    if span.agent not in details:
        details.append(span.agent)
    detail = " · ".join(filter(None, details))[:_LONGEST_NAME]
    name = one_line(span.name[:_LONGEST_NAME]) or "span"
    return [(name, PLAIN), (" " + one_line(detail), MUTED)] if detail else [(name, PLAIN)]


def timing_lines(turn: Turn, waterfall: Waterfall) -> list[Line]:
    """Return a line of the client's timings and one of the server's, unless it has none."""
    client = [] if turn.first_byte is None else [f"first byte {_duration(turn.first_byte)}"]
    if turn.state != "running" and turn.seconds:
        client.append(f"whole turn {_duration(turn.seconds)}")
    if turn.state != "done":
        client.append(turn.state)
    server = [_duration(waterfall.seconds)] if waterfall.seconds else []
    if tokens := ", ".join(f"{count:,} {kind}" for kind, count in waterfall.tokens.items()):
        server.append(f"tokens {tokens}")
    sides = ("Client  ", client), ("Server  ", server)
    return [[(side, MUTED), (" · ".join(facts), PLAIN)] for side, facts in sides if facts]


def waterfall_lines(turn: Turn, width: int) -> list[Line]:
    """Draw a turn's whole trace: timings, spans, attributes, context and changed variables."""
    waterfall = Waterfall(turn)
    lines = [part for line in timing_lines(turn, waterfall) for part in wrap(line, width)]
    for root in waterfall.roots:
        for depth, bar in root.walk():
            margin = " " * min(2 * depth, min(width, _WIDEST) // 3)
            lines += indent([waterfall.line(bar, len(margin), width)], margin)
            if attributes := bar.span.attributes:
                inset = margin + "    "
                lines += indent(json_lines(attributes, width - len(inset), None), inset)
    context = [item for trace in turn.traces for item in trace.context]
    for title, value in ("Context", context), ("Changed variables", turn.changed_variables):
        if value:
            lines += [[(title, BOLD)], *indent(json_lines(value, width - 2, None))]
    return [crop(line, width) for line in lines]


def _seconds(span: Span, following: Span | None) -> float | None:
    """Return the span's duration. One that has only a start lasts until the next one starts."""
    if span.duration is not None or span.children:
        return span.duration
    if span.start is None or following is None or following.start is None:
        return None
    return max(following.start - span.start, 0)


def _tokens(span: Span) -> Iterator[tuple[str, int]]:
    for attribute, kind in _TOKENS.items():
        count = finite_number(span.attributes.get(attribute))
        if count and 0 < count < _MOST_TOKENS:
            yield kind, int(count)


def _duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.2f} s" if seconds < 99 else f"{seconds:.0f} s"
