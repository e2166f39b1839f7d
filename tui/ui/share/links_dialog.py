"""Shows the live page's links with a QR code, and opens, copies or revokes them."""

from collections.abc import Awaitable
from functools import lru_cache
from itertools import zip_longest

import segno
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from models.errors import CallboardError
from tui.core.session import Session
from tui.render.lines import BOLD, MUTED, PLAIN, PRIMARY, WARNING, Line, TextStyle, line_width
from tui.render.wording import count
from tui.render.wrap import wrap
from tui.share.trying import WARNING as CREDENTIALS
from tui.ui.share.sharing import LinkName, Sharing
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.dialogs import Dialog, show_toast
from tui.ui.widgets.keys import focus_hints
from tui.ui.widgets.other_programs import copy, open_link

_NAMES: tuple[LinkName, ...] = ("watch", "try")
_BLACK_ON_WHITE = TextStyle("#000000", "#ffffff")  # whatever the theme, or cameras may fail
_LEAST_TEXT_WIDTH = 24
_OTHER_ROWS = 5  # the border, the keys and the gaps


class LinksDialog(Dialog[None]):
    DEFAULT_CSS = """
    LinksDialog > Vertical {
        width: 90; max-width: 100%; max-height: 100%;
        padding: 0 1; border: round $panel; background: $background;
    }
    """
    BINDINGS = [
        Binding("down,up,tab", "switch", "other link", id="links.switch"),
        Binding("enter", "start", "start sharing", id="links.start"),
        Binding("c", "copy", "copy", id="links.copy"),
        Binding("o", "open", "open", id="links.open"),
        Binding("m", "move", "move here", id="links.move"),
        Binding("r", "revoke", "revoke", id="links.revoke"),
    ]

    def __init__(self, sharing: Sharing, session: Session, chosen: LinkName) -> None:
        """Show the `chosen` link first. A link that is opened here is for `session`."""
        super().__init__()
        self._sharing, self._session, self._chosen = sharing, session, chosen
        self._caption = Caption(self._draw, self)

    def compose(self) -> ComposeResult:
        with Vertical():
            yield self._caption

    def on_mount(self) -> None:
        self.set_interval(1, self._caption.redraw)  # for the counts

    @property
    def _url(self) -> str:
        return self._sharing.url(self._chosen)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        watch = self._sharing.watch
        if action == "move":
            return bool(self._chosen == "watch" and watch and watch.session is not self._session)
        if action in ("start", "copy", "open", "revoke"):
            return bool(self._url) != (action == "start")
        return True

    def action_switch(self, name: LinkName | None = None) -> None:
        self._chosen = name or ("try" if self._chosen == "watch" else "watch")
        self._caption.redraw()

    async def action_start(self) -> None:
        start = self._sharing.open_watch if self._chosen == "watch" else self._sharing.open_try
        await self._change(start(self._session))

    async def action_move(self) -> None:
        await self.action_start()

    async def action_revoke(self) -> None:
        await self._change(self._sharing.revoke(self._chosen))

    def action_copy(self) -> None:
        copy(self.app, self._url, "link")

    def action_open(self) -> None:
        open_link(self.app, self._url)

    async def _change(self, change: Awaitable[None]) -> None:
        try:
            await change
        except CallboardError as error:
            show_toast(self.app, str(error), problem=True)
        self._caption.redraw()

    def _draw(self, width: int) -> list[Line]:
        links = [line for name in _NAMES for line in wrap(self._link_line(name), width)]
        code = _qr_code(self._url) if self._url else []
        code_width = line_width(code[0]) + 3 if code else 0
        facts = self._facts()
        too_tall = len(links) + len(code) + _OTHER_ROWS > self.app.size.height
        if code and (too_tall or code_width + _LEAST_TEXT_WIDTH > width):
            code, code_width = [], 0
            facts.append([("A larger terminal would show a QR code.", MUTED)])
        words = [line for fact in facts for line in [*wrap(fact, width - code_width), []]][:-1]
        beside = [
            [*left, (" " * (code_width - line_width(left)), PLAIN), *right]
            for left, right in zip_longest(code, words, fillvalue=Line())
        ]
        keys = [span for hint in focus_hints(self.app) for span in hint][1:]
        return [*links, [], *beside, [], [*keys, ("   esc", PLAIN), (" close", MUTED)]]

    def _link_line(self, name: LinkName) -> Line:
        chosen, url = name == self._chosen, self._sharing.url(name)
        line = [
            ("▍" if chosen else " ", PRIMARY),
            (f"{name.title():<7}", BOLD if chosen else MUTED),
            (url or "Closed", PRIMARY if url and chosen else MUTED),
        ]
        return [(text, style._replace(action=f"switch({name!r})")) for text, style in line]

    def _facts(self) -> list[Line]:
        sharing, watch, trying = self._sharing, self._sharing.watch, self._sharing.trying
        if self._chosen == "watch":
            elsewhere = watch and watch.session is not self._session
            which = "another session" if elsewhere else "this session"
            facts = [(f"Watch shows {which} to an audience, with no tool calls or traces.", PLAIN)]
            if watch:
                facts.append((f"{len(watch.feed.viewers)} watching.", MUTED))
        else:
            facts = [("Try gives each visitor a session, which is a tab here.", PLAIN)]
            if trying:
                visitors = count(len(trying.visitors), "visitor")
                facts.append((f"{visitors}, and {count(trying.turns_left, 'turn')} left.", MUTED))
        if trying or self._chosen == "try":
            facts.append((CREDENTIALS, WARNING))
        if self._url and sharing.is_local:
            others = "For other devices, set --host or the config's [share]."
            facts.append((f"Only this computer can open it. {others}", MUTED))
        return [[fact] for fact in facts]


@lru_cache(maxsize=2)
def _qr_code(url: str) -> list[Line]:
    """Return the code in half blocks, two rows of it to a line."""
    rows = [list(row) for row in segno.make_qr(url, error="L").matrix_iter(border=2)]
    pairs = zip_longest(rows[::2], rows[1::2], fillvalue=[0] * len(rows))
    return [
        [("".join(" ▄▀█"[2 * a + b] for a, b in zip(upper, lower, strict=True)), _BLACK_ON_WHITE)]
        for upper, lower in pairs
    ]
