"""Vega-Lite charts in terminal cells. Heavy modules load only in a child process."""

from tui.render.charts.renderer import ChartRenderer

__all__ = ["ChartRenderer"]
