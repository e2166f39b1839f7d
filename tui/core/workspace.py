"""Puts sessions together from the config, the services and the store."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import to_builtins
from msgspec.structs import replace

from models.records import Record, Start
from tui.cli.common.options import Flags
from tui.config import load_config
from tui.core.agents import DEMO_TARGETS, Agent, agent_of, agent_of_replay, find_agent
from tui.files import data_folder

if TYPE_CHECKING:
    from tui.core.session import Session
    from tui.demo.server import DemoServer
    from tui.storage.store import Store, StoredSession


class Workspace:
    def __init__(self, flags: Flags) -> None:
        self.flags = flags
        self.config = load_config(flags.config)
        self.watched = False  # only a person wants the demo's sound and its lifelike pauses
        self.demo_pace = 1.0
        self._demo_server: DemoServer | None = None

    @cached_property
    def store(self) -> "Store":
        from tui.storage.store import Store

        return Store(data_folder() / "sessions.db")

    def targets(self) -> list[str]:
        return [*self.config.profiles, *DEMO_TARGETS]

    def find_agent(self, name: str) -> Agent:
        return find_agent(name, self.config, self.flags)

    def agent_of(self, start: Start) -> Agent:
        return agent_of(start, self.config, self.flags)

    def agent_of_replay(self, start: Start) -> Agent:
        return agent_of_replay(start, self.config, self.flags)

    def fresh_start(self, agent: Agent) -> Start:
        from tui.services.connect import new_start

        return replace(
            new_start(agent.target, agent.profile),
            target=agent.profile.target,
            profile=agent.profile_name,
            scripted=bool(agent.demo),
        )

    def new_session(self, agent: Agent) -> "Session":
        start = Record(time.time(), "start", to_builtins(self.fresh_start(agent)))
        session = self.session_from(agent, [start])
        session.staged += agent.first_inputs
        return session

    def session_from(
        self, agent: Agent, records: Sequence[Record], stored: "StoredSession | None" = None
    ) -> "Session":
        """`stored` holds the records already. Without it they become a new stored session."""
        from tui.conversation.log import Log
        from tui.core.session import Session
        from tui.services.connect import connect
        from tui.services.translate import translator

        if self.flags.no_save:
            stored = None
        elif not stored:
            translate = translator()
            stored = self.store.begin(records, [e for r in records for e in translate(r)])
        log = Log(records, translator, stored)
        profile = agent.profile
        if agent.demo and agent.demo.speaks and self.watched:
            profile = replace(profile, http_audio=True)
        if agent.demo and not profile.endpoint:
            profile = replace(profile, endpoint=self._demo_url(), trust_endpoint=False)
        return Session(log, profile, connect(agent.target, profile, log.conversation.start))

    def close(self) -> None:
        if self._demo_server:
            self._demo_server.close()
        if "store" in vars(self):
            self.store.database.close()

    def _demo_url(self) -> str:
        from tui.demo.server import DemoServer

        if not self._demo_server:
            self._demo_server = DemoServer(pace=self.demo_pace if self.watched else 0)
        return self._demo_server.url
