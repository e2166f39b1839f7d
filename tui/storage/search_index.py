"""Full-text search over stored sessions, newest first.

The table `words` is an index of trigrams, so any part of a word is found. A trigram needs three
characters, so each CJK character is set between spaces, and a short word is matched from its start.

The table `unindexed` is searched row by row. It holds the end of a reply that is still arriving,
which would be slow to index again for each chunk, and all words where SQLite has no trigrams.
"""

import heapq
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from models.values import Value

SCHEMA = "CREATE TABLE unindexed (id INTEGER PRIMARY KEY, text TEXT NOT NULL)"
SHIFT = 32  # a row's id is its session's number, then its place in the log
TITLE = (1 << SHIFT) - 1

_TAIL_CHARACTERS = 2000
_CARRIED_CHARACTERS = 40  # of a word that the end of a row cuts in two
_IN_SESSION = "WHERE rowid BETWEEN ? AND ?"
_STEPS_BEFORE_A_SEEK = 100  # a seek costs about as much
# This pattern is slow to compile, and ASCII text never needs it.
_CJK = "[\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff]"
_STRETCH = re.compile(r".{1,20000}\S*", re.DOTALL)  # it ends between words
_ACCENTS = re.compile("[\u0300-\u036f]")


class Tail(Value, frozen=True):
    """A session's latest words, which are not indexed yet."""

    position: int = 0
    text: str = ""


def create(db: sqlite3.Connection) -> None:
    with suppress(sqlite3.OperationalError):  # SQLite has had trigrams only since 3.34
        db.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize='trigram')")


def has_index(db: sqlite3.Connection) -> bool:
    """Return whether the store has an index, and this SQLite can use it."""
    try:
        db.execute("SELECT 1 FROM words WHERE rowid = 0")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise
        return False
    return True


def extend(
    db: sqlite3.Connection, session: int, tail: Tail, words: str, length: int, ends_reply: bool
) -> Tail:
    """Add words to a session that now has `length` records, and return its new tail."""
    text = tail.text + words
    if text and (ends_reply or len(text) > _TAIL_CHARACTERS):
        add(db, session, tail.position, text)
        return Tail(length, "" if ends_reply else text[-_CARRIED_CHARACTERS:].rpartition(" ")[2])
    if words:
        _put(db, "unindexed", session, tail.position, text)
    return Tail(tail.position, text)


def add(db: sqlite3.Connection, session: int, position: int, text: str) -> None:
    db.execute("DELETE FROM unindexed WHERE id = ?", ((session << SHIFT) + position,))
    _put(db, "words" if has_index(db) else "unindexed", session, position, text)


def words_in_session(db: sqlite3.Connection, session: int) -> str:
    return "".join(
        text
        for table, column in _plain_tables(db).items()
        for (text,) in db.execute(f"SELECT {column} FROM {table} {_IN_SESSION}", _rows_of(session))
    )


def remove(db: sqlite3.Connection, session: int) -> None:
    for table in _plain_tables(db):
        if db.execute(f"SELECT 1 FROM {table} {_IN_SESSION}", _rows_of(session)).fetchone():
            owner = table.removesuffix("_content")
            db.execute(f"DELETE FROM {owner} {_IN_SESSION}", _rows_of(session))


def purge(db: sqlite3.Connection) -> None:
    """Rewrite the index, which otherwise keeps the trigrams of removed rows."""
    if has_index(db):
        db.execute("INSERT INTO words(words) VALUES ('optimize')")


def _put(db: sqlite3.Connection, table: str, session: int, position: int, text: str) -> None:
    row = (session << SHIFT) + position, f" {_normal(text)} "
    db.execute(f"INSERT OR REPLACE INTO {table}(rowid, text) VALUES (?, ?)", row)


def _plain_tables(db: sqlite3.Connection) -> dict[str, str]:
    """Return the tables of words that any SQLite can read, each with its column of text."""
    made = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'words_content'").fetchone()
    return {"unindexed": "text"} | ({"words_content": "c0"} if made else {})


def _searches(db: sqlite3.Connection) -> list[str]:
    """Return a query for each table of words: the rows up to ?2 that hold ?1, newest first."""
    if has_index(db):
        tests = {"unindexed": "instr(text, ?1)", "words": """words MATCH '"' || ?1 || '"'"""}
    else:
        tests = {table: f"instr({column}, ?1)" for table, column in _plain_tables(db).items()}
    return [
        f"SELECT rowid FROM {table} WHERE {test} AND rowid <= ?2 ORDER BY rowid DESC"
        for table, test in tests.items()
    ]


def _rows_of(session: int) -> tuple[int, int]:
    return session << SHIFT, (session << SHIFT) + TITLE


def matches(db: sqlite3.Connection, query: str) -> Iterator[int]:
    """Yield the sessions that hold every word. Nothing older than the last one taken is read."""
    searches = _searches(db)
    words = [_Word(db, searches, normal) for word in query.split() if (normal := _normal(word))]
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

    def __init__(self, db: sqlite3.Connection, searches: list[str], word: str) -> None:
        self._db, self._searches = db, searches
        self._phrase = {1: f" {word} ", 2: f" {word}"}.get(len(word), word)
        self._rows: Iterator[tuple[int]] | None = None
        self._session = 1 << 31

    def newest(self, highest: int) -> int:
        """Return the latest session up to `highest`, or 0."""
        steps = 0
        while self._session > highest:
            if self._rows is None or steps == _STEPS_BEFORE_A_SEEK:
                values = self._phrase, (highest << SHIFT) + TITLE
                found = (self._db.execute(search, values) for search in self._searches)
                self._rows = iter(heapq.merge(*found, reverse=True))
            self._session = next(self._rows, (0,))[0] >> SHIFT
            steps += 1
        return self._session


def _normal(text: str) -> str:
    """Return the words, bare and in lower case. Short stretches let other threads run."""
    return " ".join(filter(None, map(_normal_stretch, _STRETCH.findall(text))))


def _normal_stretch(text: str) -> str:
    if not text.isascii():
        bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
        text = re.sub(_CJK, r" \g<0> ", bare)
    return " ".join(re.sub(r"[\W_]", " ", text.casefold()).split())
