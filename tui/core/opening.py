"""Opens sessions for the screen: new, resumed, rewound, replayed or fetched from a server."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from models.errors import CallboardError
from tui.core.agents import Agent
from tui.core.workspace import Workspace
from tui.ui.main.host import Opened, Opener

if TYPE_CHECKING:
    from models.entries import Entry, Turn
    from models.records import Record
    from tui.core.session import Session
    from tui.core.sources import Source
    from tui.render.charts import ChartRenderer
    from tui.storage.store import Store, StoredSession
    from tui.voice.call import OpenSocket

_SET_BY_FLAGS = ("variables", "greeting", "voice", "lines", "rehearsal")


class ScreenHost:
    """Its methods import what they need, because the first frame must not wait for that."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.config = workspace.config
        self.presenting = workspace.flags.present
        workspace.watched = True

    @property
    def store(self) -> "Store":
        return self.workspace.store

    def targets(self) -> list[str]:
        return self.workspace.targets()

    def open(self, target: str) -> Opened:
        return self.open_agent(self.workspace.find_agent(target))

    def open_agent(self, agent: Agent) -> Opened:
        from models.inputs import Trigger

        session = _warmed(self.workspace.new_session(agent))
        greeting = agent.profile.greeting
        turns = ((Trigger(greeting),),) if greeting else ()
        return Opened(session, _welcome(agent), turns=turns, call=agent.profile.voice)

    def reopen(self, session: "Session") -> Opened:
        agent = self._agent_of(session)
        kept = {key: getattr(session.profile, key) for key in _SET_BY_FLAGS}
        return self.open_agent(agent.adjusted(**kept))

    def resume(self, name: str) -> Opened:
        summary = self.store.find(name)
        stored = self.store.open(summary.id)
        return self._continue(stored.read(), stored)._replace(draft=summary.draft)

    def rewind(self, session: "Session", turn: "Turn") -> Opened:
        from tui.core.continuing import rewound, variables_to_restore

        agent, log = self._agent_of(session), session.log
        parent = log.archive.id if log.archive else ""
        earlier = log.read(0, turn.first - 1)
        records = rewound(earlier, self.workspace.fresh_start(agent), parent)
        new = self.workspace.session_from(agent, records)
        new.staged += variables_to_restore(new.conversation)
        return Opened(new)

    def replay(self, source: str) -> Opened:
        from tui.core.sources import read_source

        return self.play(read_source(source, self.store))

    def play(
        self, source: "Source", speed: float = 1, stepping: bool = False, instant: bool = False
    ) -> Opened:
        from tui.core.replay import Replayer
        from tui.services.translate import translator

        replayer = Replayer(source.records, translator, speed, stepping)
        if instant:
            replayer.seek(len(source.records))
        return Opened(replayer.session, replayer=replayer)

    def rehearsal(self, session: "Session", next_line: str) -> Opened:
        """The one that the profile names, or else the latest in which the line was answered."""
        from tui.core.continuing import cue

        start, archive = session.conversation.start, session.log.archive
        wanted = cue(session.conversation, next_line)
        sources = (
            [session.profile.rehearsal]
            if session.profile.rehearsal
            else [
                summary.id
                for summary in self.store.search(wanted.line)
                if summary.target == start.target and summary.id != (archive and archive.id)
            ]
        )
        for source in sources:
            replayer = self.replay(source).replayer
            if replayer and (position := replayer.position_of(wanted)):
                replayer.seek(position)
                replayer.stepping = True
                return Opened(replayer.session, replayer=replayer)
        raise CallboardError("No rehearsal holds an answer to this line.")

    def dialer(self, session: "Session") -> "OpenSocket | None":
        from tui.core.headless_call import dialer

        return dialer(session)

    async def server_conversations(self, session: "Session") -> list[tuple[str, str]]:
        from tui.services.catalog import list_conversations

        agent = self._agent_of(session)
        found = [] if agent.demo else await list_conversations(agent.target, agent.profile)
        return [
            (f"{one.time[:16].replace('T', ' ')}  {one.title or one.id}", one.id) for one in found
        ]

    async def fetch_conversation(self, session: "Session", name: str) -> Opener:
        from tui.core.sources import Source
        from tui.services.catalog import fetch_conversation

        agent = self._agent_of(session)
        start, *rest = await fetch_conversation(agent.target, agent.profile, name)
        known = {"target": agent.profile.target, "profile": agent.profile_name}
        records = [replace(start, data=start.data | known), *rest]
        if agent.target.service == "ces":  # it may be a customer's, so it is only read
            return lambda: self.play(Source(name, records), instant=True)
        return lambda: self._continue(records, None)

    async def export(
        self, session: "Session", format: str, charts: "ChartRenderer", traces: bool = False
    ) -> bytes:
        from tui.cli.export import exported
        from tui.core.continuing import questions_in

        title = next(iter(questions_in(session.conversation)), session.conversation.start.label)
        if archive := session.log.archive:
            with suppress(CallboardError):  # it may not be stored yet, or any more
                title = (await asyncio.to_thread(self.store.find, archive.id)).title or title
        return await exported(title, session.log, format, charts, traces)

    def _agent_of(self, session: "Session") -> Agent:
        start = session.conversation.start
        if not start.target:
            raise CallboardError("A saved response does not say which agent gave it.")
        if session.service:
            return self.workspace.agent_of(start)
        return self.workspace.agent_of_replay(start)

    def _continue(self, records: "Sequence[Record]", stored: "StoredSession | None") -> Opened:
        from models.records import latest_start
        from tui.core import continuing

        agent = self.workspace.agent_of(latest_start(records))
        session = _warmed(self.workspace.session_from(agent, records, stored))
        conversation = session.conversation
        added = continuing.resumption(conversation, records, self.workspace.fresh_start(agent))
        restarted = any(record.kind == "start" for record in added)
        if not conversation.turn.number:  # only a draft was stored
            session.staged += agent.first_inputs
        elif conversation.start.reconstructed or restarted:
            session.staged += continuing.variables_to_restore(conversation)
        if conversation.start.service == "ces":
            remark = "" if restarted else "This continues the same session on the server."
        else:
            large = continuing.history_is_large(records) and not conversation.start.remote_id
            remark = continuing.LARGE_HISTORY if large else ""
        return Opened(session, records=tuple(added), remark=remark)


def _warmed(session: "Session") -> "Session":
    """Import what the first turn needs now, off the screen's thread."""
    import tui.services.http  # noqa: F401
    from tui.render.markdown import markdown_lines
    from tui.services.translate import dialect_for

    dialect_for(session.conversation.start)
    markdown_lines("*a*", 80)
    return session


def _welcome(agent: Agent) -> "tuple[Entry, ...]":
    from models.entries import Reply
    from models.events import Choice, Choices

    if not agent.demo:
        return ()
    choices = tuple(Choice(text, text) for text in agent.demo.suggestions)
    return Reply([agent.demo.introduction]), Choices(choices)
