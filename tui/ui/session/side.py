"""The area beside or beneath the chat. It shows one pane, and builds each when first needed."""

from importlib import import_module
from typing import Any

from textual.app import ComposeResult
from textual.widget import AwaitMount, Widget

from tui.conversation.audience import FullView
from tui.core.session import Session
from tui.render.lines import MUTED, PLAIN, WARNING, Line, TextStyle, spread
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.pane import Pane

PANES = ("tools", "data", "trace", "agent")
_OWN_ROWS = 2  # the rule and the panes' names
_ROWS_ELSEWHERE = 9  # the bars, the prompt and five rows of the chat


class Side(Widget):
    DEFAULT_CSS = """
    Side { display: none; height: 55%; border-top: solid $panel; padding: 0 2; }
    """

    def __init__(self, session: Session, shown: FullView) -> None:
        super().__init__()
        self.session, self.shown = session, shown
        self.panes: dict[str, Pane] = {}
        self._mounting: dict[str, AwaitMount] = {}
        self.current = ""  # empty while the side is closed
        self._least_rows = 0
        self._names = Caption(self._draw_names, self, "panes")

    @property
    def offered(self) -> list[str]:
        return [name for name in PANES if name == self.current or not self.why_not(name)]

    def why_not(self, name: str) -> str:
        """Return why a pane has nothing to show, or "" if it is offered."""
        session = self.session
        if name in ("trace", "agent") and not self.shown.shows_details:
            return f"The {name.title()} pane is hidden while presenting."
        if name == "tools" and not session.capabilities.client_tools:
            return "This agent calls no tools on your side."
        if name == "agent" and not session.service:
            return "A replay does not ask the server about its agent."
        if name == "agent" and session.agent.is_denied:
            return f"You may not read what this agent is made of.\n{session.agent.error}"
        return ""

    def compose(self) -> ComposeResult:
        yield self._names

    async def pane(self, name: str) -> Any:
        """Return a pane, mounted and up to date, whether or not it shows."""
        if name not in self.panes:
            kind = getattr(import_module(f"tui.ui.{name}"), f"{name.title()}Pane")
            self.panes[name] = pane = kind(self.session, self.shown)
            pane.display = False
            self._mounting[name] = self.mount(pane)
        await self._mounting[name]
        self.panes[name].sync()
        return self.panes[name]

    async def show(self, name: str) -> Any:
        shown = await self.pane(name)
        self.current, self.display = name, True
        for pane in self.panes.values():
            pane.display = pane is shown
        self._names.redraw()
        self.fit()
        return shown

    def close(self) -> None:
        self.current, self.display = "", False

    def sync(self) -> None:
        if self.current:
            self.panes[self.current].sync()
            self._names.redraw()
            self.fit()

    def fit(self) -> None:
        """Grow to the rows that the pane wants, as far as that leaves some for the chat."""
        wanted = self.panes[self.current].wanted_rows if self.current else 0
        rows = min(wanted + _OWN_ROWS, self.app.size.height - _ROWS_ELSEWHERE) if wanted else 0
        if rows != self._least_rows:  # setting a style lays the screen out again
            self._least_rows, self.styles.min_height = rows, max(rows, 0)

    def _draw_names(self, width: int) -> list[Line]:
        line: Line = []
        for name in self.offered:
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
