"""Stands in for the prompt during a replay: shows the typing, and takes the replay's keys."""

import asyncio
from typing import TYPE_CHECKING

from textual.binding import Binding
from textual.worker import Worker

from tui.core.replay import Replayer
from tui.render.lines import MUTED, PLAIN, Line, clean
from tui.render.wrap import wrap
from tui.ui.widgets.caption import Caption

if TYPE_CHECKING:
    from tui.ui.session.view import SessionView


class ReplayControls(Caption, can_focus=True):
    DEFAULT_CSS = "ReplayControls { width: 1fr; }"
    BINDINGS = [
        Binding("space", "pause", "play or pause", id="replay.pause"),
        Binding("enter,right,ctrl+l", "step", "step", id="replay.step"),
        Binding("left", "back", "back", id="replay.back"),
        Binding("plus,equals_sign", "speed(1)", "faster", id="replay.faster"),
        Binding("minus", "speed(-1)", "slower", id="replay.slower"),
        Binding("end", "seek(True)", "To the end", show=False, id="replay.end"),
        Binding("home", "seek(False)", "To the start", show=False, id="replay.start"),
    ]

    def __init__(self, view: "SessionView", replayer: Replayer) -> None:
        super().__init__(self._draw_typing, self)
        self._view, self._replayer = view, replayer
        self._typed = ""
        self._playing: Worker[None] | None = None

    def on_mount(self) -> None:
        self._playing = self.run_worker(self._replayer.play(self))

    def typed(self, text: str) -> None:
        self._typed = text
        self.redraw()

    async def heard_out(self, seconds: float) -> None:
        voice = self._view.voice
        while voice.playing and voice.heard_of_reply < seconds:
            await asyncio.sleep(0.05)

    def _draw_typing(self, width: int) -> list[Line]:
        text = (clean(self._typed), PLAIN) if self._typed else ("A replay: nothing is sent.", MUTED)
        return wrap([text], width)[-8:]

    def action_pause(self) -> None:
        self._run(paused=not self._replayer.paused, stepping=False)

    def action_step(self) -> None:
        self._view.voice.stop_sound()
        self._replayer.released = self._replayer.at_input
        self._run(paused=False, stepping=True)

    def _run(self, paused: bool, stepping: bool) -> None:
        self._replayer.paused, self._replayer.stepping = paused, stepping
        self._view.voice.pause(paused)
        self._view.main.redraw_bars()

    def action_speed(self, step: int) -> None:
        self._replayer.change_speed(step)
        self._view.main.redraw_bars()

    def action_back(self) -> None:
        self._go_to(self._replayer.previous_input())

    def action_seek(self, end: bool) -> None:
        self._go_to(len(self._replayer.records) if end else 1)

    def _go_to(self, position: int) -> None:
        if self._playing:
            self._playing.cancel()
        replayer, opened, main = self._replayer, self._view.opened, self._view.main
        replayer.seek(position)
        replayer.paused = True
        main.attempt(main.take_up(opened._replace(session=replayer.session)))
