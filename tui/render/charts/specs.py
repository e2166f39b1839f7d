"""What can be read from a Vega-Lite spec without compiling it. The spec may be broken."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from models.tables import Column, Table
from models.values import Json, JsonObject

COMPOSITIONS = ("layer", "spec", "concat", "hconcat", "vconcat")
_PATH_SIGN = re.compile(r"""[.\[\]'"]""")
_DELIMITERS = {"csv": ",", "tsv": "\t"}


def chart_title(spec: JsonObject) -> str:
    title = spec.get("title")
    text = title.get("text") if isinstance(title, dict) else title
    lines = text if isinstance(text, list) else [text]
    return " ".join(line for line in lines if isinstance(line, str))


def chart_table(spec: JsonObject) -> Table | None:
    """Return the spec's inline rows as a table: the longest list, where its views have several."""
    rows = max((_rows(view.get("data"), spec) for view in _views(spec)), key=len)
    names = dict.fromkeys(name for row in rows for name in row)
    if not names:
        return None
    return Table(tuple(Column(name) for name in names), rows, chart_title(spec))


def inline_rows(spec: JsonObject) -> list[JsonObject]:
    """Return the inline rows of all the spec's views."""
    return [row for view in _views(spec) for row in _rows(view.get("data"), spec)]


def with_literal_fields(spec: JsonObject) -> JsonObject:
    """Return the spec with `orders.total` escaped where it is a key of the rows, not a path."""
    table = chart_table(spec)
    names = [column.name for column in table.columns] if table else []
    escaped = {name: _PATH_SIGN.sub(r"\\\g<0>", name) for name in names}

    def visit(node: Json, key: str) -> Json:
        match node:
            case dict() if key not in ("data", "datasets"):
                return {name: visit(value, name) for name, value in node.items()}
            case list():
                return [visit(value, key) for value in node]
            case str() if key in ("field", "groupby"):
                return escaped.get(node, node)
        return node

    return dict(visit(spec, ""))


def _views(spec: JsonObject) -> Iterator[JsonObject]:
    waiting = deque([spec])
    while waiting:
        yield (view := waiting.popleft())
        for key in COMPOSITIONS:
            children = view[key] if isinstance(view.get(key), list) else [view.get(key)]
            waiting.extend(child for child in children if isinstance(child, dict))


def _rows(data: Json, spec: JsonObject) -> list[JsonObject]:
    match data, spec.get("datasets"):
        case {"values": values}, _:
            pass
        case {"name": str(name)}, dict(datasets):
            values = datasets.get(name)
        case _:
            return []
    match values, data.get("format"):
        case list(), _:
            return [row if isinstance(row, dict) else {"data": row} for row in values]
        case {"features": list(features)}, _:
            return _rows({"values": [_properties(feature) for feature in features]}, spec)
        case str(), {"type": "csv" | "tsv" as kind}:
            with suppress(csv.Error):
                lines = csv.reader(io.StringIO(values), delimiter=_DELIMITERS[kind])
                names = next(lines, [])
                return [dict(zip(names, line, strict=False)) for line in lines if line]
    return []


def _properties(feature: Json) -> Json:
    return (feature.get("properties") or {}) if isinstance(feature, dict) else feature
