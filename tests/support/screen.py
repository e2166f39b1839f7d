"""Runs the real app with no terminal, and reads what it shows."""

import asyncio
from contextlib import asynccontextmanager, closing

from textual import events

from tests.support.waiting import until
from tui.core.flags import Flags
from tui.core.workspace import Workspace
from tui.ui.app import Callboard


class Screen:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot
        self.press = pilot.press

    @property
    def view(self):
        return self.app.main.view

    @property
    def session(self):
        return self.view.session

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def laid_out(self):
        """Until then, `text` mixes old places with new content, which no terminal is sent."""
        return not (self.app._batch_count or self.app.screen._layout_required)

    async def sees(self, text, wanted=True):
        await until(
            lambda: self.laid_out and (text in self.text) == wanted,
            explain=lambda: f"{text!r}\n{self.text}",
        )

    async def loses(self, text):
        await self.sees(text, wanted=False)

    async def waits_for_a_dialog(self, wanted=True):
        await until(lambda: (self.app.screen is not self.app.main) == wanted and self.app.focused)

    async def type(self, text):
        """All at once, as a fast typist would. Pilot would wait after each key."""
        for character in text:
            key = events.Key(character, character)
            key.set_sender(self.app)
            self.app.post_message(key)
        await self.pilot.pause()

    async def say(self, text):
        await self.type(text)
        await self.press("enter")

    async def settled(self, turn):
        """Wait until this turn has stopped running, and that is on the screen."""

        def over():
            latest = self.view and self.session.conversation.turn
            return latest and latest.number == turn and latest.state != "running"

        await until(lambda: over() and not self.session.busy, explain=lambda: self.text)
        frames, ended = self.view._frames, asyncio.get_running_loop().time()
        await until(lambda: not frames._next or frames._drawn_at > ended)
        await self.loses("working")

    def place_of(self, text):
        lines = enumerate(self.text.split("\n"))
        return next((line.index(text), y) for y, line in lines if text in line)

    async def aim_at(self, text):
        """Its place once the layout rests, since a pane takes several passes to open."""
        places = []
        while len(places) < 3 or len(set(places[-3:])) > 1:
            await self.pilot.pause()
            await self.sees(text)
            places.append(self.place_of(text))
        return places[-1]

    async def click(self, text):
        await self.pilot.click(offset=await self.aim_at(text))


@asynccontextmanager
async def open_screen(target="demo:support", size=(120, 36), opener=None, **flags):
    """`flags` are those of the command line. `opener` stands in for a target."""
    given = Flags()
    vars(given).update(flags)
    with closing(Workspace(given, attended=True)) as workspace:
        workspace.demo_pace = 0
        app = Callboard(workspace, opener or (lambda sessions: sessions.open(target)))
        async with app.run_test(size=size, notifications=True) as pilot:
            await until(lambda: app.main.error or app.main.ready.is_set())
            assert not app.main.error
            yield Screen(app, pilot)
