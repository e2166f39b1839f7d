"""The side of the screen: tabs, and a pane that is built when it is first needed."""

from importlib import import_module
from typing import Any

from textual.app import ComposeResult
from textual.widget import Widget

from tui.core.session import Session
from tui.render.lines import MUTED, PLAIN, WARNING, Line, TextStyle, spread
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.pane import Pane

PANES = ("tools", "data", "trace")


class Side(Widget):
    DEFAULT_CSS = """
    Side { display: none; height: 55%; border-top: solid $panel; padding: 0 2; }
    """

    def __init__(self, session: Session, presenting: bool) -> None:
        super().__init__()
        self.session, self.presenting = session, presenting
        self.panes: dict[str, Pane] = {}
        self.current = ""  # empty while the side is closed
        self._tabs = Caption(self._draw_tabs, self, "tabs")

    def compose(self) -> ComposeResult:
        yield self._tabs

    async def pane(self, name: str) -> Any:
        """The pane, mounted and up to date, whether or not it shows."""
        if name not in self.panes:
            kind = getattr(import_module(f"tui.ui.{name}"), f"{name.title()}Pane")
            self.panes[name] = pane = kind(self.session, self.presenting)
            pane.display = False
            await self.mount(pane)
        self.panes[name].sync()
        return self.panes[name]

    async def show(self, name: str) -> Any:
        shown = await self.pane(name)
        self.current, self.display = name, True
        for pane in self.panes.values():
            pane.display = pane is shown
        self._tabs.redraw()
        return shown

    def close(self) -> None:
        self.current, self.display = "", False

    def sync(self) -> None:
        for name, pane in self.panes.items():
            if pane.is_mounted and name in (self.current, "tools"):  # it answers while hidden
                pane.sync()
        if self.current:
            self._tabs.redraw()

    def _draw_tabs(self, width: int) -> list[Line]:
        line: Line = []
        for name in PANES[: 2 if self.presenting else 3]:
            style = (
                TextStyle("primary", bold=True, underline=True) if name == self.current else MUTED
            )
            line.append((name.title(), style._replace(action=f"screen.command({name!r}, 'show')")))
            if name == "tools" and (waiting := len(self.session.conversation.pending)):
                line.append((f" {waiting}", WARNING))
            line.append(("   ", PLAIN))
        controls = [
            ("fill", "screen.command('fill')"),
            ("  ", ""),
            ("close", "screen.command('close')"),
        ]
        return [
            spread(line, [(text, TextStyle("muted", action=act)) for text, act in controls], width)
        ]
