"""What a command acts on."""

from typing import Any, NamedTuple

from textual.app import App

from tui.core.opening import Open
from tui.core.session import Session
from tui.core.workspace import Workspace
from tui.ui.session.tabs import Placing, Tabs
from tui.ui.session.view import SessionView
from tui.ui.widgets.prompt import Prompt


class Context(NamedTuple):
    tabs: Tabs
    view: SessionView  # the one that was in front when the command was given
    typed: str  # what the prompt held then

    @property
    def session(self) -> Session:
        return self.view.session

    @property
    def workspace(self) -> Workspace:
        return self.tabs.opener.workspace

    @property
    def prompt(self) -> Prompt:
        return self.tabs.around.prompt

    @property
    def app(self) -> App[Any]:
        return self.prompt.app

    async def open(self, open: Open, placing: Placing = "instead if idle") -> None:
        await self.tabs.open(open, placing, self.typed)
