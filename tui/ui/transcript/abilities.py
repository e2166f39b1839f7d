"""Which of the transcript's actions apply to a block."""

from models.entries import Reply, Speech, ToolExchange, Utterance
from models.events import Cards, Chart, Job, Picture, Result, SearchSuggestions
from models.records_in_json import tables_of
from tui.conversation.audience import FullView
from tui.ui.transcript.blocks import EntryBlock, ReplyBlock


def chart_in(block: EntryBlock) -> Chart | None:
    if isinstance(block, ReplyBlock):
        return next(iter(block.charts.values()), None)
    return block.entry if isinstance(block.entry, Chart) else None


def abilities(block: EntryBlock, shown: FullView) -> set[str]:
    """Return the names of the actions that apply to a block."""
    entry, chart = block.entry, chart_in(block)
    answered = isinstance(entry, ToolExchange) and entry.state == "answered"
    applies = {
        "open": block.unfolded is not None or chart or isinstance(entry, Result | Picture | Speech),
        "copy": not isinstance(entry, Picture | Speech),
        "save": chart or isinstance(entry, Reply | Result | Picture | Speech),
        "data": chart or tables_of(entry),
        "chart": tables_of(entry),
        "outside": isinstance(entry, Reply | Picture | Job | Cards | SearchSuggestions),
        "rewind": (answered or isinstance(entry, Utterance)) and shown.shows_details,
        "trace": shown.shows_details and block.turn.started_at,
    }
    return {name for name, holds in applies.items() if holds}
