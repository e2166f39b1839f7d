"""A session's outbox in the store.

Each attachment and each tool answer has a row of its own, so typing rewrites none of them.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable
from itertools import chain
from typing import TypeVar, get_args

from msgspec import convert
from msgspec.structs import asdict

from models.inputs import Answer, Attach, Input
from models.outbox import AnswerText, KeptAnswer, Outbox
from models.values import Json, JsonObject, Value, parse_fraction, to_json_bytes

TABLES = ("outboxes", "attachments", "answers")
SCHEMA = (
    "CREATE TABLE outboxes (session INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    """CREATE TABLE attachments (
        number INTEGER PRIMARY KEY, session INTEGER NOT NULL, data BLOB NOT NULL)""",
    """CREATE TABLE answers (
        number INTEGER PRIMARY KEY, session INTEGER NOT NULL, tool BLOB NOT NULL,
        sent INTEGER NOT NULL, data BLOB NOT NULL)""",
    "CREATE INDEX answers_by_session ON answers(session)",
)

# The names of the classes and of their fields are part of the store's format.
_INPUTS = {kind.__name__: kind for kind in get_args(Input)}
_Item = TypeVar("_Item")


class Rows(Value, frozen=True):
    """The numbers of the rows that hold an outbox's attachments and answers."""

    attachments: dict[bytes, int] = {}
    answers: dict[KeptAnswer, int] = {}


def write(db: sqlite3.Connection, session: int, outbox: Outbox, before: Rows) -> Rows:
    inputs = chain(*outbox.queue, outbox.staged, outbox.preset)
    contents = (item.data for item in inputs if isinstance(item, Attach))
    rows = Rows(
        _keep(db, "attachments", session, contents, before.attachments, lambda data: (data,)),
        _keep(db, "answers", session, outbox.answers, before.answers, _answer_columns),
    )
    data = {
        "draft": outbox.draft,
        "queue": [_encoded(message, rows) for message in outbox.queue],
        "staged": _encoded(outbox.staged, rows),
        "preset": _encoded(outbox.preset, rows),
        "answers": [rows.answers[kept] for kept in outbox.answers],
    }
    db.execute("INSERT OR REPLACE INTO outboxes VALUES (?, ?)", (session, to_json_bytes(data)))
    return rows


def read(db: sqlite3.Connection, session: int) -> tuple[Outbox, Rows]:
    def select(columns: str) -> sqlite3.Cursor:
        return db.execute(f"SELECT {columns} WHERE session = ?", (session,))

    if not (row := select("data FROM outboxes").fetchone()):
        return Outbox(), Rows()
    data = json.loads(row[0], parse_float=parse_fraction)
    contents = dict(select("number, data FROM attachments"))
    answers = {number: _answer(kept) for number, kept in select("number, data FROM answers")}
    outbox = Outbox(
        data["draft"],
        tuple(_decoded(message, contents) for message in data["queue"]),
        _decoded(data["staged"], contents),
        _decoded(data["preset"], contents),
        tuple(answers[number] for number in data["answers"]),
    )
    return outbox, Rows({v: n for n, v in contents.items()}, {v: n for n, v in answers.items()})


def newest_answer(
    db: sqlite3.Connection, agent_key: str, tool: str, sent: bool
) -> AnswerText | None:
    row = db.execute(
        "SELECT data FROM answers JOIN sessions ON sessions.number = session"
        " WHERE agent_key = ? AND tool = ? AND sent = ? ORDER BY answers.number DESC LIMIT 1",
        (agent_key, to_json_bytes(tool), sent),
    ).fetchone()
    return _answer(row[0]).answer if row else None


def _keep(
    db: sqlite3.Connection,
    table: str,
    session: int,
    items: Iterable[_Item],
    before: dict[_Item, int],
    columns: Callable[[_Item], tuple[object, ...]],
) -> dict[_Item, int]:
    """Make the session's rows in a table hold just these items, and return their numbers."""
    numbers: dict[_Item, int] = {item: before.get(item, 0) for item in items}
    stored = db.execute(f"SELECT number FROM {table} WHERE session = ?", (session,))
    for gone in {number for (number,) in stored} - set(numbers.values()):
        db.execute(f"DELETE FROM {table} WHERE number = ?", (gone,))
    for item in numbers:
        if item not in before:
            row = None, session, *columns(item)
            added = db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
            numbers[item] = added.lastrowid or 0
    return numbers


def _answer_columns(kept: KeptAnswer) -> tuple[object, ...]:
    data = asdict(kept) | {"answer": asdict(kept.answer)}
    return to_json_bytes(kept.tool), kept.sent, to_json_bytes(data)


def _answer(data: bytes) -> KeptAnswer:
    return convert(json.loads(data), KeptAnswer)


def _encoded(inputs: Iterable[Input], rows: Rows) -> list[JsonObject]:
    encoded = []
    for item in inputs:
        fields = asdict(item) | {"kind": type(item).__name__}
        if isinstance(item, Attach):
            fields["data"] = rows.attachments[item.data]
        elif isinstance(item, Answer):
            fields["call"] = asdict(item.call)
        encoded.append(fields)
    return encoded


def _decoded(encoded: Json, contents: dict[int, bytes]) -> tuple[Input, ...]:
    inputs = []
    for fields in encoded:
        if (kind := _INPUTS[fields["kind"]]) is Attach:
            fields["data"] = contents[fields["data"]]
        inputs.append(convert(fields, kind))
    return tuple(inputs)
