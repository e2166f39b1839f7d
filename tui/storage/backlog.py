"""What a stored session has yet to write."""

from collections.abc import Sequence

from models import events as ev
from models.inputs import words_in
from models.outbox import Outbox
from models.records import Record
from tui.storage.search_words import words_of


class Backlog:
    """Records and words that wait for a commit. They stay here until one succeeds."""

    def __init__(self, records: Sequence[Record] = (), words: str = "") -> None:
        self.records = list(records)
        self.words = [words] if words else []  # for the search
        self.prompts: list[str] = []
        self.outbox: Outbox | None = None
        self.used = False  # whether a record was added that makes the session worth keeping
        self.ends_reply = False

    def add(self, records: Sequence[Record], events: Sequence[ev.Event]) -> None:
        self.records += records
        self.used |= any(record.kind not in ("start", "named") for record in records)
        self.words += filter(None, map(words_of, events))
        for event in events:
            if isinstance(event, ev.Sent) and (text := words_in(event.inputs)):
                self.prompts.append(text)
        if events:
            self.ends_reply = isinstance(events[-1], ev.Completed | ev.Failed | ev.Stopped)
