"""Turns Markdown into styled lines while it streams in.

`document` cuts the text into lines, `scanner` finds the lists and quotes around each, and
`open_blocks` gathers them into `blocks` of bounded size. `inline` reads the markup within a
block when the block is asked for its lines. The screen, `ask`, the exports and `check` all read
an answer through these blocks. Where the meaning of markup is in doubt, its characters stay.
"""

from tui.render.markdown.blocks import Block
from tui.render.markdown.citations import cited
from tui.render.markdown.document import Document, markdown_lines
from tui.render.markdown.visible import visible_text

__all__ = ["Block", "Document", "cited", "markdown_lines", "visible_text"]
