"""The main screen. It is drawn at once, and the first session is put on it when that is ready."""

import asyncio
import time
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget
from textual.worker import Worker

from models.errors import CallboardError
from tui.core.workspace import Workspace
from tui.render.lines import Line
from tui.ui.transcript.screen import BRAND, ChatScreen
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.keys import SCREEN_KEYS
from tui.ui.widgets.prompt import Prompt

if TYPE_CHECKING:
    from textual.css.query import QueryType

    from tui.core.opening import Open
    from tui.core.session import Session
    from tui.ui.commands.context import Context
    from tui.ui.session.tabs import Tabs
    from tui.ui.session.view import SessionView
    from tui.ui.transcript.widget import Transcript

KEYS_WAIT_SECONDS = 0.08


class MainScreen(ChatScreen):
    """Its methods import what they need, because the first frame must not wait for that."""

    AUTO_FOCUS = "Prompt"
    BINDINGS = list(SCREEN_KEYS)
    DEFAULT_CSS = """
    MainScreen > #completions { padding: 0 2; }
    MainScreen > #tabs { padding: 0 1; }
    MainScreen > #body { height: 1fr; }
    """

    def __init__(self, workspace: Workspace, first: "Open") -> None:
        super().__init__(workspace.flags.present)
        self.workspace = workspace
        self.tabs: Tabs | None = None  # None until the first session is open
        self.error: CallboardError | None = None  # why the first session could not be opened
        self.takes_keys = asyncio.Event()
        self.ready = asyncio.Event()
        self._first = first
        self._leaving: asyncio.Task[None] | None = None
        self._strip = Caption(self._draw_tabs, self, "tabs")
        self._body = Vertical(id="body")
        self._completions = Caption(self._draw_completions, self, "completions")
        self._strip.display = self._completions.display = False

    @property
    def view(self) -> "SessionView | None":
        """The session in front."""
        return self.tabs.front if self.tabs else None

    @property
    def window(self) -> "Transcript | None":
        return self.view.transcript if self.view else None

    @property
    def context(self) -> "Context | None":
        """What a command would act on at this moment."""
        if not (self.tabs and self.tabs.front):
            return None
        from tui.ui.commands.context import Context

        return Context(self.tabs, self.tabs.front, self.prompt.text)

    def compose(self) -> ComposeResult:
        yield from (self._header, self._strip, self._body, self._completions, self._entry)
        yield self._status

    def on_mount(self) -> None:
        self._put_toasts_above(self._completions)
        self.set_focus(self.prompt)
        self.takes_keys.set()
        self.call_after_refresh(self.run_worker, self._start)

    # Starting and leaving.

    @cached_property
    def _first_session(self) -> "asyncio.Task[Session]":
        def open_first() -> "Session":
            from tui.core.opening import SessionOpener

            return self._first(SessionOpener(self.workspace))

        return asyncio.create_task(asyncio.to_thread(open_first))

    async def _start(self) -> None:
        try:
            session = await asyncio.shield(self._first_session)
        except CallboardError as error:
            self.error = error
            self.app.exit()
            return
        launch = await asyncio.to_thread(import_module, "tui.ui.main.launch")
        if self._leaving:
            return
        self.prompt.launching = False
        self.tabs = tabs = launch.new_tabs(
            self.workspace, self._body, self._entry, self.prompt, self.redraw_bars, self.focus_home
        )
        await self._reporting(tabs.adopt(session))
        self.ready.set()
        await launch.finish(tabs, session)

    async def leave(self) -> None:
        """Close every session, and keep what was typed. It may be called more than once."""
        self._leaving = self._leaving or asyncio.create_task(self._close_sessions())
        await asyncio.shield(self._leaving)

    async def _close_sessions(self) -> None:
        if self.tabs and self.tabs.front:
            await self.tabs.aclose()
            self.tabs.around.charts.close()
        elif early := self.prompt.unsent:  # typed before the first session showed
            with suppress(CallboardError):
                session = await self._first_session
                session.set_draft("\n".join(filter(None, (session.outbox.draft, early))))
                await session.aclose()

    # The bars around the session.

    def redraw_bars(self) -> None:
        if self.is_current:
            self._strip.display = bool(self.tabs and len(self.tabs.views) > 1)
            for bar in (self._header, self._strip, self._status):
                bar.redraw()

    def on_descendant_focus(self) -> None:
        self.redraw_bars()

    def on_screen_resume(self) -> None:
        self.redraw_bars()

    def _header_line(self, width: int) -> Line:
        if not self.view:
            return [("Callboard", BRAND)]
        from tui.ui.main.status import header

        return header(self.view, width)

    def _draw_tabs(self, width: int) -> list[Line]:
        if not (self.tabs and self.view and len(self.tabs.views) > 1):
            return [[]]
        from tui.ui.session.tab_strip import tab_strip

        return tab_strip(self.tabs.views, self.view, width)

    def _status_line(self, width: int) -> Line:
        if not (self.tabs and self.view):
            return []
        from tui.ui.main.status import status

        return status(self.view, len(self.tabs.views), width)

    def _draw_completions(self, width: int) -> list[Line]:
        if not (context := self.context):
            return []
        from tui.ui.main.completion import completion_lines

        return completion_lines(context, self.prompt.text, width)

    # Messages and commands.

    async def _settled_context(self, typed: str) -> "Context | None":
        """Wait for any session that is being opened. Return None if the app is closing."""
        await self.ready.wait()
        front = await self.tabs.settled_front() if self.tabs else None
        context = self.context if front and not self._leaving else None
        return context and context._replace(typed=typed)

    def _submit(self, text: str) -> None:
        async def submit() -> None:
            async with self._in_order:
                if context := await self._settled_context(""):
                    from tui.ui.commands.submitting import submit

                    await submit(context, text)

        self.attempt(submit())

    def run_command(self, name: str, argument: str = "") -> Worker[None]:
        typed = self.prompt.text

        async def run() -> None:
            context = await self._settled_context(typed)
            if context and self.is_active:  # a key pressed twice must not open two dialogs
                from tui.ui.commands.table import COMMANDS

                await COMMANDS[name].run(context, argument)

        return self.attempt(run())

    def on_transcript_act(self, message: "Transcript.Act") -> None:
        from tui.ui.commands import block_actions

        if context := self.context:
            self.attempt(block_actions.run(context, message.name, message.block))

    def on_text_area_changed(self, message: Prompt.Changed) -> None:
        if message.text_area is not self.prompt:
            return
        text = self.prompt.text
        if self._completions.display or text.startswith("/") or text.isdecimal():
            self._completions.display = bool(self._draw_completions(self.size.width))
            self._completions.redraw()
        if self.tabs:
            self.tabs.keep_draft()

    # Keys.

    def focus_home(self) -> None:
        self.set_focus(self.tabs.home if self.tabs else self.prompt)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Leave a key to the pane or the replay that has its own use for it."""
        if not (view := self.view):
            return True
        match action, parameters:
            case "page", _:
                return not view.side.has_focus_within
            case "command", ("answer",):
                return not (view.side.has_focus_within and view.side.current == "tools")
            case "command", ("next" | "rehearsal",):
                return not view.replayer
        return True

    def action_page(self, direction: int) -> None:
        super().action_page(direction)
        if view := self.view:
            for front_end in view.around.front_ends:
                front_end.turn_page(view.session, direction)

    async def action_command(self, name: str, argument: str = "") -> None:
        """Run a command in its place among the keys.

        Earlier keys reach the prompt first. Later ones wait a moment, or they would miss the
        dialog or the session that the command opens.
        """
        deadline = time.monotonic() + KEYS_WAIT_SECONDS
        while self.prompt.message_queue_size and time.monotonic() < deadline:
            await asyncio.sleep(0)
        worker, deadline = self.run_command(name, argument), time.monotonic() + KEYS_WAIT_SECONDS
        while not worker.is_finished and time.monotonic() < deadline:
            if not self.is_active and self.app.focused:
                break
            await asyncio.sleep(0.002)

    def action_choose(self, number: int) -> None:
        if self.view and self.view.named_answers:
            self.attempt(self.view.send_named_answer(number))
        else:
            self.run_command("choose", str(number))

    def action_complete(self) -> None:
        from tui.ui.main.completion import completed

        context, text = self.context if self.prompt.has_focus else None, self.prompt.text
        if context and text in context.view.choices:
            self.prompt.replace_text("")
            self.run_command("choose", text)
        elif context and text.startswith("/"):
            self.prompt.replace_text(completed(context, text))
        else:
            self.focus_next()

    def focus_previous(self, selector: "str | type[QueryType]" = "*") -> Widget | None:
        """Go from the prompt to the chat first, past any pane that has opened by itself."""
        if self.view and self.prompt.has_focus and self.view.transcript in self.focus_chain:
            self.set_focus(self.view.transcript)
            return self.focused
        return super().focus_previous(selector)

    async def action_escape(self) -> None:
        if self.view:
            await self.view.escape()
