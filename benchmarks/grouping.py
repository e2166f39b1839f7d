"""Grouping and pivoting a large result on the screen, with SQL and with the grid's key."""

from random import Random

from benchmarks import frames
from benchmarks.figures import Row, interleave
from benchmarks.lab import warmed
from benchmarks.screen import ESCAPE
from tests.support.server import DATA_AGENT

ROWS = 50_000
GOAL = "300 ms"


def grouping(lab):
    messages = frames.result(Random(0), ROWS)
    fields = messages[0]["systemMessage"]["data"]["result"]["schema"]["fields"]
    count, amount, day = (field["name"] for field in fields[1:4])
    lab.serve("rows", messages)
    group = f"SELECT {day}, sum({amount}), count(*) FROM orders GROUP BY 1"
    pivot = f"PIVOT orders ON year({day}) USING sum({count}) GROUP BY {day}"

    def callboard():
        lab.new_home()
        with lab.chat(DATA_AGENT) as screen:
            warmed(screen, "greet").ask("rows", frames.IN_GRID)
            screen.prepare("\x1bOR", "\x1b[C" * 3)  # f3, and on to the column of days
            by_key = screen.press("b", f"orders_by_{day}")
            screen.prepare(ESCAPE, ESCAPE)
            pasted = screen.press(f"/sql {group}\r", "sql_1")
            screen.settle()
            typed = screen.ask(f"/sql {group}", "sql_2"), screen.ask(f"/sql {pivot}", "sql_3")
            return by_key, pasted, *typed

    by_key, pasted, grouped, pivoted = interleave(lab.runs, callboard)[0]
    yield Row(f"Count and sum {ROWS:,} rows by one key", by_key, required=GOAL)
    yield Row(f"Load the SQL engine and {ROWS:,} x 10 rows, and group them", pasted)
    yield Row(f"Group {ROWS:,} rows with SQL", grouped, required=GOAL)
    yield Row(f"Pivot {ROWS:,} rows with SQL", pivoted, required=GOAL)
