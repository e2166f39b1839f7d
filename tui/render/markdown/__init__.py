"""Markdown to lines, as it streams in.

`document` cuts the text into lines, `scanner` finds the lists and quotes around each, and
`drafts` gathers them into `blocks` of bounded size. None of that parses any inline markup:
`inline` does so, with markdown-it, when a block is asked for its lines.
"""

from tui.render.markdown.blocks import Block
from tui.render.markdown.citations import cited
from tui.render.markdown.document import Document, markdown_lines

__all__ = ["Block", "Document", "cited", "markdown_lines"]
