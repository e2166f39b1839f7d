"""An agent's description as the rows of an outline."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from msgspec import to_builtins

from models.description import AgentDescription
from models.values import Json
from tui.render.description import Part, details, heading, paragraph, sections
from tui.render.lines import BOLD, MUTED, WARNING, Line, plain
from tui.ui.widgets.outline_nodes import Group, Node

PartKey = tuple[str, int]  # a section's title, and a place in it


class TextNode(Node):
    """One line of a longer text. Copying it copies the whole text."""

    folds = False

    def __init__(self, key: int, line: Line, whole: Node) -> None:
        self.key, self._line, self._whole = key, line, whole

    def line(self, margin: int, width: int, is_open: bool) -> Line:
        return self._line

    def value(self) -> Json:
        return self._whole.value()

    def words(self) -> str:
        return plain(self._line)

    @property
    def title(self) -> str:
        return self._whole.title


class PassageNode(Node):
    """A heading that unfolds into wrapped lines."""

    def __init__(
        self, key: int | str, label: Line, draw: Callable[[], list[Line]], value: Json
    ) -> None:
        self.key, self._label, self._draw, self._value = key, label, draw, value

    def line(self, margin: int, width: int, is_open: bool) -> Line:
        return self._label

    def children(self) -> Iterable[Node]:
        lines = self._draw() or [[("Nothing more is known.", MUTED)]]
        return (TextNode(index, line, self) for index, line in enumerate(lines))

    def value(self) -> Json:
        return self._value

    def words(self) -> str:
        return plain(self._label)

    @property
    def title(self) -> str:
        return self._label[0][0]


class PartNode(PassageNode):
    def __init__(self, place: PartKey, part: Part, note: str, width: int) -> None:
        """`note` says why some of its details are missing."""

        def draw() -> list[Line]:
            return details(part, width) + paragraph(note, width, MUTED)

        super().__init__(place[1], heading(part), draw, None)
        self.place, self.part = place, part

    def value(self) -> Json:
        return {key: item for key, item in to_builtins(self.part).items() if key != "address"}


def agent_nodes(
    agent: AgentDescription, read: Mapping[PartKey, Part], notes: Mapping[PartKey, str], width: int
) -> list[Node]:
    """Return the top rows. `read` holds the parts whose details were read after the rest."""

    def part_node(title: str, parts: tuple[Part, ...], index: int) -> Node:
        place = title, index
        return PartNode(place, read.get(place, parts[index]), notes.get(place, ""), width)

    nodes: list[Node] = []
    if warnings := "\n".join((*agent.problems, *agent.unread)):
        draw = partial(paragraph, warnings, width, WARNING)
        nodes.append(PassageNode("Warnings", [("Warnings", BOLD)], draw, warnings))
        nodes[-1].starts_open = True
    for title, text in (("Description", agent.description), ("Instructions", agent.instruction)):
        if text:
            nodes.append(PassageNode(title, [(title, BOLD)], partial(paragraph, text, width), text))
    for title, parts in sections(agent):
        nodes.append(Group(title, range(len(parts)), partial(part_node, title, parts)))
    return nodes
