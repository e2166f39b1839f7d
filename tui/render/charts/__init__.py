"""Vega-Lite charts in terminal cells. The heavy modules load only in the studio's child."""

from tui.render.charts.renderer import ChartRenderer

__all__ = ["ChartRenderer"]
