"""Finds what LEFT and RIGHT name, and opens their comparison."""

from collections.abc import Sequence

from models.errors import InputError
from models.inputs import Say, Trigger
from models.targets import conversation_parent
from models.values import Json, JsonObject
from tui.compare.comparison import Comparison
from tui.compare.sides import Named, Side
from tui.core.agents import Agent
from tui.core.outbox import Message
from tui.core.sources import read_source
from tui.core.workspace import Workspace
from tui.render.lines import one_line, shorten

LONGEST_LABEL = 28


def find_side(name: str, workspace: Workspace) -> Named:
    """Read a name as a TARGET or else as a SOURCE. It blocks."""
    if conversation_parent(name):
        return Named(name, read_source(name, workspace))
    try:
        return Named(name, workspace.find_agent(name))
    except InputError as no_target:
        try:
            return Named(name, read_source(name, workspace))
        except InputError as no_source:
            raise InputError(f"{no_target}\nNor is it a SOURCE: {no_source}") from no_source


def open_comparison(
    named: Sequence[Named],
    workspace: Workspace,
    texts: Sequence[str] = (),
    event: str = "",
    variables: JsonObject | None = None,
    answers: dict[str, list[Json]] | None = None,
) -> Comparison:
    """Return a comparison that has sent nothing yet. It blocks, and raises InputError."""
    if workspace.flags.present:
        raise InputError("A comparison shows tool calls and more, so it is not for an audience.")
    agents = [each.what for each in named if isinstance(each.what, Agent)]
    if (texts or event) and len(agents) < 2:
        raise InputError("A SOURCE has its own inputs, so TEXT and --event need two targets.")
    if not all(text.strip() for text in texts):
        raise InputError("A TEXT is empty.")
    if len(agents) == 2:
        event = event or agents[0].profile.greeting or agents[1].profile.greeting
    messages: list[Message] = [(Trigger(event),)] if event else []
    messages += [(Say(text),) for text in texts]
    left, right = (
        Side(each, label, workspace, variables or {}, answers or {})
        for each, label in zip(named, _labels(named), strict=True)
    )
    return Comparison(left, right, messages)


def _labels(named: Sequence[Named]) -> list[str]:
    """Return a short name for each side that tells the two apart."""
    ends = (each.name.rstrip("/").rpartition("/")[2] for each in named)
    labels = [shorten(one_line(end), LONGEST_LABEL) for end in ends]
    return ["left", "right"] if labels[0] == labels[1] else labels
