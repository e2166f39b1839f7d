"""What the header and the status line say."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tui.render import wording
from tui.render.lines import (
    ACCENT,
    BOLD,
    ERROR,
    MUTED,
    PLAIN,
    WARNING,
    Ink,
    Line,
    line_width,
    one_line,
    spread,
)
from tui.ui.keys import focus_hints, hint, key_of

if TYPE_CHECKING:
    from tui.ui.desk import Desk

_STATES = {
    "running": ("working", ACCENT),
    "waiting": ("waiting for you", WARNING),
    "failed": ("failed", ERROR),
    "stopped": ("stopped", WARNING),
}
_DOT = (" · ", Ink("faint"))


def header(desk: "Desk", width: int) -> Line:
    conversation = desk.session.conversation
    start, turn = conversation.start, conversation.turn
    detailed = not desk.presenting
    facts = [
        (start.title or detailed, start.label, BOLD),
        (desk.replayer, "replay", ACCENT),
        (start.scripted, "scripted demo", MUTED),
        (detailed and not start.scripted, start.variant, MUTED),
        (detailed and start.reconstructed, "reconstructed", MUTED),
    ]
    state = ("ended", MUTED) if conversation.ended else _STATES.get(turn.state, ("", PLAIN))
    if desk.replayer and turn.state == "waiting":
        state = ("waiting for a tool", MUTED)
    progress = [(f"turn {turn.number}" if turn.number else "", MUTED), state]
    brand: Line = [("Callboard  ", Ink("primary", bold=True))]
    about = [(text, ink) for applies, text, ink in facts if applies]
    return spread(brand + _dotted(about), _dotted(progress), width)


def status(desk: "Desk", width: int) -> Line:
    parts = [part for part in _happenings(desk) if part]
    left = [span for part in parts for span in (_DOT, *part)][1:]
    right: Line = []
    for line in _hints(desk):
        if line_width(left) + line_width(right) + line_width(line) < width or not right:
            right += line
    return spread(left, right, width)


def _dotted(spans: Line) -> Line:
    return [span for text, ink in spans if text for span in (_DOT, (one_line(text), ink))][1:]


def _happenings(desk: "Desk") -> Iterator[Line]:
    session = desk.session
    yield desk.voice.status()
    if session.log.trouble:
        yield [("Not being saved", ERROR)]
    if replayer := desk.replayer:
        state = "End" if replayer.finished else "Paused" if replayer.paused else "Replaying"
        done, total = replayer.progress
        yield [
            (f"{state} {done}/{total}" if total else state, ACCENT),
            (f" {replayer.speed:g}x", MUTED),
        ]
    if (wait := quota_wait(desk)) > 0:
        verb = "sending again" if session.resend_at else "try again"
        yield [(f"Over quota: {verb} in {wording.clock(wait)}", WARNING)]
    if session.queue:
        yield [(f"{len(session.queue)} queued", ACCENT)]
    if session.staged and not desk.presenting:
        yield [(f"{wording.count(len(session.staged), 'input')} for the next message", MUTED)]


def quota_wait(desk: "Desk") -> float:
    """Seconds until a request that was refused for its quota may go again."""
    until = desk.session.resend_at or desk.quota_frees_at
    return until - time.time() if until else 0


def _hints(desk: "Desk") -> Iterator[Line]:
    """The most useful first, since a narrow screen drops the rest."""
    app, session = desk.app, desk.session
    conversation = session.conversation
    live = session.service is not None
    typing = desk.main.prompt.has_focus
    failed = live and conversation.turn.state in ("failed", "stopped")
    lines = session.profile.lines
    offers = [
        (desk.voice.playing or session.busy, "stop", "stop"),
        (session.can_retry, "retry", "retry"),
        (failed and desk.presenting, "rehearsal", "rehearsal"),
        (live and conversation.ended, "new", "new session"),
        (desk.transcript.top is not None and typing, "latest", "latest"),
        (live and conversation.pending and typing, "tools", "answer"),
        (desk.presenting and desk.lines_used < len(lines), "next", "next line"),
        (desk.voice.in_call and typing, "microphone", "microphone"),
    ]
    yield from (hint(key_of(app, id), label) for applies, id, label in offers if applies)
    yield from focus_hints(app)
    if desk.has_focus_within and not (desk.voice.playing or session.busy):
        yield hint(key_of(app, "stop"), "back")
    if typing and desk.choices and live:
        last = min(len(desk.choices), 9)
        key = key_of(app, "choice_1")
        yield [(f"   {key}…{last}" if last > 1 else f"   {key}", PLAIN), (" choose", MUTED)]
    yield hint(key_of(app, "help"), "help")
    if typing and not desk.presenting:
        yield hint("ctrl+p", "commands")
