"""Draws charts and pictures in the background, as they come into view."""

from collections.abc import Callable

from textual.cache import LRUCache
from textual.widget import Widget

from tui.render.charts import ChartRenderer
from tui.render.figures import Figure, figure_lines
from tui.render.lines import MUTED, Line, crop
from tui.ui.transcript.blocks import Piece
from tui.ui.widgets.paint import painter

_Size = tuple[int, int | None, str | None]


class FigureCache:
    def __init__(self, owner: Widget, charts: ChartRenderer, drawn: Callable[[], None]) -> None:
        self._owner, self._charts, self._drawn = owner, charts, drawn
        # An item keeps its figure alive, or Python could give the figure's id to another.
        self._pictures: LRUCache[int, tuple[Figure, _Size, list[Line]]] = LRUCache(100)
        self._drawing: set[int] = set()

    def piece(self, figure: Figure, width: int, height: int | None) -> Piece:
        """Return the figure. Until it is drawn at this size, return an older drawing or a note."""
        app = self._owner.app
        size = width, height, None if app.no_color else painter(app).background
        waiting: list[Line] = [[("Drawing…", MUTED)]]
        _, drawn_size, lines = self._pictures.get(id(figure)) or (figure, None, waiting)
        if drawn_size != size and id(figure) not in self._drawing:
            self._drawing.add(id(figure))
            self._owner.run_worker(self._draw(figure, size))
        return (id(figure), drawn_size), lambda: [crop(line, width) for line in lines]

    async def _draw(self, figure: Figure, size: _Size) -> None:
        lines = await figure_lines(figure, self._charts, *size)
        self._pictures.discard(id(figure))
        self._pictures[id(figure)] = figure, size, lines
        self._drawing.discard(id(figure))
        self._drawn()
