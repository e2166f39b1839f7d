"""One side of a comparison: a live agent, or a session that is only read."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from models.entries import Turn
from models.events import Notice
from models.inputs import Input, Say
from models.values import Json, JsonObject
from tui.checks.behaviour import Behaviour, behaviour_after
from tui.config import Profile
from tui.conversation.log import Log
from tui.core.agents import Agent
from tui.core.outbox import Message
from tui.core.prepared_answers import PreparedAnswers
from tui.core.session import Session
from tui.core.sources import Source
from tui.core.workspace import Workspace
from tui.services.translate import translator


class Named(NamedTuple):
    """What LEFT or RIGHT names."""

    name: str
    what: Agent | Source


class Side:
    def __init__(
        self,
        named: Named,
        label: str,
        workspace: Workspace,
        variables: JsonObject,
        answers: dict[str, list[Json]],
    ) -> None:
        """It blocks. A live side gets the `variables` first, and the `answers` by tool."""
        self.name, what = named
        self.label = label
        self.is_live = isinstance(what, Agent)
        self.is_cut = self.is_logged = False
        if isinstance(what, Agent):
            silent = replace(what, demo=what.demo and replace(what.demo, speaks=False))
            self.session = workspace.new_session(silent.adjusted(variables=variables))
        else:
            # The tables and charts that the user made are no part of what the agent answered.
            records = [record for record in what.records if record.kind not in ("table", "chart")]
            self.session = Session(Log(records, translator), Profile(target=""))
            self.is_cut = what.cut
            self.is_logged = any(r.kind == "start" and r.data.get("logged") for r in what.records)
        self.answers = PreparedAnswers(self.session.profile.tools, answers)
        self._behaviours: dict[int, Behaviour] = {}  # of the turns that are over, by number

    @property
    def turns(self) -> list[Turn]:
        """Its turns, less an opening one that holds only notices."""
        first, *others = self.session.conversation.turns
        is_answer = not all(isinstance(entry, Notice) for entry in first.entries)
        return [first, *others] if is_answer else others

    @property
    def stored_as(self) -> str:
        """The id of the session that it is stored as, or ""."""
        is_stored = self.session.conversation.turn.number and not self.session.log.store_error
        return self.session.id if is_stored else ""

    def behaviour(self, turn: Turn) -> Behaviour:
        known = self._behaviours  # two threads read a source, and either may add a turn first
        for earlier in self.session.conversation.turns[len(known) : turn.number]:
            previous = known.get(earlier.number - 1)
            known.setdefault(earlier.number, behaviour_after(previous, earlier))
        return behaviour_after(known.get(turn.number - 1), turn)


def message_of(turn: Turn) -> Message:
    """Return a turn's inputs. Speech goes again as the words that were recognised."""
    if not (utterance := turn.utterance):
        return ()
    heard: Sequence[Input] = [Say(utterance.heard.strip())] if utterance.heard.strip() else []
    return (*utterance.inputs, *heard)
