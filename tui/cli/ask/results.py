"""What `ask` concludes once a turn is over: its outcome, its JSON and its CSV."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from models.entries import Entry
from models.errors import CallboardError, UnansweredError
from tui.cli.ask.printing import Printer
from tui.cli.common.output import write_out
from tui.conversation.outcome import Outcome, ends_in_a_query_with_no_result, outcome_of, worst
from tui.core.session import Session
from tui.render.lines import one_line
from tui.render.table_files import to_csv


class Results:
    def __init__(self, session: Session, printer: Printer, format: str) -> None:
        self.worst = Outcome()
        self._conversation, self._printer, self._format = session.conversation, printer, format
        self._latest = Outcome()
        self._turns = len(self._conversation.turns)  # how many have been concluded
        self._concluded: set[int] = set()  # the ids of the latest one's entries

    @contextmanager
    def of_next_input(self) -> Iterator[None]:
        """Conclude the turn that is taken in this block, however it ends."""
        try:
            yield
        except UnansweredError as error:
            self._conclude()
            if self.worst.state == "failed":  # its exit code outranks this error's
                raise CallboardError(str(error)) from error
            raise
        except CallboardError as error:
            self._conclude(Outcome("failed", str(error)))
            raise
        except BaseException:
            self._conclude()
            raise
        self._conclude()
        if self._latest.reason and self._conversation.turn.state != "failed":  # that is printed
            click.echo(self._latest.reason, err=True)

    def print_csv(self) -> None:
        """Print the final turn's last result, unless that is not its answer."""
        from tui.export.turn_json import tables_in

        entries = self._conversation.turn.entries
        tables = tables_in(entries)
        last = next((table for table in reversed(tables) if not table.aside), None)
        if self._latest.state == "failed" or ends_in_a_query_with_no_result(entries):
            last = None
        if others := [one_line(table.name or "unnamed") for table in tables if table is not last]:
            click.echo(f"Not printed: {', '.join(others)}", err=True)
        if not last:
            raise CallboardError("The final turn has no result to print as CSV.")
        write_out(to_csv(last).encode("utf-8", "replace"))

    def _conclude(self, outcome: Outcome | None = None) -> None:
        conversation = self._conversation
        turns, entries = conversation.turns[self._turns :], self._new_entries()
        if not (turns or entries):
            return  # nothing was sent
        self._turns = len(conversation.turns)
        self._concluded = set(map(id, conversation.turn.entries))
        self._latest = outcome = outcome or outcome_of(turns or [conversation.turn])
        self.worst = worst([self.worst, outcome])
        if self._format == "json":
            from tui.checks.behaviour import Behaviour  # slow to import, and text needs neither
            from tui.export.turn_json import turn_json

            behaviour = Behaviour(turns, entries, conversation.variables)
            self._printer.print_json([turn_json(behaviour, outcome)])

    def _new_entries(self) -> list[Entry]:
        """Return the entries not yet concluded. A voice call can add some to the turn before."""
        turns = self._conversation.turns[self._turns - 1 :]
        entries = (entry for turn in turns for entry in turn.entries)
        return [entry for entry in entries if id(entry) not in self._concluded]
