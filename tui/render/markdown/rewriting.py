"""Writes Markdown that other readers show as Callboard does, with no HTML and no images in it.

Remote Markdown is written again from its blocks, not patched: readers disagree on where code
ends, and whatever one of them sees outside code could be live.
"""

import re
from itertools import groupby
from urllib.parse import quote

from tui.render.code import is_known
from tui.render.lines import Line, plain
from tui.render.markdown.blocks import (
    Block,
    Code,
    Heading,
    Paragraph,
    Rows,
    Rule,
    passages_of,
    rows_of,
    source_of,
)
from tui.render.markdown.document import whole_blocks
from tui.render.markdown.inline import passages
from tui.render.markdown.margins import BULLETS, Container, Margin
from tui.render.markdown.passage import Passage, is_code, is_destination

BREAK = "  \n"

_MARK = re.compile(
    r"(?P<citation>\[\d+\](?![(:]))"
    r"|[\\`*\[\]<|~${]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|[!#]$"
)
_STARTS_A_BLOCK = re.compile(r"^(?:(?=[-+=:>]|#+(?: |$))|\d+(?=[.)](?: |$)))")
_EMPHASES = (("strike", "~~"), ("bold", "**"), ("italic", "*"))
_DELIMITERS = {"<": "---", "^": ":-:", ">": "--:"}


def rewritten(text: str, demote: int) -> str:
    """Return the text as safe Markdown, with its headings lowered by `demote` levels."""
    lines: list[str] = []
    after_text = False
    around: tuple[Container, ...] = ()
    for pieces in whole_blocks(text):
        block = pieces[0]
        margin = block.margin._replace(containers=_numbered_apart(around, block.margin))
        around = margin.containers
        prefixes = margin.prefixes("> ", ("- ", "* "))
        source = _source(pieces, demote)
        is_text = type(block) is Paragraph and bool(source)
        is_item = margin.entered < len(margin.containers)
        if lines and (margin.gap or not (after_text and is_text and is_item)):
            lines.append(prefixes.gap)
        first, *rest = source.split("\n")
        lines += [prefixes.first + first, *(prefixes.rest + line for line in rest)]
        after_text = is_text
    return "\n".join(lines)


def _numbered_apart(around: tuple[Container, ...], margin: Margin) -> tuple[Container, ...]:
    """Return the block's containers, with a new list wherever a number does not follow the last.

    Readers count up from a list's first number. A change between "." and ")" starts another list.
    """
    shared = margin.entered
    new = list(margin.containers[shared:])
    if new and len(around) > shared and (last := around[shared].number) is not None:
        sign = around[shared].sign
        if (number := new[0].number) is not None:
            new[0] = new[0]._replace(sign=sign if number == last + 1 else ".)".replace(sign, ""))
    return (*around[:shared], *new)


def escaped(text: str) -> str:
    """Escape one clean line, so that none of it is read as Markdown."""
    return _as_line(_escape_marks(text))


def link(label: str, url: str) -> str:
    """Return a link whose label is Markdown already."""
    address = quote(url, safe=":/?#@!$&*+,;=%")
    return f"<{address}>" if label == _escape_marks(address) else f"[{label}]({address})"


def fenced(text: str, language: str) -> str:
    # Some readers run the fences of diagram languages, which Pygments does not know.
    fence = _ticks(text, 3)
    return f"{fence}{language if is_known(language) else ''}\n{text}\n{fence}"


def _source(pieces: list[Block], demote: int) -> str:
    match block := pieces[0]:
        case Code():
            return fenced(source_of(pieces), block.language)
        case Rule():
            return "___"
        case Heading():
            title = " ".join(_spans(spans) for _, spans in passages_of(pieces))
            return f"{'#' * min(block.level + demote, 6)} {title}"
        case Rows():
            rows = [[*map(_cell, row)] for row in (block.header, *rows_of(pieces))]
            rows.insert(1, [_DELIMITERS[align] for align in block.aligns])
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return BREAK.join(map(_passage, passages_of(pieces)))


def _passage(passage: Passage) -> str:
    marker = passage.marker.replace(BULLETS[0], "- ").replace(BULLETS[1], "- ")
    return marker + _as_line(_spans(passage.spans))


def _cell(text: str) -> str:
    """Write a cell. Code that holds a pipe becomes text, since a reader may end the cell there."""
    lines = []
    for marker, spans in passages(text):
        safe = [(s, style._replace(background="") if "|" in s else style) for s, style in spans]
        lines.append(marker + _spans(safe))
    return "<br>".join(lines)


def _spans(spans: Line, depth: int = 0) -> str:
    if depth == len(_EMPHASES):
        return _links([span for span in spans if not is_destination(span[1])])
    style, mark = _EMPHASES[depth]
    runs = [(is_on, [*run]) for is_on, run in groupby(spans, lambda span: getattr(span[1], style))]
    written = []
    for index, (is_on, run) in enumerate(runs):
        if not is_on:
            written.append(_spans(run, depth + 1))
            continue
        before = plain(runs[index - 1][1])[-1:] if index else ""
        after = plain(runs[index + 1][1])[:1] if index + 1 < len(runs) else ""
        head, text, tail = (_spans(part, depth + 1) for part in _trimmed(run, before, after))
        core = text.strip()
        written += [head, text.replace(core, mark + core + mark, 1) if core else text, tail]
    return "".join(written)


def _trimmed(run: Line, before: str, after: str) -> tuple[Line, Line, Line]:
    """Split emphasised spans into what must go before the marks, between them, and after them.

    CommonMark does not read a mark that stands between a letter and punctuation.
    """
    if not (before.isalnum() or after.isalnum()):
        return [], run, []
    letters = [(letter, style) for text, style in run for letter in text]
    edges = [
        index
        for index, (letter, style) in enumerate(letters)
        if letter.isalnum() and not (style.link or is_code(style))
    ]
    if not edges:
        return run, [], []
    start, end = (
        edges[0] if before.isalnum() else 0,
        edges[-1] + 1 if after.isalnum() else len(letters),
    )
    return letters[:start], letters[start:end], letters[end:]


def _links(spans: Line) -> str:
    written = []
    for url, run in groupby(spans, lambda span: span[1].link):
        label = "".join(
            (_code if code else _escape_marks)(plain(words))
            for code, words in groupby(run, lambda span: is_code(span[1]))
        )
        written.append(link(label, url) if url else label)
    return "".join(written)


def _code(text: str) -> str:
    ticks = _ticks(text, 1)
    space = " " if "`" in text or text != text.strip() else ""
    return ticks + space + text + space + ticks


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def _escape_marks(text: str) -> str:
    return _MARK.sub(lambda mark: mark["citation"] or "\\" + mark[0], text)


def _as_line(source: str) -> str:
    return _STARTS_A_BLOCK.sub(r"\g<0>\\", source.strip(" "), count=1)
