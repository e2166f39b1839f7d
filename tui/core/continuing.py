"""How a stored log goes on: resumed where it stopped, or rewound to an earlier turn."""

import time
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from models.entries import ToolExchange, Turn
from models.inputs import Answer, Input, SetVariables, words_in
from models.records import Record, Start
from models.values import to_json_bytes
from tui.conversation.state import Conversation

LAPSE_SECONDS = 30 * 60  # CES is reported to forget a session after this long
LARGE_HISTORY_BYTES = 1 << 20
LARGE_HISTORY = (
    "This history has grown large, and all of it is sent with each question. "
    "/fresh starts a new session with the same questions."
)
EFFECTS_STAY = "What tools have already done on the server is not undone."


def resumption(conversation: Conversation, log: Sequence[Record], fresh: Start) -> list[Record]:
    """What to add to a log before it goes on. `fresh` is a new session on the server."""
    now = time.time()
    added = [Record(log[-1].at, "stop")] if conversation.turn.state == "running" else []
    if conversation.start.service != "ces":
        return added
    since_start = log[max(i for i, record in enumerate(log) if record.kind == "start") :]
    answered_at = max((r.at for r in since_start if r.kind == "received"), default=now)
    if conversation.ended:
        why = "The session had ended"
    elif now - answered_at > LAPSE_SECONDS and not conversation.pending:
        why = "The session may have lapsed"
    else:
        return added
    note = f"{why}, so a new one goes on from the stored history."
    return added + _restart(fresh, note)


def rewound(log: Sequence[Record], fresh: Start, parent: str) -> list[Record]:
    """`log` ends where the turn to be changed began."""
    note = f"Rewound into a new session, reconstructed from the turns above. {EFFECTS_STAY}"
    return [*log, *_restart(replace(fresh, parent=parent), note)]


def _restart(fresh: Start, note: str) -> list[Record]:
    start = to_builtins(replace(fresh, reconstructed=True))
    return [Record(time.time(), "start", start), Record(time.time(), "note", note)]


def variables_to_restore(conversation: Conversation) -> list[Input]:
    """History does not carry variables. Defaults are left to the app."""
    known = {k: v for turn in conversation.turns for k, v in turn.changed_variables.items()}
    return [SetVariables(known)] if known else []


def answers_in(turn: Turn) -> list[Answer]:
    return [e.answer for e in turn.entries if isinstance(e, ToolExchange) and e.answer]


def typed_in(turn: Turn) -> str:
    return words_in(turn.utterance.inputs) if turn.utterance else ""


def questions_in(conversation: Conversation) -> list[str]:
    return list(filter(None, map(typed_in, conversation.turns)))


class Cue(NamedTuple):
    """Where a presentation stands. Speech is never recognised alike twice, so it has no line."""

    line: str
    earlier_times: int  # that the line was said and answered
    turn: int


def cue(conversation: Conversation, next_line: str) -> Cue:
    latest = conversation.turn
    unanswered = bool(latest.number and not latest.answered)
    line = typed_in(latest) if unanswered else next_line
    answered = [typed_in(turn) for turn in conversation.turns if turn.answered]
    return Cue(line, answered.count(line), latest.number if unanswered else latest.number + 1)


def history_is_large(log: Sequence[Record]) -> bool:
    sizes = accumulate(len(to_json_bytes(record.data)) for record in log)
    return any(size > LARGE_HISTORY_BYTES for size in sizes)
