"""The blocks of the transcript. A block is one entry, drawn in pieces that are cached."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Protocol, TypeAlias

from models.entries import Changing, Entry, Reply, Turn, Utterance
from models.events import Chart, Choices, Picture
from tui.render.entries import (
    PROSE_WIDTH,
    Look,
    entry_lines,
    heading_line,
    question_lines,
    sources_lines,
    starts_unfolded,
)
from tui.render.lines import Line
from tui.render.markdown import Document, cited
from tui.render.markdown.blocks import Paragraph
from tui.render.reading_order import Item, Sources

if TYPE_CHECKING:
    from tui.render.figures import Figure

Piece: TypeAlias = tuple[Hashable, Callable[[], list[Line]]]
"""A key that changes whenever the lines do, and a function that draws them."""


class Viewport(Protocol):
    """What blocks need to know of the place where they are shown."""

    @property
    def width(self) -> int: ...

    def seconds(self, turn: Turn) -> float: ...

    @property
    def offering(self) -> Turn | None: ...

    def figure(self, figure: "Figure") -> Piece: ...


_GAP: Piece = ("gap", lambda: [[]])


class Block:
    entry: Entry | None = None

    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self.gap = True  # whether a blank line comes first

    def count(self, viewport: Viewport) -> int:
        return 2

    def piece(self, index: int, viewport: Viewport) -> Piece:
        if index:
            return self.body(index - 1, viewport)
        return _GAP if self.gap else ("no gap", list)

    def body(self, index: int, viewport: Viewport) -> Piece:
        raise NotImplementedError


class Heading(Block):
    """The line between a question and its answer. It takes the place of a blank one."""

    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self.gap = False

    def body(self, index: int, viewport: Viewport) -> Piece:
        line = heading_line(self.turn, viewport.seconds(self.turn), viewport.width)
        return tuple(line), lambda: [line]


class EntryBlock(Block):
    entry: Entry

    def __init__(self, turn: Turn, entry: Entry) -> None:
        super().__init__(turn)
        self.entry = entry
        self.unfolded = starts_unfolded(entry)

    def body(self, index: int, viewport: Viewport) -> Piece:
        if isinstance(self.entry, Chart | Picture):
            return viewport.figure(self.entry)
        look = self.look(viewport)
        revision = self.entry.revision if isinstance(self.entry, Changing) else 0
        return (self, revision, look), lambda: entry_lines(self.entry, look)

    def look(self, viewport: Viewport) -> Look:
        first_choice = 0
        if isinstance(self.entry, Choices) and viewport.offering is self.turn:
            first_choice = 1
            for other in self.turn.entries:
                if other is self.entry:
                    break
                first_choice += len(other.choices) if isinstance(other, Choices) else 0
        return Look(
            viewport.width,
            bool(self.unfolded),
            running=self.turn.state == "running",
            first_choice=first_choice,
        )


class QuestionBlock(EntryBlock):
    entry: Utterance

    def body(self, index: int, viewport: Viewport) -> Piece:
        return (self, self.entry.revision), lambda: question_lines(self.entry, viewport.width)


class SourcesBlock(EntryBlock):
    """A reply's sources, which unfold to their addresses and excerpts."""

    entry: Reply

    def __init__(self, turn: Turn, entry: Reply) -> None:
        super().__init__(turn, entry)
        self.unfolded = False

    def body(self, index: int, viewport: Viewport) -> Piece:
        look = self.look(viewport)
        return (self, self.entry.revision, look), lambda: sources_lines(self.entry, look)


class ReplyBlock(EntryBlock):
    """A reply, with a piece for each Markdown block so that a new word redraws only the last."""

    entry: Reply

    def __init__(self, turn: Turn, entry: Reply) -> None:
        super().__init__(turn, entry)
        self.charts: dict[int, Chart] = {}  # fenced in the text, by piece
        self._document: Document | None = None
        self._pieces_read = self._anchors_read = 0

    def document(self) -> Document:
        reply = self.entry
        unread = reply.pieces[self._pieces_read :]
        if not self._document or len(reply.anchors) != self._anchors_read:
            self._document = Document()
            self._document.append(cited(reply))
        elif unread:
            self._document.append("".join(unread))
        self._pieces_read, self._anchors_read = len(reply.pieces), len(reply.anchors)
        return self._document

    def count(self, viewport: Viewport) -> int:
        return len(self.document().blocks) + 1

    def body(self, index: int, viewport: Viewport) -> Piece:
        block = self.document().blocks[index]
        if spec := block.chart:
            key, draw = viewport.figure(self.charts.setdefault(index, Chart(spec)))
            return key, lambda: [[], *draw()] if index else draw()
        widest = PROSE_WIDTH if isinstance(block, Paragraph) else viewport.width
        return block, lambda: block.lines(min(viewport.width, widest))


def block_for(turn: Turn, item: Item) -> EntryBlock:
    match item:
        case Sources(reply):
            return SourcesBlock(turn, reply)
        case Reply():
            return ReplyBlock(turn, item)
        case Utterance():
            return QuestionBlock(turn, item)
    return EntryBlock(turn, item)
