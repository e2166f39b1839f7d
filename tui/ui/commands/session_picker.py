"""Lists and searches the stored sessions."""

import asyncio
from collections.abc import Callable
from datetime import datetime

from textual import work
from textual.binding import Binding
from textual.content import Content

from models.errors import CallboardError
from tui.render.lines import one_line, shorten
from tui.render.wording import count
from tui.storage.store import Store, Summary
from tui.ui.widgets.dialogs import ask_text, confirm, show_toast
from tui.ui.widgets.keys import key_name
from tui.ui.widgets.search_dialog import SearchDialog


class SessionPicker(SearchDialog[tuple[str, bool]]):
    """Its result is a session's id, and whether to replay it."""

    BINDINGS = [
        Binding("enter", "choose(False)", "resume", id="sessions.resume"),
        Binding("ctrl+r", "choose(True)", "replay", id="sessions.replay"),
        Binding("f2", "rename", "rename", id="sessions.rename"),
        Binding("ctrl+d", "delete", "delete", priority=True, id="sessions.delete"),
        Binding("ctrl+t", "titles", "show titles", id="sessions.titles"),
    ]

    def __init__(self, store: Store, query: str, agent_key: str | None) -> None:
        """With an `agent_key` it is for an audience: one agent's sessions, and no titles yet."""
        super().__init__(query, "Search all that was said")
        self._store, self._agent_key = store, agent_key
        self._shows_titles = agent_key is None
        self._found: list[Summary] = []

    async def on_mount(self) -> None:
        keys = (f"{key_name(key)} {binding.description}" for key, binding in self._own_keys())
        self._hints.update(Content("   ".join(keys)))
        await self.on_input_changed()

    def _own_keys(self) -> list[tuple[str, Binding]]:
        bound = self._bindings.key_to_bindings.items()
        own = ((key, binding) for key, (binding, *_) in bound if binding.id)
        return [(key, binding) for key, binding in own if self.check_action(binding.action, ())]

    def on_input_submitted(self) -> None:
        self.action_choose(False)

    async def on_input_changed(self) -> None:
        try:
            self._found = await asyncio.to_thread(
                self._store.search, self._search.value, agent_key=self._agent_key
            )
        except CallboardError as error:
            show_toast(self.app, str(error), problem=True)
        rows = [self._row(summary) for summary in self._found]
        self._list.set_options(rows or [Content.styled("No stored session matches.", "dim")])
        self._list.highlighted = 0 if rows else None

    def _row(self, summary: Summary) -> Content:
        facts = [
            f"{datetime.fromtimestamp(summary.updated):%Y-%m-%d %H:%M}",
            count(summary.turns, "turn"),
            *([one_line(summary.agent_and_version), summary.id] if self._agent_key is None else []),
        ]
        title = shorten(one_line(self._title(summary)), 66)
        return Content.assemble(title, "\n", ("  " + " · ".join(facts), "dim"))

    def _title(self, summary: Summary) -> str:
        return (summary.title or summary.draft or "Untitled") if self._shows_titles else "Session"

    async def action_titles(self) -> None:
        self._shows_titles = True
        await self.on_input_changed()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "titles" or not self._shows_titles

    @property
    def _chosen(self) -> Summary | None:
        index = self._list.highlighted
        return self._found[index] if self._found and index is not None else None

    def on_option_list_option_selected(self) -> None:
        self.action_choose(False)

    def action_choose(self, replaying: bool) -> None:
        if summary := self._chosen:
            self.dismiss((summary.id, replaying))

    @work
    async def action_rename(self) -> None:
        summary = self._chosen
        if summary and (
            title := await ask_text(self.app, "Title", summary.title if self._shows_titles else "")
        ):
            await self._change(lambda: self._store.rename(summary.id, title))

    @work
    async def action_delete(self) -> None:
        summary = self._chosen
        if summary and await confirm(
            self.app, f"Delete “{self._title(summary)}” for good?", "Delete"
        ):
            await self._change(lambda: self._store.delete(summary.id))

    async def _change(self, change: Callable[[], None]) -> None:
        try:
            await asyncio.to_thread(change)
        except CallboardError as error:
            show_toast(self.app, str(error), problem=True)
        await self.on_input_changed()
