"""Stands in for the prompt during a replay: shows the typing, and takes the replay's keys."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from textual.binding import Binding
from textual.worker import Worker

from tui.core.replay import Replayer
from tui.render.lines import MUTED, PLAIN, Line, clean
from tui.render.wrap import wrap
from tui.ui.session.view import SessionView
from tui.ui.widgets.caption import Caption


class ReplayControls(Caption, can_focus=True):
    DEFAULT_CSS = "ReplayControls { width: 1fr; }"
    BINDINGS = [
        Binding("space", "pause", "play or pause", id="replay.pause"),
        Binding(
            "enter,right,ctrl+l", "step", "step", id="replay.step", tooltip="Step to the next input"
        ),
        Binding("left", "back", "back", id="replay.back", tooltip="Go back one input"),
        Binding("plus,equals_sign", "speed(1)", "faster", id="replay.faster"),
        Binding("minus", "speed(-1)", "slower", id="replay.slower"),
        Binding(
            "slash",
            "app.begin_command('/')",
            "Type a command",
            show=False,
            priority=True,
            id="replay.command",
        ),
        Binding("end", "seek(True)", "To the end", show=False, id="replay.end"),
        Binding("home", "seek(False)", "To the start", show=False, id="replay.start"),
    ]

    def __init__(
        self,
        view: SessionView,
        replayer: Replayer,
        seek: Callable[[int], Coroutine[Any, Any, None]],
    ) -> None:
        """`seek` puts a view of the replay at another position in the place of this one."""
        super().__init__(self._draw_typing, self)
        self._view, self._replayer, self._seek = view, replayer, seek
        self._typed = ""
        self._playing: Worker[None] | None = None

    def set_in_front(self, in_front: bool) -> None:
        """Start the replay when it first shows, and pause it whenever it is hidden."""
        self.display = in_front
        if not in_front:
            self._replayer.pause(True)
        elif not self._playing:
            self._playing = self.run_worker(self._replayer.play(self))

    def typed(self, text: str) -> None:
        self._typed = text
        self.redraw()

    def paused(self) -> None:
        self._view.around.redraw_bars()

    async def wait_for_sound(self, seconds: float) -> None:
        sound = self._view.sound
        while sound.playing and sound.heard_of_reply < seconds:
            await asyncio.sleep(0.05)

    def _draw_typing(self, width: int) -> list[Line]:
        idle = "A replay: nothing is sent."
        if self._view.shown.shows_details and self._view.session.conversation.turn.number:
            idle += " Type /compare or /rewind to try it again."
        text = (clean(self._typed), PLAIN) if self._typed else (idle, MUTED)
        return wrap([text], width)[-8:]

    def action_pause(self) -> None:
        if self._replayer.paused:
            self._replayer.resume(stepping=False)
        else:
            self._replayer.pause(True)
        self._show_state()

    def action_step(self) -> None:
        self._view.sound.stop()
        self._replayer.resume(stepping=True)
        self._show_state()

    def _show_state(self) -> None:
        self._view.sound.pause(self._replayer.paused)
        self._view.around.redraw_bars()

    def action_speed(self, step: int) -> None:
        self._replayer.change_speed(step)
        self._view.around.redraw_bars()

    def action_back(self) -> None:
        self._go_to(self._replayer.previous_input())

    def action_seek(self, end: bool) -> None:
        self._go_to(len(self._replayer.records) if end else 1)

    def _go_to(self, position: int) -> None:
        if self._playing:
            self._playing.cancel()
        self.app.run_worker(self._seek(position))  # the app's, since this widget will be removed
