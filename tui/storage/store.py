"""Finds, opens, renames and deletes stored sessions."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from models.errors import InputError
from models.outbox import AnswerText
from models.records import Record
from models.values import Value
from tui.files import VERBOSE_LOG
from tui.storage import outboxes, rows, search_index
from tui.storage.claims import Claim
from tui.storage.database import Database, DiskFullError, storable

if TYPE_CHECKING:  # a list of sessions need not wait for these to load
    from models.events import Event
    from tui.storage.stored_session import StoredSession

_OF_AGENT = "(?1 IS NULL OR agent_key = ?1)"
# A session that has a parent is listed as that parent.
_AS_LISTED = "SELECT ifnull(parent, number) FROM sessions WHERE number IN ({})"
_SUMMARY = """SELECT id, title, agent, target, created, updated,
    turns + (SELECT ifnull(sum(turns), 0) FROM sessions AS child WHERE parent = sessions.number),
    draft, version FROM sessions"""


class Summary(Value, frozen=True):
    id: str
    title: str
    agent: str
    target: str
    created: float
    updated: float
    turns: int
    draft: str
    version: str

    @property
    def agent_and_version(self) -> str:
        return " · ".join(filter(None, (self.agent, self.version)))


class Store:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)

    def begin(
        self,
        records: Sequence[Record],
        events: Sequence["Event"],
        parent: "StoredSession | None" = None,
    ) -> "StoredSession":
        """Return a new session. It reaches the disk only once something is added to it.

        One with a `parent` is found by its id, but is listed and deleted as a part of that parent.
        """
        from tui.storage.stored_session import StoredSession

        return StoredSession.begin(self.database, records, events, parent)

    def set_parent(self, id: str, parent_id: str) -> None:
        with self.database.writing() as db:
            number, *_ = rows.find_session(db, parent_id)
            db.execute("UPDATE sessions SET parent = ? WHERE id = ?", (number, id))

    def find(self, name: str) -> Summary:
        """Return the session whose id is or begins with the name, or the `last` one."""
        if not name.strip():
            raise InputError("The session's name is empty. Give its id, or `last`.")
        if name.lower() == "last":
            found = self.search(limit=1, visitors=False)
        else:
            bounds = storable(name.lower()), storable(name.lower()) + "\uffff"
            found = self._summaries("WHERE id BETWEEN ? AND ? LIMIT 2", *bounds)
        if len(found) > 1:
            raise InputError(f"Several sessions begin with {name}. Give more of the id.")
        if not found:
            what = "yet" if name.lower() == "last" else f"named {name}. Try `callboard sessions`"
            raise InputError(f"There is no stored session {what}.")
        return found[0]

    def open(self, id: str) -> "StoredSession":
        from tui.storage.stored_session import StoredSession

        return StoredSession.open(self.database, id)

    def search(
        self,
        query: str = "",
        limit: int | None = 50,
        agent_key: str | None = None,
        visitors: bool = True,
    ) -> list[Summary]:
        """Return the sessions that hold every word of the query, newest first."""
        key = agent_key and storable(agent_key)
        wanted = _OF_AGENT if visitors else f"{_OF_AGENT} AND visitor = ''"
        if not query.strip() or not self.database.path.exists():
            clause = f"WHERE parent IS NULL AND {wanted} ORDER BY updated DESC LIMIT ?2"
            return self._summaries(clause, key, limit or -1)
        sql = f"{_SUMMARY} WHERE {wanted} AND number IN ({_AS_LISTED})"
        found: dict[str, Summary] = {}
        with self.database.reading() as db:
            numbers = search_index.matches(db, query)
            while some := list(islice(numbers, limit and limit - len(found))):
                matching = db.execute(sql.format(",".join(map(str, some))), (key,))
                found |= {row[0]: Summary(*row) for row in matching}
        return sorted(found.values(), key=lambda summary: -summary.updated)

    def with_feedback(self, agent_key: str | None = None) -> list[str]:
        """Return the ids of the visitors' sessions that hold feedback."""
        clause = f"""WHERE visitor != '' AND {_OF_AGENT}
            AND EXISTS (SELECT 1 FROM records WHERE session = number AND kind = 'feedback')"""
        return [one.id for one in self._summaries(clause, agent_key and storable(agent_key))]

    def prompts(self, agent_key: str | None = None) -> list[str]:
        """Return what the user typed lately, oldest first."""
        newest_first = self._select(
            f"SELECT text FROM prompts JOIN sessions ON number = session WHERE {_OF_AGENT}"
            " ORDER BY prompts.rowid DESC LIMIT ?2",
            agent_key and storable(agent_key),
            rows.PROMPTS_KEPT,
        )
        return [text for (text,) in reversed(newest_first)]

    def kept_answers(
        self, agent_key: str, tool: str
    ) -> tuple[AnswerText | None, AnswerText | None]:
        """Return the newest unsent and the newest sent answer to one of an agent's tools."""
        if not self.database.path.exists():
            return None, None
        with self.database.reading() as db:
            return (
                outboxes.newest_answer(db, storable(agent_key), tool, sent=False),
                outboxes.newest_answer(db, storable(agent_key), tool, sent=True),
            )

    def rename(self, id: str, title: str) -> None:
        with self.database.writing() as db:
            number, *_ = rows.find_session(db, id)
            sql = "UPDATE sessions SET title = ?, provisional = 0 WHERE number = ?"
            db.execute(sql, (storable(title), number))
            search_index.add(db, number, search_index.TITLE, title)

    def delete(self, id: str) -> None:
        """Delete a session and all that came from it. One that is claimed is refused."""
        claim = Claim(self.database.path, id)
        if not claim.take():
            raise InputError(f"Session {id} is open in Callboard. Close it there, then delete it.")
        try:
            self.database.empty_log()  # for room, on a full disk
            with self.database.writing() as db:
                _erase(db, id)
        except DiskFullError:
            with self.database.writing_in_place() as db:
                _erase(db, id)
        finally:
            claim.release()
        with suppress(FileNotFoundError):  # it does not say which lines are of which session
            os.truncate(self.database.path.with_name(VERBOSE_LOG), 0)
        self.database.empty_log()

    def _summaries(self, clause: str, *values: object) -> list[Summary]:
        return [Summary(*row) for row in self._select(f"{_SUMMARY} {clause}", *values)]

    def _select(self, sql: str, *values: object) -> list[Any]:
        """Return a query's rows. Where there is no store, there are none, and none is made."""
        if not self.database.path.exists():
            return []
        with self.database.reading() as db:
            return db.execute(sql, values).fetchall()


def _erase(db: sqlite3.Connection, id: str) -> None:
    rows.remove_session(db, rows.find_session(db, id)[0])
    search_index.purge(db)
