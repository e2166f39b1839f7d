"""Vega-Lite charts in terminal cells. The heavy modules load only in the studio's child."""

from tui.render.charts.studio import ChartStudio

__all__ = ["ChartStudio"]
