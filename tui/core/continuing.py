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
from tui.conversation.log import Log
from tui.conversation.state import Conversation
from tui.services.capabilities import CAPABILITIES
from tui.services.common.history import since_latest_start

LARGE_HISTORY_BYTES = 1 << 20
LARGE_HISTORY = (
    "This history has grown large, and all of it is sent with each question. "
    "/fresh starts a new session with the same questions."
)
EFFECTS_STAY = "What tools have already done on the server is not undone."
REWOUND = f"Rewound into a new session, reconstructed from the turns above. {EFFECTS_STAY}"
BRANCHED = "The session above is open elsewhere, so this is a copy, in a new session on the server."


def resumption(log: Log, records: Sequence[Record], fresh: Start) -> tuple[tuple[Record, ...], str]:
    """Return what to add to a log before it goes on, and a remark for the user.

    `fresh` starts a new session on the server, in case the old one is gone.
    """
    conversation, now = log.conversation, time.time()
    added = (Record(records[-1].at, "stop"),) if conversation.turn.state == "running" else ()
    lifetime = CAPABILITIES[conversation.start.service].session_lifetime
    if lifetime is None:
        large = history_is_large(conversation.start, records)
        return added, LARGE_HISTORY if large else ""
    received = (record.at for record in since_latest_start(records) if record.kind == "received")
    if conversation.ended:
        why = "The session had ended"
    elif now - max(received, default=now) > lifetime and not conversation.pending:
        why = "The session may have lapsed"
    else:
        return added, "This continues the same session on the server."
    return added + restart(fresh, f"{why}, so a new one goes on from the stored history."), ""


def restart(fresh: Start, note: str) -> tuple[Record, ...]:
    """Return the records that go on in a new session on the server, which is given the history."""
    start = to_builtins(replace(fresh, reconstructed=True))
    return Record(time.time(), "start", start), Record(time.time(), "note", note)


def variables_to_restore(conversation: Conversation) -> tuple[Input, ...]:
    """Return the variables that were set, since a history does not carry them."""
    known = {k: v for turn in conversation.turns for k, v in turn.changed_variables.items()}
    return (SetVariables(known),) if known else ()


def answers_in(turn: Turn) -> tuple[Answer, ...]:
    return tuple(e.answer for e in turn.entries if isinstance(e, ToolExchange) and e.answer)


def typed_in(turn: Turn) -> str:
    return words_in(turn.utterance.inputs) if turn.utterance else ""


def questions_in(conversation: Conversation) -> list[str]:
    return list(filter(None, map(typed_in, conversation.turns)))


class Cue(NamedTuple):
    """The turn at which to take up a rehearsal.

    A spoken turn has no `line` and is found by its number, since recognised words vary.
    """

    line: str
    earlier_times: int  # how often the line has been answered already
    turn: int


def cue(conversation: Conversation, next_line: str) -> Cue:
    """Return the cue for the latest turn if it got no answer, or else for the next line."""
    latest = conversation.turn
    unanswered = bool(latest.number and not latest.answered)
    line = typed_in(latest) if unanswered else next_line
    answered = [typed_in(turn) for turn in conversation.turns if turn.answered]
    return Cue(line, answered.count(line), latest.number if unanswered else latest.number + 1)


def history_is_large(start: Start, log: Sequence[Record]) -> bool:
    """Whether each request resends the history, and it has grown past the limit."""
    on_server = start.remote_id and not start.reconstructed
    if on_server or CAPABILITIES[start.service].session_lifetime is not None:
        return False
    sizes = accumulate(len(to_json_bytes(record.data)) for record in log)
    return any(size > LARGE_HISTORY_BYTES for size in sizes)
