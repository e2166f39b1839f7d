"""What can be read from a Vega-Lite spec without compiling it. The spec may be broken."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from typing import Literal, NamedTuple

from models.tables import Column, Table
from models.values import Json, JsonObject
from tui.render.charts.field_labels import field_labels

COMPOSITIONS = ("layer", "spec", "concat", "hconcat", "vconcat")
_PATH_SIGN = re.compile(r"""[.\[\]'"]""")
_DELIMITERS = {"csv": ",", "tsv": "\t"}
_MOST_REPEATS = 120


class Layer(NamedTuple):
    mark: str
    encoding: JsonObject  # its own channels and those that it inherits, facets included
    steps: list[Json]  # the data and transforms that it has beyond those of the whole chart
    has_own_scale: bool


def chart_title(spec: JsonObject, part: Literal["text", "subtitle"] = "text") -> str:
    title = spec.get("title")
    text = (title if isinstance(title, dict) else {"text": title}).get(part)
    lines = text if isinstance(text, list) else [text]
    return " ".join(line for line in lines if isinstance(line, str))


def chart_table(spec: JsonObject) -> Table | None:
    """Return the spec's inline rows as a table: the longest list, where its views have several."""
    rows = max((_rows(view.get("data"), spec) for view in _views(spec)), key=len)
    return table_of(rows, spec)


def table_of(rows: list[JsonObject], spec: JsonObject) -> Table | None:
    """Return some rows as a table, with a spec's title and its labels for fields."""
    names, labels = dict.fromkeys(key for row in rows for key in row), field_labels(spec)
    columns = tuple(Column(name, display_name=labels.get(name, "")) for name in names)
    return Table(columns, rows, chart_title(spec)) if names else None


def layers_of(spec: JsonObject) -> list[Layer]:
    """Return a layer for each mark in a spec, and for each field that a mark is repeated over."""
    whole = {key: value for key, value in spec.items() if key not in ("data", "transform")}
    return list(_layers(whole, Layer("", {}, [], False)))


def _layers(view: JsonObject, outer: Layer) -> Iterator[Layer]:
    facet = _object(view.get("facet"))
    panels = {"facet": facet} if "field" in facet else facet
    scales = _object(_object(view.get("resolve")).get("scale"))
    is_apart = "independent" in (scales.get("x"), scales.get("y"))
    own = Layer(
        "",
        merged_encoding(outer.encoding | panels, view.get("encoding")),
        [*outer.steps, *(view[key] for key in ("data", "transform") if key in view)],
        outer.has_own_scale or is_apart or any(key.endswith("concat") for key in view),
    )
    if mark := view.get("mark"):
        yield own._replace(mark=str(mark.get("type") if isinstance(mark, dict) else mark))
    repeat = view.get("repeat")
    repeated = {"repeat": repeat} if isinstance(repeat, list) else _object(repeat)
    choices = [names if isinstance(names, list) else [] for names in repeated.values()]
    for names in islice(product(*choices), _MOST_REPEATS):
        chosen = dict(zip(repeated, names, strict=True))
        for layer in (layer for child in _children(view) for layer in _layers(child, own)):
            encoding = {key: _repeating(one, chosen) for key, one in layer.encoding.items()}
            has_own_scale = layer.has_own_scale or bool(chosen.keys() - {"layer"})
            yield layer._replace(encoding=encoding, has_own_scale=has_own_scale)


def _repeating(channel: JsonObject, chosen: JsonObject) -> JsonObject:
    key = str(_object(channel.get("field")).get("repeat"))
    return channel | {"field": chosen[key]} if key in chosen else channel


def field_name(channel: JsonObject) -> str:
    return str(channel.get("field", "")).replace("\\", "")


def merged_encoding(outer: Json, inner: Json) -> JsonObject:
    """Return a layer's channels, each completed by the same channel of the view around it."""
    outer, inner = _object(outer), _object(inner)
    return {name: _object(outer.get(name)) | _object(inner.get(name)) for name in outer | inner}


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
        waiting.extend(_children(view))


def _children(view: JsonObject) -> Iterator[JsonObject]:
    for key in COMPOSITIONS:
        children = view[key] if isinstance(view.get(key), list) else [view.get(key)]
        yield from (child for child in children if isinstance(child, dict))


def _object(value: Json) -> JsonObject:
    return value if isinstance(value, dict) else {}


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
