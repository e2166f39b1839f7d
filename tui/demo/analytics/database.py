"""Gapminder's table, in SQLite."""

import csv
import gzip
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from models.values import JsonObject

COLUMNS = {
    "country": ("STRING", "The country's name."),
    "continent": ("STRING", "Africa, Americas, Asia, Europe or Oceania."),
    "year": ("INTEGER", "Every fifth year."),
    "life_expectancy": ("FLOAT", "At birth, in years."),
    "population": ("INTEGER", "The number of people."),
    "gdp_per_capita": ("FLOAT", "In dollars, adjusted for inflation."),
}
SCHEMA = {
    "fields": [
        {"name": name, "type": kind, "description": about}
        for name, (kind, about) in COLUMNS.items()
    ]
}
_AFFINITIES = {"STRING": "TEXT", "INTEGER": "INTEGER", "FLOAT": "REAL"}


class QueryRows(NamedTuple):
    sql: str  # as it ran, with the bound values written out by SQLite
    columns: list[str]
    rows: list[JsonObject]


def select(sql: str, **parameters: object) -> QueryRows:
    # A copy for each query costs microseconds, and no connection is shared between threads.
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(_image())
        statements: list[str] = []
        database.set_trace_callback(statements.append)
        cursor = database.execute(sql, parameters)
        columns = [column[0] for column in cursor.description]
        rows = [dict(zip(columns, row, strict=True)) for row in cursor]
        return QueryRows(statements[-1], columns, rows)


@cache
def distinct(column: str) -> list[str]:
    rows = select(f"SELECT DISTINCT {column} FROM gapminder ORDER BY 1").rows
    return [str(row[column]) for row in rows]


@cache
def _image() -> bytes:
    packed = Path(__file__).with_name("gapminder.csv.gz")
    with gzip.open(packed, "rt", encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    columns = ", ".join(f"{name} {_AFFINITIES[kind]}" for name, (kind, _) in COLUMNS.items())
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE gapminder ({columns})")
        database.executemany("INSERT INTO gapminder VALUES (?, ?, ?, ?, ?, ?)", rows)
        database.commit()
        return database.serialize()
