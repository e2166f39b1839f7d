"""A conversation as one HTML file that loads nothing and runs nothing."""

from tui.export.page.document import to_page

__all__ = ["to_page"]
