"""The compared turns in one scrolling window, so that the two sides stay aligned."""

from itertools import islice

from textual.binding import Binding
from textual.message import Message

from models.entries import Turn
from tui.compare.comparison import Comparison
from tui.compare.differences import TurnDifferences
from tui.compare.lines import column_width
from tui.compare.pairs import TurnPair
from tui.render.charts import ChartRenderer
from tui.render.charts.shared_colours import with_shared_colours
from tui.render.figures import Figure
from tui.render.lines import TextStyle
from tui.ui.compare.blocks import AnswersBlock, InputBlock, SideViewport, VerdictBlock
from tui.ui.transcript.blocks import Piece
from tui.ui.transcript.figure_cache import FigureCache
from tui.ui.transcript.layout import Layout, Place
from tui.ui.transcript.window import Window
from tui.ui.widgets.other_programs import open_link

BLOCKS_A_TURN = 3  # its input, its answers and its verdict


class ComparedTurns(Window):
    BINDINGS = [
        Binding("up,k", "step(-1)", "Previous turn", show=False, id="compare.previous"),
        Binding("down,j", "step(1)", "Next turn", show=False, id="compare.next"),
        Binding(
            "enter,space",
            "open",
            "detail",
            id="compare.open",
            tooltip="Show or hide the turn's detail",
        ),
        Binding("n", "next_difference", "next difference", id="compare.difference"),
        Binding(
            "s",
            "screen.command('save')",
            "save",
            id="compare.save",
            tooltip="Save the comparison, or a side",
        ),
        Binding("home", "first", "First turn", show=False, id="compare.first"),
        Binding("end", "latest", "Latest turn", show=False, id="compare.latest"),
    ]

    class Moved(Message):
        """The window has scrolled."""

    offering: Turn | None = None

    def __init__(self, comparison: Comparison, charts: ChartRenderer) -> None:
        super().__init__()
        self._comparison = comparison
        self._recoloured: dict[int, TurnDifferences] = {}  # the latest one of each turn's number
        self.document = Layout(self)
        figures = FigureCache(self, charts, self.sync)
        names = comparison.labels
        self._sides = [
            SideViewport(name, side.session.seconds, figures)
            for name, side in zip(names, comparison.sides, strict=True)
        ]

    def seconds(self, turn: Turn) -> float:
        return turn.seconds

    def figure(self, figure: Figure) -> Piece:
        return self._sides[0].figure(figure)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.sync(afresh=True))
        self.sync()

    def sync(self, afresh: bool = False) -> None:
        blocks = self.document.blocks
        for pair in self._comparison.pairs[len(blocks) // BLOCKS_A_TURN :]:
            blocks.append(InputBlock(pair))
            blocks += AnswersBlock(pair, self._sides), VerdictBlock(pair, self._sides)
        for pair in self._comparison.pairs:
            self._share_colours(pair)
        for side in self._sides:
            side.revision += 1
        self.redraw(afresh)
        if self.has_focus and self.cursor is None:
            self.on_focus()

    def _share_colours(self, pair: TurnPair) -> None:
        turn = pair.differences
        if not (turn and turn.left and turn.right) or self._recoloured.get(pair.number) is turn:
            return
        self._recoloured[pair.number] = turn
        charts = with_shared_colours(turn.left.chart, turn.right.chart)
        for side in self._sides:
            side.recoloured |= charts

    def rest_at_latest(self) -> None:
        """Follow the newest turn until its question reaches the top, as the chat does."""
        self.action_latest()
        self.rest = Place((len(self._comparison.pairs) - 1) * BLOCKS_A_TURN)

    @property
    def verdict_below(self) -> TurnDifferences | None:
        """The newest turn's verdict, while the window rests above it."""
        is_resting = self.more_below and not self.top
        return self._comparison.pairs[-1].differences if is_resting else None

    def show_from(self, place: Place | None) -> None:
        super().show_from(place)
        self.post_message(self.Moved())

    def _lay_out(self, afresh: bool = False) -> None:
        for side in self._sides:
            side.width, side.has_colour = column_width(self.width), not self.app.no_color
        super()._lay_out(afresh)

    def focus_on_click(self) -> bool:
        return False  # a click on a fold or a link leaves the prompt its keys

    def clicked(self, place: Place, style: TextStyle) -> None:
        block = self.document.blocks[place.block]
        self.cursor = _verdict_of(place.block)
        if style.link:
            open_link(self.app, style.link)
        elif style.action.startswith("fold:") and isinstance(block, AnswersBlock):
            block.fold(*map(int, style.action.split(":")[1:]))
            self.top = self.rows[0][0]
            self.sync()
        elif style.action and isinstance(block, VerdictBlock):
            self.action_open()
        else:
            self.focus()
            self.redraw()

    def on_focus(self) -> None:
        if self.rows and not self._is_visible(self.cursor):
            self.cursor = _verdict_of(self.rows[-1][0].block)
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def action_open(self) -> None:
        if self.cursor is None or not self.rows:
            return
        if isinstance(block := self.document.blocks[self.cursor], VerdictBlock):
            block.unfolded, self.marked = not block.unfolded, None
            self._reveal(self.cursor)

    def action_step(self, direction: int) -> None:
        """Scroll through a turn that is taller than the window, and then go to the next."""
        if self.cursor is None or not self.rows:
            return
        wanted = self.cursor + direction * BLOCKS_A_TURN
        exists = 0 <= wanted < len(self.document.blocks)
        if not (exists and self._is_visible(wanted)):
            self.scroll_lines(direction * max(self.size.height // 2, 1))
        if exists and self._is_visible(wanted):
            self.cursor = wanted
            self.redraw()

    def action_next_difference(self) -> None:
        """Unfold the next turn that is not the same. After the last comes the first again."""
        verdicts = [
            (index, block)
            for index, block in enumerate(self.document.blocks)
            if isinstance(block, VerdictBlock) and block.pair.differences
            if block.pair.differences.verdict != "same"
        ]
        here = self.cursor or 0
        onward = [
            (i, block) for i, block in verdicts if i > here or (i == here and not block.unfolded)
        ]
        for self.cursor, block in (onward or verdicts)[:1]:
            block.unfolded = True
            self._reveal(self.cursor)

    def action_first(self) -> None:
        self.cursor = _verdict_of(0) if self.document.blocks else None
        self.show_from(Place(0))

    def action_latest(self) -> None:
        blocks = self.document.blocks
        self.cursor = len(blocks) - 1 if blocks and self.has_focus else None
        self.rest = None
        self.show_from(None)

    def _is_visible(self, index: int | None) -> bool:
        return any(place.block == index and place.piece for place, _ in self.rows)

    def _reveal(self, index: int) -> None:
        """Show a verdict with as much of its detail as fits, and above it the rest of its turn."""
        screenful = list(islice(self.document.backward(Place(index + 1)), self.size.height))
        if screenful and not (self._is_visible(index) and screenful[0][0] <= self.rows[-1][0]):
            self.show_from(min(Place(index), screenful[-1][0]))
        elif self.rows:
            self.show_from(self.rows[0][0])


def _verdict_of(index: int) -> int:
    """Return the index of the verdict in a block's turn."""
    return index - index % BLOCKS_A_TURN + BLOCKS_A_TURN - 1
