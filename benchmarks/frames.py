"""Seeded replies, as the services send them. Words in capitals show when one is on the screen."""

from datetime import UTC, date, datetime, timedelta
from itertools import cycle

from benchmarks.texts import LAST, mixed, words
from tests.support.server import APP

CHUNK = 20  # characters
IN_GRID, LOWEST, CHARTED = "INGRID", "AAALOWEST", "CHARTED"
ROOT_SPAN, DEEP_SPAN, FIELD = "ROOTSPAN", "DEEPSPAN", "FIRSTFIELD"
ABOUT_AGENT, LAST_TOOL, NEGATIVE = "ABOUTAGENT", "LASTTOOL", "ZZNEGATIVE"
AMOUNT = "amount"  # a column of every result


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
    names = (AMOUNT if n == 2 else f"{words(random, 1)}_{n}" for n in range(columns))
    fields = dict(zip(names, cycle(kinds), strict=False))
    data = [{name: make() for name, (_, make) in fields.items()} for _ in range(rows)]
    first = next(iter(fields))
    data[22][first] = IN_GRID  # past the chat's preview, and within the grid's first page
    data[rows // 2][first] = LOWEST
    data[-1] |= {first: NEGATIVE, AMOUNT: "-1.50"}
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


def app(random, agents, tools):
    """Return what is read about an app, by the last part of each address."""

    def sub_agent(number):
        return {
            "name": f"{APP}/agents/{number}",
            "displayName": words(random, 2).title(),
            "instruction": mixed(random, 6000),
            "tools": [one["name"] for one in random.sample(made, min(tools, 8))],
        }

    made = [
        {"name": f"{APP}/tools/{n}", "displayName": f"{words(random, 1)}_{n}"} | tool(random, 8)[0]
        for n in range(tools)
    ]
    made[-1]["displayName"] = f"zz_needle_{LAST_TOOL}"
    about = {"displayName": "help", "description": ABOUT_AGENT, "rootAgent": f"{APP}/agents/0"}
    listed = {"agents": [*map(sub_agent, range(agents))], "tools": made, "toolsets": []}
    return {"help": about} | {name: {name: items} for name, items in listed.items()}


def conversation(random, number, turns):
    """Return a logged conversation. A lower number is more recent."""

    def turn(answer):
        texts = {"user": words(random, 9), "Help": answer}
        messages = [{"role": role, "chunks": [{"text": text}]} for role, text in texts.items()]
        traced = trace(random, 8)[-1]["outputs"][0]["diagnosticInfo"]
        return {"messages": messages} | traced

    began = datetime(2026, 6, 1, tzinfo=UTC) - timedelta(hours=number)
    return {
        "name": f"{APP}/conversations/ticket-{number}",
        "startTime": began.isoformat(),
        "turnCount": turns,
        "turns": [*(turn(mixed(random, 300)) for _ in range(turns - 1)), turn(LAST)],
    }
