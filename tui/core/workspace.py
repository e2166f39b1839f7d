"""What all sessions of one run share: the config, the store and the demo's server.

Its methods import what they need, because the screen's first frame must not wait for that.
"""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from msgspec import to_builtins
from msgspec.structs import replace

from models.records import Record, Start
from tui.config import Profile, load_config
from tui.core.agents import DEMO_TARGETS, Agent, find_agent
from tui.core.flags import Flags
from tui.files import data_folder

if TYPE_CHECKING:
    from tui.conversation.catalogue import Catalogue
    from tui.conversation.log import Log
    from tui.core.session import Opening, Session
    from tui.demo.server import DemoServer
    from tui.storage.store import Store
    from tui.storage.stored_session import StoredSession


class Workspace:
    def __init__(self, flags: Flags, attended: bool = False) -> None:
        """`attended` says that a person watches, who can answer tools and hear the demo speak."""
        self.flags = flags
        self.attended = attended
        self.config = load_config(flags.config)
        self.demo_pace = 1.0 if attended else 0
        self._demo_server: DemoServer | None = None

    @cached_property
    def store(self) -> "Store":
        from tui.storage.store import Store

        return Store(data_folder() / "sessions.db")

    def adjust_share(self, **settings: Any) -> None:
        """Change these keys of the config's [share], for this run."""
        self.config = replace(self.config, share=replace(self.config.share, **settings))

    def stop_saving(self) -> None:
        """Keep the sessions that are opened from now on off the disk."""
        self.flags.no_save = True

    def targets(self) -> list[str]:
        return [*self.config.profiles, *DEMO_TARGETS]

    def find_agent(self, name: str) -> Agent:
        return find_agent(name, self.config, self.flags)

    def fresh_start(self, agent: Agent) -> Start:
        """Return the start of a new session on the server. Raises InputError if it cannot work."""
        from tui.services.connect import new_start

        return replace(
            new_start(agent.target, agent.profile),
            target=agent.profile.target,
            profile=agent.profile_name,
            scripted=bool(agent.demo),
        )

    def new_session(
        self,
        agent: Agent,
        opening: "Opening | None" = None,
        parent: "Session | None" = None,
        visitor: str = "",
    ) -> "Session":
        """Return a new session. It shares a `parent`'s connections, and is stored under it."""
        from tui.core.session import Opening

        fresh = replace(self.fresh_start(agent), visitor=visitor)
        start = Record(time.time(), "start", to_builtins(fresh))
        opening = opening or Opening()
        outbox = replace(opening.outbox, preset=agent.first_inputs)
        stored_parent = cast("StoredSession | None", parent and parent.log.archive)
        log = self.log_of([start], parent=stored_parent)
        return self.session_on(log, agent, opening._replace(outbox=outbox), parent)

    def log_of(
        self,
        records: Sequence[Record],
        stored: "StoredSession | None" = None,
        parent: "StoredSession | None" = None,
    ) -> "Log":
        """Return a log of these records. Unless `stored` holds them, they are stored anew."""
        from tui.conversation.log import Log
        from tui.services.translate import translator

        if self.flags.no_save:
            stored = None
        elif not stored:
            translate = translator()
            stored = self.store.begin(records, [e for r in records for e in translate(r)], parent)
        return Log(records, translator, stored)

    def session_on(
        self, log: "Log", agent: Agent, opening: "Opening", parent: "Session | None" = None
    ) -> "Session":
        """Return a live session that goes on from the end of this log."""
        from tui.core.session import Session
        from tui.services.connect import connect, share_connections
        from tui.services.translate import dialect_for

        # Its slow import must not hold up the keys, or compete with the thread that connects.
        dialect_for(log.conversation.start)
        profile = self._profile_to_connect(agent)
        service = connect(agent.target, profile, log.conversation.start)
        if parent and parent.service:
            share_connections(parent.service, service)
        records_microphone = self.attended and self.config.sound.record_microphone
        if log.conversation.start.visitor:
            tools = {name: tool.for_visitors() for name, tool in profile.tools.items()}
            profile, records_microphone = replace(profile, tools=tools), False
        opening = opening._replace(agent=agent, records_microphone=records_microphone)
        return Session(log, profile, service, opening, self.store, self.attended)

    @asynccontextmanager
    async def catalogue(self, agent: Agent) -> AsyncIterator["Catalogue"]:
        """Connect to an agent in order to read about it, with no session."""
        from tui.services.connect import connect

        profile = self._profile_to_connect(agent)
        async with aclosing(connect(agent.target, profile, self.fresh_start(agent))) as service:
            yield service.catalogue

    def close(self) -> None:
        if self._demo_server:
            self._demo_server.close()
        if "store" in vars(self):
            self.store.database.close()

    def _profile_to_connect(self, agent: Agent) -> Profile:
        profile = agent.profile
        if agent.demo and agent.demo.speaks and self.attended:
            profile = replace(profile, http_audio=True)
        if agent.demo and not profile.endpoint:
            profile = replace(profile, endpoint=self._demo_url(), trust_endpoint=False)
        return profile

    def _demo_url(self) -> str:
        from tui.demo.server import DemoServer

        if not self._demo_server:
            self._demo_server = DemoServer(pace=self.demo_pace)
        return self._demo_server.url
