"""Charts and pictures with their captions: the entries that take time to draw."""

from typing import TypeAlias

from models.events import Chart, Picture
from tui.render.charts import ChartRenderer
from tui.render.lines import Line, TextStyle, clean
from tui.render.wrap import wrap

Figure: TypeAlias = Chart | Picture


async def figure_lines(
    figure: Figure, charts: ChartRenderer, width: int, height: int | None, background: str | None
) -> list[Line]:
    """Return a figure's lines, with a caption below that opens it."""
    if isinstance(figure, Chart):
        lines = await charts.draw(figure.spec, width, height, background)
        caption = f"Chart of {figure.result_name}" if figure.result_name else ""
    else:
        from tui.render.pictures import picture_lines

        lines = await picture_lines(figure, width, height, background, charts)
        caption = figure.alt
    below = wrap([(clean(caption), TextStyle("muted", action="open"))], width) if caption else []
    return lines + below
