"""CommonMark's block structure, found a line at a time.

markdown-it can only parse a text from its start, which a stream cannot afford at each chunk.
The tests hold this scanner against it. HTML blocks and link definitions are paragraphs here.
It departs from CommonMark where that would lose characters: see `_start` and `_next_item`.
"""

import re
from copy import copy

from msgspec.structs import replace

from tui.render.markdown.blocks import Block, Heading, Paragraph, Rule, revised
from tui.render.markdown.margins import QUOTE, Container, Margin
from tui.render.markdown.open_blocks import (
    OpenBlock,
    OpenFence,
    OpenIndentedCode,
    OpenParagraph,
    OpenTable,
)
from tui.render.markdown.tables import alignments, split_row

MAX_DEPTH = 12  # of lists and quotes; the markers of deeper ones are text

_FIRST_YEAR = 1000  # items that share a number from here up are not counted
_SURELY_COUNTED = 100  # this many items with one number stay counted, whatever follows
_SIGNS = frozenset(">-+*_=#`~|:0123456789")  # a line that starts otherwise is text
_FIGURE = r"[$€£¥₹]?[0-9]"
# A comparison (">= 18", "> $5"), a sum, a masked word, a number with a leading zero, or a count.
_IS_PROSE = re.compile(
    rf"> ?(?![0-9]+[.)] )[-=]?{_FIGURE}|\+ {_FIGURE}|>=(?!=)|\*{{4,}} *$|0[0-9]|# of |# *$"
)
_MINUS = re.compile(rf"- {_FIGURE}")
_NEGATIVE = re.compile(rf"- (?!(?:19|20)[0-9]{{2}} *$){_FIGURE}+(?:[,.][0-9]+)* ?[%€kKMB]? *$")
_IN_A_SUM = re.compile(rf"^[-+] {_FIGURE}|[0-9]$")
_QUOTE_SIGN = re.compile(r" {0,3}> ?")
_ITEM = re.compile(r"([0-9]{1,9}(?=[.)])|(?=[-+*]))(.)( +|$)")
_RULE = re.compile(r"([-*_]) *(?:\1 *){2,}$")
_HEADING = re.compile(r"(#{1,6})(?: |$)")
_UNDERLINE = re.compile(r"(?:=+|-+) *$")
_FENCE = re.compile(r"(`{3,}+(?!.*`)|~{3,}) *([A-Za-z][\w+#.-]*(?!\S))? *(.*)")


class Scanner:
    def __init__(self) -> None:
        self._done: list[Block] = []
        self._containers: tuple[Container, ...] = ()
        self._entered = 0  # how many of the containers already hold a block
        self._open_block: OpenBlock | None = None
        self._started = False
        self._gap = False  # a blank line belongs before the next block
        self.mid_line = False

    def take(self) -> list[Block]:
        """Return the blocks that have become final since the last call."""
        if any(0 < (item.repeats or 0) < _SURELY_COUNTED for item in self._containers):
            return []  # an item with another number would change the numbers of these
        done, self._done = self._done, []
        return done

    def preview(self, last_line: str) -> list[Block]:
        """Return the blocks that would follow if the text ended with this line."""
        ending = copy(self)
        ending._done, ending._open_block = self._done.copy(), copy(self._open_block)
        if last_line or self.mid_line:
            ending.read(last_line)
        ending._close(0)
        return ending._done

    def read_part(self, text: str) -> None:
        """Read a piece of a long line, of which more is to come."""
        self.read(text)
        self._open_block = self._open_block or OpenParagraph(self._margin())
        self._open_block.break_line()
        self.mid_line = True

    def read(self, line: str) -> None:
        open_block = self._open_block
        if self.mid_line and open_block:
            self.mid_line = False
            open_block.add(line)
            return
        depth, line = self._enter(line) if self._containers else (0, line)
        if isinstance(open_block, OpenFence) and depth == len(self._containers):
            if open_block.is_closed_by(line):
                open_block.closed = True
                self._close(depth)
            else:
                open_block.add_indented(line)
            return
        inner: str | None = line
        while inner is not None:
            inner, depth = self._start(depth, inner), depth + 1

    def _start(self, depth: int, line: str) -> str | None:
        """Read the line at this depth, and return what a container that it opens has in it."""
        text = line.lstrip(" ")
        indent = len(line) - len(text)
        if not text:
            self._blank(depth, line)
        elif indent >= 4 and not isinstance(self._open_block, OpenParagraph):
            self._indented(depth, line)
        elif indent >= 4 or text[0] not in _SIGNS or _IS_PROSE.match(text):
            self._text(depth, text)
        elif _MINUS.match(text) and self._may_be_negative(depth, text):
            if depth < len(self._containers):
                self._leave(depth)
            self._text(depth, text)
        elif not self._leaf(depth, indent, text):
            inner = self._container(depth, indent, text) if depth < MAX_DEPTH else None
            if inner is not None:
                return inner if inner.strip(" ") else None
            self._text(depth, text)
        return None

    def _may_be_negative(self, depth: int, text: str) -> bool:
        """Return whether a dash and a figure other than a year stand alone, or go on with a sum."""
        above = None if depth else self._paragraph_at(depth)
        return bool(_NEGATIVE.match(text) or (above and _IN_A_SUM.search(above.lines[-1])))

    def _enter(self, line: str) -> tuple[int, str]:
        """Return how many of the open containers the line stays in, and the rest of the line."""
        for depth, container in enumerate(self._containers):
            if container is QUOTE:
                if not (quote := _QUOTE_SIGN.match(line)):
                    return depth, line
                line = line[quote.end() :]
            elif line.startswith(container.source_indent) or not line.strip(" "):
                line = line[len(container.source_indent) :]
            else:
                return depth, line
        return len(self._containers), line

    def _blank(self, depth: int, line: str) -> None:
        if isinstance(self._open_block, OpenIndentedCode) and depth == len(self._containers):
            self._open_block.add(line[4:])
        elif depth == len(self._containers) > self._entered and self._in_item():
            # The empty item ends, but its list may go on: no line can be indented enough.
            self._draw_empty_item()
            *outer, item = self._containers
            self._containers = (*outer, item._replace(source_indent="\n"))
        else:
            self._close(depth)
        self._gap = True

    def _indented(self, depth: int, line: str) -> None:
        if not isinstance(self._open_block, OpenIndentedCode) or depth < len(self._containers):
            self._open_block = OpenIndentedCode(self._begin(depth))
        self._open_block.add(line[4:])
        self._gap = False

    def _text(self, depth: int, text: str) -> None:
        open_block = self._open_block
        in_table = isinstance(open_block, OpenTable) and depth == len(self._containers)
        if open_block is None or not (in_table or isinstance(open_block, OpenParagraph)):
            self._open_block = open_block = OpenParagraph(self._begin(depth))
        open_block.add(text)

    def _leaf(self, depth: int, indent: int, text: str) -> bool:
        """Read a line that makes a heading, a rule, a fence or a table, if it is one."""
        if (paragraph := self._paragraph_at(depth)) and self._underline(paragraph, text):
            return True
        block: Block
        if _RULE.match(text):
            block = Rule(self._begin(depth), "")
        elif heading := _HEADING.match(text):
            title = text[heading.end() :].strip(" ")
            title = title.removesuffix(f" {heading[1]}")  # other hashes are words: "Press #"
            block = Heading(self._begin(depth), title, level=len(heading[1]))
        elif fence := _FENCE.match(text):
            self._open_block = OpenFence(self._begin(depth), fence[1], fence[2] or "", indent)
            if fence[3]:  # more than a language's name follows the fence
                self._open_block.add(text[fence.end(1) :].strip(" "))
            return True
        else:
            return False
        self._done.append(block)
        return True

    def _underline(self, paragraph: OpenParagraph, text: str) -> bool:
        """Read a line that turns the one above into a table's header or a heading."""
        header = paragraph.lines[-1]
        aligns = alignments(text) if "|" in header else ()
        if aligns and len(aligns) == len(names := split_row(header)):
            margin = paragraph.margin
            paragraph.lines = paragraph.lines[:-1]
            if paragraph.lines or paragraph.pieces:
                margin = self._begin(len(self._containers))
            self._open_block = OpenTable(margin, names, aligns)
            return True
        if _UNDERLINE.match(text):
            paragraph.level = 1 if text[0] == "=" else 2
            self._close(len(self._containers))
            return True
        return False

    def _container(self, depth: int, indent: int, text: str) -> str | None:
        """Open the quote or the item that starts here, if any, and return what is in it."""
        if text[0] == ">":
            self._leave(depth)
            self._containers += (QUOTE,)
            return text[1:].removeprefix(" ")
        if not (item := _ITEM.match(text)):
            return None
        digits, sign, spaces = item.groups()
        empty = item.end() == len(text)
        number = int(digits) if digits else None
        if self._paragraph_at(depth) and (empty or number not in (1, None)):
            return None
        before = self._containers[depth] if depth < len(self._containers) else QUOTE
        repeats: int | None = 0
        if before.sign == sign:
            self._close(depth)
            repeats = self._next_item(depth, before, number)
        else:
            self._leave(depth)
        size = item.end(2) + (1 if empty or len(spaces) > 4 else len(spaces))
        self._containers += (Container(sign, " " * (indent + size), number, repeats),)
        return text[size:]

    def _next_item(self, depth: int, before: Container, number: int | None) -> int | None:
        """Return the `repeats` of a list's next item. Once numbers differ, all show as written."""
        if before.repeats is None or number is None:
            return None
        if number == before.written and number < _FIRST_YEAR:
            return before.repeats + 1
        if before.repeats >= _SURELY_COUNTED:
            return None

        def was_counted(block: Block) -> bool:
            return any(item.repeats for item in block.margin.containers[depth : depth + 1])

        def as_written(block: Block) -> Block:
            items = list(block.margin.containers)
            items[depth] = items[depth]._replace(repeats=None)
            return replace(block, margin=block.margin._replace(containers=tuple(items)))

        first = len(self._done)
        while first and was_counted(self._done[first - 1]):
            first -= 1
        self._done[first:] = revised(self._done[first:], as_written)
        return None

    def _paragraph_at(self, depth: int) -> OpenParagraph | None:
        open_block = self._open_block
        if isinstance(open_block, OpenParagraph) and depth == len(self._containers):
            return open_block
        return None

    def _in_item(self) -> bool:
        return bool(self._containers) and self._containers[-1] is not QUOTE

    def _begin(self, depth: int) -> Margin:
        self._leave(depth)
        return self._margin()

    def _leave(self, depth: int) -> None:
        """Close what is open before a new block, and put a gap between them except in a list."""
        self._close(depth)
        if depth <= self._entered and not self._in_item():
            self._gap = True

    def _close(self, depth: int) -> None:
        if self._open_block:
            self._done += self._open_block.finish()
            self._open_block = None
        if depth < len(self._containers):
            if self._entered < len(self._containers):
                self._draw_empty_item()
            self._containers, self._entered = self._containers[:depth], depth

    def _draw_empty_item(self) -> None:
        self._done.append(Paragraph(self._margin(), ""))

    def _margin(self) -> Margin:
        margin = Margin(self._containers, self._entered, self._gap and self._started)
        self._entered, self._gap, self._started = len(self._containers), False, True
        return margin
