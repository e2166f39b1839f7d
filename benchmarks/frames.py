"""Seeded replies, as the services send them. Words in capitals show when one is on the screen."""

from datetime import UTC, date, datetime, timedelta

from benchmarks.texts import LAST, words
from tests.support.server import APP

CHUNK = 20  # characters
IN_GRID, LOWEST, CHARTED = "INGRID", "AAALOWEST", "CHARTED"
ROOT_SPAN, DEEP_SPAN, FIELD = "ROOTSPAN", "DEEPSPAN", "FIRSTFIELD"


def output(**fields):
    return {"outputs": [fields]}


def streamed(text):
    return [output(text=text[start : start + CHUNK]) for start in range(0, len(text), CHUNK)]


def said(text):
    return {"systemMessage": {"text": {"parts": [text], "textType": "FINAL_RESPONSE"}}}


def queried(random):
    thought = {"parts": ["Writing a query", words(random, 30)], "textType": "THOUGHT"}
    query = f"SELECT {', '.join(words(random, 10).split())}\nFROM shop.orders\nLIMIT 30"
    return [
        {"systemMessage": step} for step in ({"text": thought}, {"data": {"generatedSql": query}})
    ]


def result(random, rows, columns=10):
    kinds = [
        ("STRING", lambda: words(random, 2)),
        ("INTEGER", lambda: str(random.randrange(10 ** random.randint(1, 7)))),
        ("FLOAT", lambda: f"{random.lognormvariate(4, 2):.2f}"),
        ("DATE", lambda: str(date(2020, 1, 1) + timedelta(random.randrange(2000)))),
        ("STRING", lambda: words(random, 1) if random.random() < 0.9 else None),
    ]
    fields = {f"{words(random, 1)}_{n}": kinds[n % len(kinds)] for n in range(columns)}
    data = [{name: make() for name, (_, make) in fields.items()} for _ in range(rows)]
    first = next(iter(fields))
    data[22][first] = IN_GRID  # past the chat's preview, and within the grid's first page
    data[rows // 2][first] = LOWEST
    schema = {"fields": [{"name": name, "type": kind} for name, (kind, _) in fields.items()]}
    found = {"name": "orders", "schema": schema, "data": data}
    return [{"systemMessage": {"data": {"result": found}}}]


def chart(random, points):
    regions = "north", "south", "east", "west", "abroad"
    values = [
        {"day": n // 5, "sales": round(random.gauss(n % 5 * 20 + 60, 9), 2), "area": regions[n % 5]}
        for n in range(points)
    ]
    encoding = {
        "x": {"field": "day", "type": "quantitative", "title": CHARTED},
        "y": {"field": "sales", "type": "quantitative"},
        "color": {"field": "area", "type": "nominal"},
    }
    spec = {"mark": "point", "encoding": encoding, "data": {"values": values}}
    return [{"systemMessage": {"chart": {"result": {"vegaConfig": spec}}}}]


def trace(random, spans):
    def span(name, start, seconds):
        began = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=start)
        return {
            "name": name,
            "startTime": f"{began:%Y-%m-%dT%H:%M:%S.%fZ}",
            "duration": f"{seconds:.3f}s",
            "attributes": {"input token count": random.randrange(4000), "note": words(random, 8)},
            "childSpans": [],
        }

    made = [span(ROOT_SPAN, 0, spans / 100 + 1)]
    for number in range(1, spans):
        name = random.choice(("LLM", "Tool", "Callback", "Guardrail"))
        made.append(span(name, number / 100, random.random()))
        random.choice(made[:-1])["childSpans"].append(made[-1])
    made[-1]["attributes"]["note"] = f"needle {DEEP_SPAN}"
    return [output(text=LAST), output(turnCompleted=True, diagnosticInfo={"rootSpan": made[0]})]


def tool_call():
    call = {"id": "1", "tool": f"{APP}/tools/fill_in", "displayName": "fill_in", "args": {"id": 7}}
    return [output(toolCalls={"toolCalls": [call]})]


def tool(random, fields):
    kinds = [
        {"type": "STRING"},
        {"type": "INTEGER"},
        {"type": "BOOLEAN"},
        {"type": "STRING", "enum": ["open", "shipped", "lost"]},
        {"type": "ARRAY", "items": {"type": "STRING"}},
        {"type": "OBJECT", "properties": {"amount": {"type": "NUMBER"}}},
    ]
    properties = {FIELD: kinds[0]} | {
        f"{words(random, 1)}_{number}": random.choice(kinds) | {"description": words(random, 8)}
        for number in range(1, fields)
    }
    return [{"clientFunction": {"response": {"type": "OBJECT", "properties": properties}}}]
