"""Resolves reference links, whose definitions may come anywhere in a text."""

import re
from functools import partial

from msgspec.structs import replace

from tui.render.markdown.blocks import Block, Code, Paragraph, Rows, revised
from tui.render.markdown.emphasis import CODE_SPAN

# Only an address makes a definition, so "[Note]: important" is prose.
_DEFINITION = re.compile(
    r"""^\[([^\[\]\n]{1,200})\]: *\n?<?((?:https?://|mailto:)[^\s<>]+)>?( +["'(].*["')])? *$\n?""",
    re.MULTILINE | re.IGNORECASE,
)
# A lone [1] is a citation, and keeps its brackets.
_USE = re.compile(
    rf"{CODE_SPAN}|\\.|\[(?!\d+\])(?P<text>[^\[\]]{{1,1000}})\](?:\[(?P<label>[^\[\]]{{0,200}})\])?"
    r"(?!\(|: *\n?<?(?:https?://|mailto:))"
)


def has_definition(block: Block) -> bool:
    return "]:" in block.text and type(block) is Paragraph and bool(_DEFINITION.search(block.text))


def may_be_resolved(block: Block) -> bool:
    """Return whether a later definition, or a later use of one, could change the block."""
    text = "".join([block.text, *(block.header if isinstance(block, Rows) else ())])
    if isinstance(block, Code) or "[" not in text:
        return False
    return has_definition(block) or any(use["text"] for use in _USE.finditer(text))


def resolved(blocks: list[Block]) -> list[Block]:
    """Write each reference as an inline link, and leave out the definitions that were used."""
    destinations: dict[str, str] = {}
    for block in filter(has_definition, blocks):
        for label, address, title in _DEFINITION.findall(block.text):
            destinations.setdefault(_key(label), f"<{address}>{title}")
    used: set[str] = set()

    def as_link(use: re.Match[str]) -> str:
        if use["text"] and (key := _key(use["label"] or use["text"])) in destinations:
            used.add(key)
            return f"[{use['text']}]({destinations[key]})"
        return use[0]

    def with_links(block: Block) -> Block:
        if not may_be_resolved(block):
            return block
        link = partial(_USE.sub, as_link)
        if isinstance(block, Rows):
            header, above = (tuple(map(link, cells)) for cells in (block.header, block.above))
            return replace(block, text=link(block.text), header=header, above=above)
        return replace(block, text=link(block.text))

    def if_unused(definition: re.Match[str]) -> str:
        label, address, title = definition.groups("")
        was_shown = _key(label) in used and destinations[_key(label)] == f"<{address}>{title}"
        return "" if was_shown else definition[0]

    def without_definitions(block: Block) -> Block:
        if not has_definition(block):
            return block
        return replace(block, text=_DEFINITION.sub(if_unused, block.text))

    return revised(revised(blocks, with_links), without_definitions)


def _key(label: str) -> str:
    return " ".join(label.split()).casefold()
