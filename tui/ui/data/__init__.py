"""The Data pane and its grid."""

from tui.ui.data.full_screen import open_table
from tui.ui.data.pane import DataPane

__all__ = ["DataPane", "open_table"]
