"""Vega-Lite charts in terminal cells. The heavy modules load only in the studio's child."""

from tui.render.charts.specs import chart_table, chart_title
from tui.render.charts.studio import ChartStudio

__all__ = ["ChartStudio", "chart_table", "chart_title"]
