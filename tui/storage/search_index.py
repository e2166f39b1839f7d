"""Full-text search over stored sessions, newest first.

The index is of trigrams, so any part of a word is found. A trigram needs three characters, so
each CJK character is set between spaces, and a short word is matched from its start.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterator

from models import events as ev
from models.inputs import Answer, words_in
from models.values import to_json

SCHEMA = "CREATE VIRTUAL TABLE words USING fts5(text, tokenize='trigram')"
SHIFT = 32  # a row's id is its session's number, then its place in the log
TITLE = (1 << SHIFT) - 1
INDEXED_ROWS = 50  # of each result

_WALK = "SELECT rowid FROM words WHERE words MATCH ? AND rowid <= ? ORDER BY rowid DESC"
_STEPS_BEFORE_A_SEEK = 100  # a seek costs about as much
_CJK = re.compile("[\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff]")
_ACCENTS = re.compile("[\u0300-\u036f]")


def words_of(event: ev.Event) -> str:
    match event:
        case ev.Text(text, delta):
            return text if delta else f" {text}"
        case ev.Sent(inputs):
            answers = (to_json(item.response) for item in inputs if isinstance(item, Answer))
            return f" {' '.join([words_in(inputs), *answers])} "
        case ev.Heard(text) | ev.Code(text=text):
            return f" {text} "
        case ev.ToolCalls(calls):
            return "".join(f" {call.name} {to_json(call.args)} " for call in calls)
        case ev.Cards(cards):
            return "".join(f" {card.title} {card.subtitle} {card.text} " for card in cards)
        case ev.Result(table):
            return f" {table.name} {to_json(table.rows[:INDEXED_ROWS])} "
    return ""


def add(db: sqlite3.Connection, session: int, position: int, text: str) -> None:
    row = (session << SHIFT) + position, f" {_normal(text)} "
    db.execute("INSERT OR REPLACE INTO words(rowid, text) VALUES (?, ?)", row)


def words_in_session(db: sqlite3.Connection, session: int) -> str:
    rows = db.execute("SELECT text FROM words WHERE rowid BETWEEN ? AND ?", _rows_of(session))
    return "".join(text for (text,) in rows)


def remove(db: sqlite3.Connection, session: int) -> None:
    db.execute("DELETE FROM words WHERE rowid BETWEEN ? AND ?", _rows_of(session))


def purge(db: sqlite3.Connection) -> None:
    """Rewrite the index, which otherwise keeps the trigrams of removed rows."""
    db.execute("INSERT INTO words(words) VALUES ('optimize')")


def _rows_of(session: int) -> tuple[int, int]:
    return session << SHIFT, (session << SHIFT) + TITLE


def matches(db: sqlite3.Connection, query: str) -> Iterator[int]:
    """The sessions that hold every word. Nothing older than the last one taken is read."""
    words = [_Word(db, normal) for word in query.split() if (normal := _normal(word))]
    highest = (1 << 30) if words else 0
    while highest > 0:
        candidate = highest
        for word in words:
            highest = word.newest(highest)
        if highest == candidate:
            yield highest
            highest -= 1


class _Word:
    """Walks back through the sessions that hold a word."""

    def __init__(self, db: sqlite3.Connection, word: str) -> None:
        self._db, self._phrase = db, _phrase(word)
        self._rows: Iterator[tuple[int]] | None = None
        self._session = 1 << 31

    def newest(self, highest: int) -> int:
        """The latest session up to `highest`, or 0."""
        steps = 0
        while self._session > highest:
            if self._rows is None or steps == _STEPS_BEFORE_A_SEEK:
                self._rows = self._db.execute(_WALK, (self._phrase, (highest << SHIFT) + TITLE))
            self._session = next(self._rows, (0,))[0] >> SHIFT
            steps += 1
        return self._session


def _normal(text: str) -> str:
    if not text.isascii():
        bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
        text = _CJK.sub(r" \g<0> ", bare)
    return " ".join(re.sub(r"[\W_]", " ", text.casefold()).split())


def _phrase(word: str) -> str:
    return '"{}"'.format({1: f" {word} ", 2: f" {word}"}.get(len(word), word))
