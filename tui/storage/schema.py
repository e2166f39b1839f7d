"""The store's tables. A new store and an old one reach the latest format by the same steps."""

import sqlite3

from models.outbox import Outbox
from models.records import agent_key_of
from tui.storage import outboxes, search_index

APPLICATION_ID = 0x43424F41


def _create_format_1(db: sqlite3.Connection) -> None:
    for statement in (
        """CREATE TABLE sessions (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, title TEXT NOT NULL,
            agent TEXT NOT NULL, target TEXT NOT NULL, created REAL NOT NULL, updated REAL NOT NULL,
            turns INTEGER NOT NULL DEFAULT 0, length INTEGER NOT NULL DEFAULT 0,
            draft TEXT NOT NULL DEFAULT '')""",
        "CREATE INDEX sessions_by_time ON sessions(updated)",
        """CREATE TABLE records (
            session INTEGER NOT NULL, position INTEGER NOT NULL, at REAL NOT NULL,
            kind TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (session, position))""",
        "CREATE TABLE prompts (session INTEGER NOT NULL, text TEXT NOT NULL)",
        f"PRAGMA application_id = {APPLICATION_ID}",
    ):
        db.execute(statement)
    search_index.create(db)


def _upgrade_to_format_2(db: sqlite3.Connection) -> None:
    """Add outboxes, agent keys, versions, parents, visitors and the unindexed words."""
    for statement in (
        *outboxes.SCHEMA,
        search_index.SCHEMA,
        "ALTER TABLE sessions ADD agent_key TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE sessions ADD version TEXT NOT NULL DEFAULT ''",
        # A provisional session is stored only for as long as its outbox holds input.
        "ALTER TABLE sessions ADD provisional INTEGER NOT NULL DEFAULT 0",
        "UPDATE sessions SET provisional = 1 WHERE length = 1 AND title = ''",
        # The cases of a check have the run's number here, and are listed and deleted as that run.
        "ALTER TABLE sessions ADD parent INTEGER",
        "ALTER TABLE sessions ADD visitor TEXT NOT NULL DEFAULT ''",
        "DROP INDEX sessions_by_time",
        "CREATE INDEX sessions_by_time ON sessions(parent, updated)",
    ):
        db.execute(statement)
    rows = db.execute("SELECT number, target, draft FROM sessions").fetchall()
    for number, target, typed in rows:
        draft = typed[1:] if typed.startswith("//") else typed  # format 1 doubled a first slash
        sql = "UPDATE sessions SET agent_key = ?, draft = ? WHERE number = ?"
        db.execute(sql, (agent_key_of(target), draft, number))
        if draft:
            outboxes.write(db, number, Outbox(draft), outboxes.Rows())


_STEPS = (_create_format_1, _upgrade_to_format_2)
FORMAT = len(_STEPS)


def format_of(db: sqlite3.Connection) -> int:
    """Return the store's format, which is 0 for an empty file."""
    has_tables, application, format = db.execute(
        "SELECT EXISTS (SELECT 1 FROM sqlite_master), application_id, user_version"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if has_tables and application != APPLICATION_ID:
        raise sqlite3.DatabaseError("it is not a Callboard store")
    return int(format) if has_tables else 0


def upgrade(db: sqlite3.Connection) -> None:
    if not format_of(db):
        db.execute("PRAGMA auto_vacuum = FULL")  # so that deleting a session frees its room
    with db:
        db.execute("BEGIN IMMEDIATE")
        found = format_of(db)  # again, because another process may have been first
        for format, step in enumerate(_STEPS[found:], found + 1):
            step(db)
            db.execute(f"PRAGMA user_version = {format}")
