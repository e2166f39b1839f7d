"""Opens sessions for a person: new, resumed, rewound or replayed."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, TypeAlias

from msgspec.structs import replace

from models.entries import Entry, ToolExchange, Turn, Utterance
from models.errors import CallboardError
from models.inputs import Say, Trigger
from models.outbox import Outbox
from models.records import Record, latest_start
from tui.config import Profile
from tui.core import continuing
from tui.core.agents import Agent, agent_of, agent_of_replay, missing_profile
from tui.core.replay import Replayer
from tui.core.session import Opening, Session
from tui.core.sources import Source, read_source
from tui.core.workspace import Workspace
from tui.render.wording import said
from tui.services.translate import translator
from tui.storage.stored_session import StoredSession

Open: TypeAlias = Callable[["SessionOpener"], Session]
"""Says which session to open. It may block, and raises CallboardError."""


class SessionOpener:
    """Its methods block, so call them in a thread. Then await the session's `begin`."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def open(self, target: str) -> Session:
        return self.open_agent(self.workspace.find_agent(target))

    def open_agent(self, agent: Agent, remark: str = "") -> Session:
        profile = agent.profile
        opening = Opening(
            introduces=True,
            remark=remark,
            first_message=_greeting(agent),
            voice_call=profile.voice,
        )
        return self.workspace.new_session(agent, opening)

    def open_for_visitor(self, agent: Agent, name: str) -> Session:
        """Open a visitor's session. It never counts as `last`, and its tools are restricted."""
        opening = Opening(first_message=_greeting(agent))
        return self.workspace.new_session(agent, opening, visitor=name)

    def reopen(self, session: Session, **settings: Any) -> Session:
        """Open a new session with the same agent, and these keys of its profile changed."""
        agent = self.agent_of(session).adjusted(**settings)
        return self.open_agent(agent, self._remark_on_profile(session))

    def resume(self, name: str) -> Session:
        """Continue a stored session, or a copy of it if it is being continued elsewhere."""
        stored = self.workspace.store.open(self.workspace.store.find(name).id)
        if not stored.claim():
            return self._branch(stored)
        with ExitStack() as on_failure:
            on_failure.callback(stored.release)
            session = self.continue_log(stored.read(), stored)
            on_failure.pop_all()
        return session

    def continue_log(self, records: Sequence[Record], stored: StoredSession | None) -> Session:
        """Open a session that continues these records. Claim `stored`, which holds them, first."""
        workspace = self.workspace
        agent = agent_of(latest_start(records), workspace.config, workspace.flags)
        log, outbox = workspace.log_of(records, stored), stored.outbox() if stored else Outbox()
        added, remark = continuing.resumption(log, records, workspace.fresh_start(agent))
        conversation = log.conversation
        if conversation.start.reconstructed or any(record.kind == "start" for record in added):
            outbox = replace(outbox, preset=continuing.variables_to_restore(conversation))
        if not conversation.turn.number:
            outbox = replace(outbox, preset=outbox.preset or agent.first_inputs)
        release = stored.release if stored else None
        opening = Opening(outbox=outbox, records=added, remark=remark, release=release)
        return workspace.session_on(log, agent, opening)

    def rewind(self, session: Session, turn: Turn, entry: Entry) -> Session:
        """Open a session that holds the turns before this one, to change one of its entries.

        A message returns to the draft. Otherwise the turn runs again, with its answers on offer.
        """
        inputs = turn.utterance.inputs if turn.utterance else ()
        words = said(turn.utterance) if turn.utterance else ""
        opening = Opening(
            remark=self._remark_on_profile(session),
            old_answers=continuing.answers_in(turn),
            changing=entry.answer if isinstance(entry, ToolExchange) else None,
        )
        if words and isinstance(entry, Utterance):
            staged = tuple(item for item in inputs if not isinstance(item, Say))
            opening = opening._replace(outbox=Outbox(draft=words, staged=staged))
        elif inputs or words:  # a spoken turn has only its words
            opening = opening._replace(first_message=inputs or (Say(words),))
        earlier = session.log.read(0, turn.first - 1)
        agent = self.agent_of(session)
        return self._copy(earlier, agent, session.id, continuing.REWOUND, opening)

    def replay(self, source: str, instant: bool = False) -> Session:
        return self.play(read_source(source, self.workspace), instant=instant)

    def play(
        self, source: Source, speed: float = 1, stepping: bool = False, instant: bool = False
    ) -> Session:
        replayer = Replayer(source.records, translator, speed, stepping)
        replayer.seek(len(source.records) if instant else 1)
        return _replay_session(Opening(replayer=replayer))

    def seek(self, session: Session, position: int) -> Session:
        """Open the same replay, paused at another position. It must not be playing."""
        if replayer := session.opening.replayer:
            replayer.seek(position)
            replayer.pause(True)
        return _replay_session(session.opening)

    def rehearsal(self, session: Session, next_line: str) -> Session:
        """Open a replay at the turn that got no answer, or else at the next line.

        It is the rehearsal that the profile names, or the latest session that answered the line.
        """
        store, target = self.workspace.store, session.conversation.start.target
        wanted = continuing.cue(session.conversation, next_line)
        if session.profile.rehearsal:
            sources = [session.profile.rehearsal]
        else:
            found = store.search(wanted.line, visitors=False)
            sources = [one.id for one in found if one.target == target and one.id != session.id]
        for source in sources:
            replayer = Replayer(
                read_source(source, self.workspace).records, translator, stepping=True
            )
            if position := replayer.position_of(wanted):
                replayer.seek(position)
                return _replay_session(Opening(session.opening.agent, replayer=replayer))
        raise CallboardError("No rehearsal holds an answer to this line.")

    def agent_of(self, session: Session) -> Agent:
        """Return the agent that a new session from this one would talk to."""
        start = session.conversation.start
        if session.opening.agent:
            return session.opening.agent
        if not start.target:
            raise CallboardError("A saved response does not say which agent gave it.")
        return agent_of_replay(start, self.workspace.config, self.workspace.flags)

    def _remark_on_profile(self, session: Session) -> str:
        start = session.conversation.start
        if session.opening.agent or not missing_profile(start, self.workspace.config):
            return ""
        return f"The config has no profile {start.profile}, so its settings do not apply."

    def _branch(self, stored: StoredSession) -> Session:
        records = stored.read()
        agent = agent_of(latest_start(records), self.workspace.config, self.workspace.flags)
        return self._copy(records, agent, stored.id, continuing.BRANCHED, Opening())

    def _copy(
        self, records: Sequence[Record], agent: Agent, parent: str, note: str, opening: Opening
    ) -> Session:
        """Open a new session, here and on the server, that has these records as its history."""
        start = replace(self.workspace.fresh_start(agent), parent=parent)
        log = self.workspace.log_of([*records, *continuing.restart(start, note)])
        outbox = replace(opening.outbox, preset=continuing.variables_to_restore(log.conversation))
        return self.workspace.session_on(log, agent, opening._replace(outbox=outbox))


def _replay_session(opening: Opening) -> Session:
    assert opening.replayer
    return Session(opening.replayer.log, Profile(target=""), opening=opening)


def _greeting(agent: Agent) -> tuple[Trigger, ...]:
    return (Trigger(agent.profile.greeting),) if agent.profile.greeting else ()
