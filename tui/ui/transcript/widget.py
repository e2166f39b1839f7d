"""The transcript's cursor, keys and search."""

import asyncio
import time
from itertools import chain, islice, takewhile

from textual.binding import Binding
from textual.message import Message

from models.entries import Turn
from models.events import Chart
from tui.conversation.audience import FullView
from tui.core.introduction import introduction
from tui.core.session import Session
from tui.interpreter import BUSY_LOOP_SECONDS
from tui.render.charts import ChartRenderer
from tui.render.figures import Figure
from tui.render.lines import TextStyle
from tui.ui.transcript.abilities import abilities
from tui.ui.transcript.blocks import EntryBlock, Piece
from tui.ui.transcript.figure_cache import FigureCache
from tui.ui.transcript.layout import Layout, Place
from tui.ui.transcript.search import matches
from tui.ui.transcript.window import Window
from tui.ui.widgets.other_programs import open_link

QUESTION_ROWS = 5  # the most that stay above an answer at rest

_ROWS_AROUND_CHAT = 5  # the header, "more below", the prompt with its rule, and the status line
_CHART_ROWS = 26  # a taller chart gains nothing, except on a stage


class Transcript(Window):
    BINDINGS = [
        Binding("up,k", "step(-1)", "Previous block", show=False, id="chat.previous"),
        Binding("down,j", "step(1)", "Next block", show=False, id="chat.next"),
        Binding("home", "first", "First message", show=False, id="chat.first"),
        Binding("end", "latest", "Latest message", show=False, id="chat.latest"),
        Binding("enter,space", "act('open')", "open", id="chat.open"),
        Binding("c", "act('copy')", "copy", id="chat.copy"),
        Binding("s", "act('save')", "save", id="chat.save"),
        Binding("d", "act('data')", "rows", id="chat.data", tooltip="Open its rows"),
        Binding("v", "act('chart')", "chart", id="chat.chart", tooltip="Chart its table"),
        Binding(
            "o",
            "act('outside')",
            "open outside",
            id="chat.outside",
            tooltip="Open in another program",
        ),
        Binding("e", "act('rewind')", "change", id="chat.rewind", tooltip="Rewind to here"),
        Binding("t", "act('trace')", "trace", id="chat.trace", tooltip="Show its turn's trace"),
        Binding("n", "find_again", "next match", id="chat.find_again"),
        *(Binding(str(n), f"screen.choose({n})", show=False) for n in range(1, 10)),
    ]

    class Act(Message):
        def __init__(self, name: str, block: EntryBlock) -> None:
            super().__init__()
            self.name, self.block = name, block

    class Moved(Message):
        """The cursor moved, or the transcript began or stopped following the end."""

    def __init__(
        self,
        session: Session,
        shown: FullView,
        charts: ChartRenderer,
        large_figures: bool = False,
        follows_to_end: bool = False,
    ) -> None:
        super().__init__()
        self._welcome = Turn(0, 0, 0, 0, "done")
        self._introduced: object = None  # what was known when the introduction was made
        self.session = session
        self.shown = shown
        self._large_figures = large_figures
        self._follows_to_end = follows_to_end
        self._latest = self._welcome
        self._newest: Turn | None = None  # the turn that `rest` was set for
        self._rest_awaits_size = False  # `rest` was set before the question's rows were known
        self.document = Layout(self)
        self._figures = FigureCache(self, charts, self.redraw)
        self._sought = ""

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw(afresh=True))
        self.sync()

    def sync(self) -> None:
        turns = self.shown.turns()
        self._latest = turns[-1] if turns[-1].number else self._welcome
        introduced = self._introduce()  # which moves every block after the introduction
        self.document.sync([self._welcome, *turns], from_first=introduced)
        # An answer with no question, such as a greeting or a saved body, is in turn 0.
        newest = turns[-1] if turns[-1].entries else self._latest
        is_new, self._newest = newest is not self._newest, newest
        if newest.state == "failed" or self._follows_to_end:
            self.rest = None  # a failure is at the end, and must be seen
        elif is_new or (introduced and self.rest):
            self.rest, self._rest_awaits_size = self._start_of_latest(), not self.size.height
        self.redraw()

    def _lay_out(self, afresh: bool = False) -> None:
        if self._rest_awaits_size and self.size.height and self.rest:
            self.document.forget_lines()
            self.rest, self._rest_awaits_size = self._start_of_latest(), False
        super()._lay_out(afresh)

    def _start_of_latest(self) -> Place:
        """Return the place of the latest question, or of its last lines if it is long."""
        if self._newest is self._welcome:
            return Place(0)
        question = self.document.last_turn
        if not (self._latest.number and self.size.height):  # it has no height before a layout
            return Place(question)
        rows = islice(self.document.backward(Place(question + 1)), QUESTION_ROWS)
        return max(Place(question), min(place for place, _ in rows))

    def follow_from_end(self) -> None:
        """Go to the end, and let whatever comes next come to rest at its own start."""
        self.action_latest()
        if self.rows and not self._follows_to_end:
            self.rest = max(self._start_of_latest(), self.rows[-QUESTION_ROWS:][0][0])

    def _introduce(self) -> bool:
        """Bring the introduction up to date, and return whether it changed."""
        info = self.session.agent
        known = id(info.description), id(info.recent), info.error, self.session.conversation.start
        if known == self._introduced:
            return False
        self._introduced, self._welcome.entries = known, introduction(self.session, self.shown)
        return True

    def seconds(self, turn: Turn) -> float:
        return self.session.seconds(turn)

    @property
    def offering(self) -> Turn | None:
        """The turn whose choices can be sent."""
        return None if self.session.conversation.ended else self._latest

    def figure(self, figure: Figure) -> Piece:
        """Return a chart that fits the window with its title and legend, or a picture."""
        room = max(1, self.app.size.height - _ROWS_AROUND_CHAT)
        height = min(room, _CHART_ROWS)
        if self._large_figures:
            return self._figures.piece(figure, self.width, max(height, room * 3 // 4))
        width = min(self.width, 120)
        return self._figures.piece(figure, width, height if isinstance(figure, Chart) else None)

    @property
    def block(self) -> EntryBlock | None:
        if self.cursor is None or not 0 <= self.cursor < len(self.document.blocks):
            return None
        block = self.document.blocks[self.cursor]
        return block if isinstance(block, EntryBlock) else None

    def show_from(self, place: Place | None) -> None:
        super().show_from(place)
        self.post_message(self.Moved())

    def focus_on_click(self) -> bool:
        return False  # after a click on a button or a link, typing still goes to the prompt

    def clicked(self, place: Place, style: TextStyle) -> None:
        if style.link:
            open_link(self.app, style.link)
        elif style.action.startswith("choose:"):
            self.call_later(self.run_action, f"screen.choose({style.action[7:]})")
        else:
            self.cursor = place.block
            if style.action:
                self.action_act(style.action)
            else:
                self.focus()
            self.show_from(self.top)

    def on_focus(self) -> None:
        visible = [place.block for place, _ in self.rows]
        if self.cursor not in visible:
            self.cursor = visible[-1] if visible else len(self.document.blocks) - 1
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "act":
            return bool(self.block and parameters[0] in abilities(self.block, self.shown))
        return bool(self._sought) if action == "find_again" else True

    def action_act(self, name: str) -> None:
        if not (block := self.block):
            return
        if name == "open" and block.unfolded is not None:
            block.unfolded = not block.unfolded
            self.marked = None
            self.show_from(self.rows[0][0])
            self._reveal(self.document.blocks.index(block), 1)
        else:
            self.post_message(self.Act(name, block))

    def action_step(self, direction: int) -> None:
        """Scroll through a block that is taller than the window, and then move to the next."""
        self.redraw()
        if self.cursor is None or not self.rows:
            return
        if direction < 0:
            beyond = next(self.document.backward(self.rows[0][0]), None)
        else:
            beyond = next(islice(self.document.forward(self.rows[-1][0]), 1, None), None)
        if beyond and beyond[0].block == self.cursor and beyond[0].piece:
            self.scroll_lines(direction * max(self.size.height // 2, 1))
            return
        blocks = self.document.blocks
        onward = range(self.cursor + direction, len(blocks) if direction > 0 else -1, direction)
        self.cursor = next((index for index in onward if blocks[index].entry), self.cursor)
        self._reveal(self.cursor, direction)

    def action_first(self) -> None:
        self.cursor = 0
        self.show_from(Place(0))

    def action_latest(self) -> None:
        self.cursor = len(self.document.blocks) - 1 if self.has_focus else None
        self.marked = self.rest = None
        self.show_from(None)

    def _reveal(self, index: int, direction: int) -> None:
        """Scroll just enough to show the block or, if it is too tall, its nearer end."""
        start = Place(index)
        screenful = list(islice(self.document.backward(Place(index + 1)), self.page_rows))
        last, top_to_show_end = screenful[0][0], screenful[-1][0]
        if start < self.rows[0][0]:
            self.show_from(max(start, top_to_show_end) if direction < 0 else start)
        elif last > self.rows[-1][0]:
            self.show_from(min(start, top_to_show_end))
        else:
            self.show_from(self.top)

    async def action_find_again(self) -> None:
        self.run_worker(self.find(self._sought), group="find", exclusive=True)

    async def find(self, text: str) -> bool:
        """Mark the previous match, wrapping round to the end. Return whether there is one."""
        self._sought = text
        here = min(self.marked)[0] if self.marked else Place(len(self.document.blocks))
        later = takewhile(lambda row: row[0] >= here, self.document.backward())
        yielded_at = time.monotonic()
        # A match that begins above this place may run on into these rows.
        reach = list(islice(self.document.forward(here), len(text)))[::-1]
        earlier = islice(
            matches(text, chain(reach, self.document.backward(here))), len(reach), None
        )
        for found in chain(earlier, matches(text, later)) if text.strip() else ():
            if found:
                self.marked, place = found, found[0][0]
                self.cursor = place.block
                above = list(islice(self.document.backward(place), self.size.height // 3))
                self.show_from(above[-1][0] if above else place)
                self.focus()
                return True
            if time.monotonic() - yielded_at > BUSY_LOOP_SECONDS:
                await asyncio.sleep(0.001)  # a key takes several turns of the loop to show
                yielded_at = time.monotonic()
        return False
