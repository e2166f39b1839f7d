"""Entries as text for a pipe, a file or a plain terminal."""

from collections.abc import Iterable

from models.entries import Entry, Reply
from models.events import Chart, Picture, Result
from models.tables import Table
from tui.render.charts import ChartRenderer
from tui.render.entries import Look, entry_lines, result_heading, sources_lines
from tui.render.figures import figure_lines
from tui.render.lines import UNBOUNDED, Line, TextStyle
from tui.render.markdown import Block, Document, cited
from tui.render.markdown.visible import unstyled
from tui.render.tables import exact_lines

CHART_WIDTH = 100

_ANSI_ROLES = {"primary": 34, "accent": 33, "success": 32, "warning": 33, "error": 31}


class TextRenderer:
    def __init__(self, charts: ChartRenderer, width: int = UNBOUNDED, colour: bool = False) -> None:
        self._charts = charts
        self._width = width
        self._colour = colour

    async def entry(self, entry: Entry) -> str:
        if isinstance(entry, Reply):
            return await self.blocks(reply_blocks(entry)) + self.sources(entry)
        if isinstance(entry, Chart | Picture):
            width = min(self._width, CHART_WIDTH)
            # The terminal's background is unknown, so figures are drawn to read without colour.
            return self._text(await figure_lines(entry, self._charts, width, None, None))
        if isinstance(entry, Result):
            heading = result_heading(entry.table, Look(UNBOUNDED, written=True))
            return self._text(heading) + self.table(entry.table)
        return self._text(entry_lines(entry, Look(self._width, written=True)))

    async def blocks(self, blocks: Iterable[Block]) -> str:
        texts = [
            "\n" + await self.entry(Chart(block.chart))
            if block.chart
            else self._text(block.lines(self._width))
            for block in blocks
        ]
        return "".join(texts)

    def table(self, table: Table) -> str:
        return self._text(exact_lines(table, len(table.rows)))

    def sources(self, reply: Reply) -> str:
        return self._text(sources_lines(reply, Look(self._width, written=True)))

    def _text(self, lines: Iterable[Line]) -> str:
        if self._colour:
            return "".join("".join(_coloured(*span) for span in line) + "\n" for line in lines)
        return "".join(unstyled(line).rstrip(" ") + "\n" for line in lines)


def reply_blocks(reply: Reply) -> list[Block]:
    document = Document()
    document.append(cited(reply))
    return document.blocks


def _coloured(text: str, style: TextStyle) -> str:
    """Style the text with the terminal's own sixteen colours, which suit its background."""
    faint = style.colour in ("muted", "quiet", "faint")
    flags = {1: style.bold, 2: faint, 3: style.italic, 4: style.underline, 9: style.strike}
    codes = [code for code, applies in flags.items() if applies]
    if style.colour in _ANSI_ROLES:
        codes.append(_ANSI_ROLES[style.colour])
    return f"\x1b[{';'.join(map(str, codes))}m{text}\x1b[0m" if codes else text
