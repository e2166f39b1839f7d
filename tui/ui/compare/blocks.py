"""The blocks of a compared turn: its input, the two answers, and what differs between them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from models.entries import Turn, Utterance
from models.events import Chart
from tui.compare.detail import Charts, Part, detail_of
from tui.compare.differences import TurnDifferences
from tui.compare.lines import beside, column_width, part_lines
from tui.compare.pairs import TurnPair
from tui.render.entries import heading_line, question_lines
from tui.render.figures import Figure
from tui.render.lines import (
    ACCENT,
    ERROR,
    MUTED,
    WARNING,
    Line,
    crop,
    one_line,
    spread,
)
from tui.render.wrap import wrap
from tui.ui.transcript.blocks import Block, EntryBlock, Heading, Piece, Viewport
from tui.ui.transcript.figure_cache import FigureCache
from tui.ui.transcript.layout import Layout, Place

PIECE_LINES = 8
NAME_STYLE = ACCENT._replace(bold=True)
VERDICT_STYLES = {"same": MUTED, "different": WARNING, "not compared": ERROR}

_NO_TURN = Turn(0, 0, 0, 0, "done")


class SideViewport:
    """What one side's blocks need in order to draw. The window keeps it up to date."""

    offering: Turn | None = (
        None  # choices cannot be picked, since the sides may offer different ones
    )

    def __init__(self, name: str, seconds: Callable[[Turn], float], figures: FigureCache) -> None:
        self.name = name
        self.width = 0
        self.has_colour = True
        self.revision = 0  # it grows whenever the side's lines may have changed
        self.recoloured: dict[int, Chart] = {}  # to be drawn instead, by the original's identity
        self._seconds, self._figures = seconds, figures

    def seconds(self, turn: Turn) -> float:
        return self._seconds(turn)

    def figure(self, figure: Figure) -> Piece:
        figure = self.recoloured.get(id(figure), figure)
        return self._figures.piece(figure, min(self.width, 120), None)


class InputBlock(Block):
    def __init__(self, pair: TurnPair) -> None:
        super().__init__(_NO_TURN)
        self._pair = pair

    def body(self, index: int, viewport: Viewport) -> Piece:
        said, note = Utterance(0, self._pair.message), f"turn {self._pair.number}"
        return self, lambda: question_lines(said, viewport.width, note)


class _Answer:
    """One side's turn as lines, from the blocks that the chat itself uses."""

    def __init__(self, number: int, viewport: SideViewport) -> None:
        self._number, self._viewport = number, viewport
        self.layout = Layout(viewport)
        self._turn: Turn | None = None
        self._width = 0
        self._drawn_for: object = None
        self._lines: list[Line] = []

    def lines(self, turn: Turn | None) -> list[Line]:
        viewport = self._viewport
        if turn is not self._turn or viewport.width != self._width:
            self._turn, self._width, self.layout = turn, viewport.width, Layout(viewport)
        if self._drawn_for != (state := (id(turn), viewport.width, viewport.revision)):
            self._drawn_for, self._lines = state, self._draw(turn)
        return self._lines

    def _draw(self, turn: Turn | None) -> list[Line]:
        viewport = self._viewport
        name: Line = [(viewport.name, NAME_STYLE)]
        if not turn:
            return [name]
        timing = heading_line(turn, viewport.seconds(turn), viewport.width)[1:][-1:]
        lines = [spread(name, timing, viewport.width)]
        self.layout.sync([turn])
        blocks = self.layout.blocks
        first = sum(isinstance(b, Heading) or b.entry is turn.utterance for b in blocks[:2])
        if first < len(blocks):
            blocks[first].gap = False
        for place, line in self.layout.forward(Place(first)):
            folds = line and line[0][1].action == "open"
            lines.append(
                _with_action(line, f"fold:{self._number}:{place.block}") if folds else line
            )
        return lines


class AnswersBlock(Block):
    """The two answers: in columns, or one above the other where there is no room."""

    def __init__(self, pair: TurnPair, viewports: Sequence[SideViewport]) -> None:
        super().__init__(_NO_TURN)
        self._pair = pair
        self._answers = [_Answer(number, viewport) for number, viewport in enumerate(viewports)]

    def fold(self, side: int, index: int) -> None:
        block = self._answers[side].layout.blocks[index]
        if isinstance(block, EntryBlock) and block.unfolded is not None:
            block.unfolded = not block.unfolded

    def count(self, viewport: Viewport) -> int:
        left, right = self._sides()
        lines = len(left) + 1 + len(right) if _stacks(viewport) else max(len(left), len(right))
        return 1 + -(-lines // PIECE_LINES)

    def body(self, index: int, viewport: Viewport) -> Piece:
        left, right = self._sides()
        part = slice(index * PIECE_LINES, (index + 1) * PIECE_LINES)
        if _stacks(viewport):
            lines = [*left, [], *right][part]
            return tuple(map(tuple, lines)), lambda: lines
        left, right = left[part], right[part]
        key = tuple(map(tuple, left)), tuple(map(tuple, right))
        return key, lambda: beside(left, right, viewport.width)

    def _sides(self) -> list[list[Line]]:
        return list(map(_Answer.lines, self._answers, self._pair.turns))


class _Detail(NamedTuple):
    of: TurnDifferences
    parts: list[Part]


class VerdictBlock(Block):
    """One line that says what differs, and unfolds into the detail."""

    def __init__(self, pair: TurnPair, viewports: Sequence[SideViewport]) -> None:
        super().__init__(_NO_TURN)
        self.pair = pair
        self.unfolded = False
        self._viewports = viewports
        self._detail: _Detail | None = None

    def count(self, viewport: Viewport) -> int:
        return 2 + len(self._parts()) if self.pair.differences else 1

    def body(self, index: int, viewport: Viewport) -> Piece:
        turn, width = self.pair.differences, viewport.width
        assert turn
        if not index:
            style = VERDICT_STYLES[turn.verdict]._replace(action="open")
            line: Line = [(f"{'▾' if self.unfolded else '▸'} {one_line(turn.summary)}", style)]
            lines = wrap(line, width) if self.unfolded or not turn.found else [crop(line, width)]
            return tuple(map(tuple, lines)), lambda: lines
        part = self._parts()[index - 1]
        if isinstance(part, Charts):
            return self._charts(part, viewport)
        names = [side.name for side in self._viewports]
        key = self, id(self._detail), index
        return key, lambda: part_lines(part, names, width, marks=not self._viewports[0].has_colour)

    def _parts(self) -> list[Part]:
        if not (self.unfolded and (turn := self.pair.differences)):
            return []
        if not self._detail or self._detail.of is not turn:
            self._detail = _Detail(turn, list(detail_of(turn)))
        return self._detail.parts

    def _charts(self, charts: Charts, viewport: Viewport) -> Piece:
        pieces = [
            side.figure(chart) if chart else (None, list)
            for side, chart in zip(self._viewports, charts, strict=True)
        ]

        def draw() -> list[Line]:
            left, right = (lines() for _, lines in pieces)
            if _stacks(viewport):
                first, second = ([(side.name, NAME_STYLE)] for side in self._viewports)
                return [[("Charts", MUTED)], first, *left, second, *right]
            return [[("Charts", MUTED)], *beside(left, right, viewport.width)]

        return tuple(key for key, _ in pieces), draw


def _stacks(viewport: Viewport) -> bool:
    return column_width(viewport.width) == viewport.width


def _with_action(line: Line, action: str) -> Line:
    return [
        (text, style._replace(action=action) if style.action else style) for text, style in line
    ]
