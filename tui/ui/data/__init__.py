"""The Data pane and its grid."""

from tui.ui.data.pane import DataPane
from tui.ui.data.view import open_table

__all__ = ["DataPane", "open_table"]
