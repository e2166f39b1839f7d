"""Runs a spec's transforms, to find the rows that it really draws."""

from collections.abc import Iterator

from models.values import Json, JsonObject, to_json
from tui.render.charts.compiler import compile_spec, lay_out
from tui.render.charts.item_values import ExactNumbers
from tui.render.charts.specs import inline_rows

_ISO = "%Y-%m-%d %H:%M:%S"
_DEFAULT_NAMES = ("key", "value", "density")  # what `fold` and `density` call their output


def transformed_rows(spec: JsonObject) -> list[JsonObject]:
    """Return a spec's rows after its top-level transforms, with the fields that those add."""
    rows = inline_rows(spec)
    given = (name for row in rows for name in row)
    names = list(dict.fromkeys([*given, *_new_names(spec["transform"]), *_DEFAULT_NAMES]))
    kept: JsonObject = {key: spec[key] for key in ("data", "datasets", "transform") if key in spec}
    vega = compile_spec({**kept, "mark": "point"})
    # As in `item_values`, a description is the way to get data into the scenegraph.
    cells = (f"datum[{to_json(name)}]" for name in names)
    values = ", ".join(f"isDate({cell}) ? utcFormat({cell}, {_ISO!r}) : {cell}" for cell in cells)
    vega["marks"][0]["encode"] = {"update": {"description": {"signal": f"[{values}]"}}}
    (mark,) = (mark for mark in lay_out(vega)["items"] if mark["role"] == "mark")
    exact = ExactNumbers(rows)
    return [
        {
            name: exact.nearest(value)[0] if type(value) in (int, float) else value
            for name, value in zip(names, item["description"], strict=True)
            if value is not None
        }
        for item in mark["items"]
    ]


def _new_names(node: Json) -> Iterator[str]:
    if isinstance(node, dict):
        names = node.get("as", [])
        yield from map(str, names if isinstance(names, list) else [names])
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from _new_names(child)
