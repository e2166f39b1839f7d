"""The main screen. It is drawn at once, and a session is put on it as soon as that is ready."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widget import Widget
from textual.worker import Worker

from models.errors import CallboardError
from tui.render.lines import PLAIN, Line, TextStyle
from tui.ui.main.drafts import Drafts
from tui.ui.main.host import Host, Opened, Opener
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.keys import SCREEN_KEYS
from tui.ui.widgets.prompt import Prompt

if TYPE_CHECKING:
    from textual.css.query import QueryType

    from tui.render.charts import ChartRenderer
    from tui.ui.session.view import SessionView

KEYS_WAIT_SECONDS = 0.08
_BRAND = TextStyle("primary", bold=True)


class MainScreen(Screen[None]):
    AUTO_FOCUS = "Prompt"
    BINDINGS = list(SCREEN_KEYS)
    DEFAULT_CSS = """
    MainScreen { overflow: hidden; background: $background; }
    MainScreen > #status, MainScreen > #completions { padding: 0 2; }
    MainScreen > #body { height: 1fr; }
    MainScreen > #entry { height: auto; border-top: solid $panel; }
    MainScreen #mark { width: 2; }
    """

    def __init__(self, host: Host, opener: Opener) -> None:
        super().__init__()
        self.host: Host = host
        self._opener = opener
        self.view: SessionView | None = None
        self.prompt = Prompt()
        self.error: CallboardError | None = None  # why the first session could not be opened
        self._charts: ChartRenderer | None = None
        self._shown_one = self._left = False
        self.takes_keys = asyncio.Event()
        self._ready = asyncio.Event()
        self._turnstile = asyncio.Lock()  # messages go in the order that they were typed
        self._switching = asyncio.Lock()
        self._drafts = Drafts(self.prompt)
        self._body = Vertical(id="body")
        self._header = Caption(self._draw_header, self)
        self._status = Caption(self._draw_status, self, "status")
        self._completions = Caption(self._draw_completions, self, "completions")
        self._completions.display = False

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._body
        yield self._completions
        mark = Caption(lambda _: [[(">", _BRAND)]], self, "mark")
        yield Horizontal(mark, self.prompt, id="entry")
        yield self._status

    def on_mount(self) -> None:
        self.set_focus(self.prompt)
        self.takes_keys.set()
        self.call_after_refresh(self.run_worker, self._start)

    @cached_property
    def _first_session(self) -> asyncio.Task[Opened]:
        return asyncio.create_task(asyncio.to_thread(self._opener))

    async def _start(self) -> None:
        try:
            opened = await asyncio.shield(self._first_session)
        except CallboardError as error:
            self.error = error
            self.app.exit()
            return
        await asyncio.to_thread(lambda: import_module("tui.ui.commands"))
        if self._left:
            return
        self.prompt.launching = False
        await self.take_up(opened)
        from tui.ui.main.after_launch import finish_launch

        await finish_launch(self, opened.session.conversation.start.service)

    async def open(self, opener: Opener) -> None:
        await self.take_up(await asyncio.to_thread(opener))

    async def take_up(self, opened: Opened) -> None:
        """Put a session on the screen, in place of the one before."""
        async with self._switching:
            await self._replace_desk(opened)

    async def _replace_desk(self, opened: Opened) -> None:
        from tui.render.charts import ChartRenderer
        from tui.ui.session.replay_controls import ReplayControls
        from tui.ui.session.view import SessionView

        old = self.view
        await self._put_away()
        self._charts = self._charts or ChartRenderer()
        view = SessionView(self, opened, self._charts)
        with self.app.batch_update():  # no empty screen between two sessions
            if old:
                view.voice.keep_volume_of(old.voice)
                await old.remove()
                await self.query(ReplayControls).remove()
            await self._body.mount(view)
            self.view, self._shown_one = view, True
            self._drafts.take_up(opened)
            self.prompt.display = not opened.replayer
            if opened.replayer:
                await self.query_one("#entry").mount(ReplayControls(view, opened.replayer))
            self.focus_home()
            self.redraw_bars()
        self.refresh()  # a batch drops the paint of a dialog's closing
        await view.begin()
        self._ready.set()

    async def leave(self) -> None:
        if not self._left:
            self._left = True
            await self._keep_early_text()
        await self._put_away()
        if self._charts:
            self._charts.close()

    async def _keep_early_text(self) -> None:
        """What was typed before a session showed is the draft of the first."""
        if self._drafts.text and not self._shown_one:
            with suppress(CallboardError):
                self._drafts.take_up(await self._first_session)
                await self._drafts.save()

    async def _put_away(self) -> None:
        if view := self.view:
            self.view = None
            self._ready.clear()
            give_back = self._drafts.keep if self._left else self.prompt.restore
            give_back(view.take_queued_text())
            await self._drafts.save()
            await view.close()
            self._drafts.log = None

    def focus_home(self) -> None:
        self.query("ReplayControls, Prompt").last().focus()

    def attempt(self, work: Awaitable[object]) -> Worker[None]:
        """Run something that the user asked for, and tell them if it cannot be done."""

        async def guarded() -> None:
            try:
                await work
            except CallboardError as error:
                from tui.ui.widgets.dialogs import show_toast

                show_toast(self.app, str(error), problem=True)

        return self.app.run_worker(guarded())

    async def ready_view(self) -> "SessionView":
        while not (self.view and self._ready.is_set()):
            await self._ready.wait()
        return self.view

    def redraw_bars(self) -> None:
        if self.is_current:
            self._header.redraw()
            self._status.redraw()

    def on_descendant_focus(self) -> None:
        self.redraw_bars()

    def on_screen_resume(self) -> None:
        self.redraw_bars()

    def on_prompt_submitted(self, message: Prompt.Submitted) -> None:
        self.attempt(self._submit(message.text))

    async def _submit(self, text: str) -> None:
        with self._drafts.sending(text):
            async with self._turnstile:
                view = await self.ready_view()
                from tui.ui.commands import submit

                await submit(view, text)

    def on_text_area_changed(self, message: Prompt.Changed) -> None:
        if message.text_area is not self.prompt:
            return
        text = self.prompt.text
        if self._completions.display or text.startswith("/") or text.isdecimal():
            self._completions.display = bool(self._draw_completions(self.size.width))
            self._completions.redraw()
        self._drafts.save_soon()

    def _draw_header(self, width: int) -> list[Line]:
        words = self.view.header(width - 4) if self.view else [("Callboard", _BRAND)]
        line = [("  ", PLAIN), *words, (" " * width, PLAIN)]
        return [[(text, style._replace(background="surface")) for text, style in line]]

    def _draw_status(self, width: int) -> list[Line]:
        return [self.view.status(width) if self.view else []]

    def _draw_completions(self, width: int) -> list[Line]:
        if not self.view:
            return []
        from tui.ui.main.completion import completion_lines

        return completion_lines(self.view, self.prompt.text, width)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "page":  # a grid or an editor keeps these keys for itself
            return not (self.view and self.view.side.has_focus_within)
        replaying = bool(self.view and self.view.replayer)
        return not (replaying and parameters in (("next",), ("rehearsal",)))

    def run_command(self, name: str, argument: str = "") -> Worker[None]:
        async def run() -> None:
            view = await self.ready_view()
            from tui.ui.commands import COMMANDS

            if self.is_active:  # a key pressed twice must not open two dialogs
                await COMMANDS[name].run(view, argument)

        return self.attempt(run())

    async def action_command(self, name: str, argument: str = "") -> None:
        """Keys that follow at once wait here, or they would miss the dialog that this opens."""
        worker, deadline = self.run_command(name, argument), time.monotonic() + KEYS_WAIT_SECONDS
        while not worker.is_finished and time.monotonic() < deadline:
            if not self.is_active and self.app.focused:
                break
            await asyncio.sleep(0.002)

    def action_choose(self, number: int) -> None:
        self.run_command("choose", str(number))

    def action_complete(self) -> None:
        from tui.ui.main.completion import completed

        view, text = self.view, self.prompt.text
        if view and self.prompt.has_focus and text in view.choices:
            self.prompt.replace_text("")
            self.run_command("choose", text)
        elif view and self.prompt.has_focus and text.startswith("/"):
            self.prompt.replace_text(completed(view, text))
        else:
            self.focus_next()

    def focus_previous(self, selector: "str | type[QueryType]" = "*") -> Widget | None:
        """From the prompt, the chat comes before a pane that may have opened by itself."""
        if self.view and self.prompt.has_focus and self.view.transcript in self.focus_chain:
            self.set_focus(self.view.transcript)
            return self.focused
        return super().focus_previous(selector)

    def action_page(self, direction: int) -> None:
        if self.view:
            transcript = self.view.transcript
            transcript.scroll_lines(direction * max(transcript.size.height - 2, 1))

    async def action_escape(self) -> None:
        if self.view:
            await self.view.escape()

    def action_copy_or_quit(self) -> None:
        text = getattr(self.focused, "selected_text", "") or self.get_selected_text()
        if self.view and not text:
            transcript = self.view.transcript
            text, transcript.marked = transcript.marked_text(), None
            transcript.redraw()
        if text:
            self.app.copy_to_clipboard(text)
        else:
            self.app.call_later(self.app.action_quit)
