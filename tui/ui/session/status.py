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
    Line,
    TextStyle,
    line_width,
    one_line,
    spread,
)
from tui.ui.widgets.keys import focus_hints, hint, key_of

if TYPE_CHECKING:
    from tui.ui.session.view import SessionView

_STATES = {
    "running": ("working", ACCENT),
    "waiting": ("waiting for you", WARNING),
    "failed": ("failed", ERROR),
    "stopped": ("stopped", WARNING),
}
_DOT = (" · ", TextStyle("faint"))


def header(view: "SessionView", width: int) -> Line:
    conversation = view.session.conversation
    start, turn = conversation.start, conversation.turn
    detailed = not view.presenting
    facts = [
        (start.title or detailed, start.label, BOLD),
        (view.replayer, "replay", ACCENT),
        (start.scripted, "scripted demo", MUTED),
        (detailed and not start.scripted, start.variant, MUTED),
        (detailed and start.reconstructed, "reconstructed", MUTED),
    ]
    state = ("ended", MUTED) if conversation.ended else _STATES.get(turn.state, ("", PLAIN))
    if view.replayer and turn.state == "waiting":
        state = ("waiting for a tool", MUTED)
    progress = [(f"turn {turn.number}" if turn.number else "", MUTED), state]
    brand: Line = [("Callboard  ", TextStyle("primary", bold=True))]
    about = [(text, style) for applies, text, style in facts if applies]
    return spread(brand + _dotted(about), _dotted(progress), width)


def status(view: "SessionView", width: int) -> Line:
    parts = [part for part in _happenings(view) if part]
    left = [span for part in parts for span in (_DOT, *part)][1:]
    right: Line = []
    for line in _hints(view):
        if line_width(left) + line_width(right) + line_width(line) < width or not right:
            right += line
    return spread(left, right, width)


def _dotted(spans: Line) -> Line:
    return [span for text, style in spans if text for span in (_DOT, (one_line(text), style))][1:]


def _happenings(view: "SessionView") -> Iterator[Line]:
    session = view.session
    yield view.voice.status()
    if session.log.store_error:
        yield [("Not being saved", ERROR)]
    if replayer := view.replayer:
        state = "End" if replayer.finished else "Paused" if replayer.paused else "Replaying"
        done, total = replayer.progress
        yield [
            (f"{state} {done}/{total}" if total else state, ACCENT),
            (f" {replayer.speed:g}x", MUTED),
        ]
    if (wait := quota_wait(view)) > 0:
        verb = "sending again" if session.resend_at else "try again"
        yield [(f"Over quota: {verb} in {wording.clock(wait)}", WARNING)]
    if session.queue:
        yield [(f"{len(session.queue)} queued", ACCENT)]
    if session.staged and not view.presenting:
        yield [(f"{wording.count(len(session.staged), 'input')} for the next message", MUTED)]


def quota_wait(view: "SessionView") -> float:
    """Seconds until a request that was refused for its quota may go again."""
    until = view.session.resend_at or view.quota_frees_at
    return until - time.time() if until else 0


def _hints(view: "SessionView") -> Iterator[Line]:
    """The most useful first, since a narrow screen drops the rest."""
    app, session = view.app, view.session
    conversation = session.conversation
    live = session.service is not None
    typing = view.main.prompt.has_focus
    failed = live and conversation.turn.state in ("failed", "stopped")
    lines = session.profile.lines
    offers = [
        (view.voice.playing or session.busy, "stop", "stop"),
        (session.can_retry, "retry", "retry"),
        (failed and view.presenting, "rehearsal", "rehearsal"),
        (live and conversation.ended, "new", "new session"),
        (view.transcript.top is not None and typing, "latest", "latest"),
        (live and conversation.pending and typing, "tools", "answer"),
        (view.presenting and view.lines_used < len(lines), "next", "next line"),
        (view.voice.in_call and typing, "microphone", "microphone"),
    ]
    yield from (hint(key_of(app, id), label) for applies, id, label in offers if applies)
    yield from focus_hints(app)
    if view.has_focus_within and not (view.voice.playing or session.busy):
        yield hint(key_of(app, "stop"), "back")
    if typing and view.choices and live:
        last = min(len(view.choices), 9)
        key = key_of(app, "choice_1")
        yield [(f"   {key}…{last}" if last > 1 else f"   {key}", PLAIN), (" choose", MUTED)]
    yield hint(key_of(app, "help"), "help")
    if typing and not view.presenting:
        yield hint("ctrl+p", "commands")
