"""The Tools pane, where the user plays the part of client tools."""

from tui.ui.tools.pane import ToolsPane

__all__ = ["ToolsPane"]
