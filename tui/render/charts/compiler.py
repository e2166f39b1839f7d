"""Vega-Lite and Vega, by way of vl-convert, with no route to the network or the disk."""

from collections.abc import Iterator

import vl_convert

from models.errors import CallboardError
from models.values import JsonObject, to_json_bytes
from tui.render.charts.specs import with_literal_fields
from tui.render.charts.svg import inert_svg, rasterise

EXPORT_SCALE = 2
EXPORT_SIZE = (4096, 4096)


def compile_spec(spec: JsonObject) -> JsonObject:
    """The spec as Vega. Each image becomes a point, since drawing one would fetch it."""
    spec = with_literal_fields({key: value for key, value in spec.items() if key != "usermeta"})
    vega: JsonObject = vl_convert.vegalite_to_vega(to_json_bytes(spec).decode())
    for group in groups(vega):
        if any("url" in source for source in group.get("data", ())):
            raise CallboardError("its data is at a URL, and Callboard fetches none.")
        for mark in group.get("marks", ()):
            encoding = mark.get("encode", {}).get("update", {})
            encoding.pop("href", None)
            if mark["type"] == "image":
                mark["type"] = "symbol"
                encoding.pop("url", None)
                encoding["fill"] = {"value": "gray"}
    return vega


def groups(group: JsonObject) -> Iterator[JsonObject]:
    """A Vega spec and every group mark within it."""
    yield group
    for mark in group.get("marks", ()):
        if mark["type"] == "group":
            yield from groups(mark)


def lay_out(vega: JsonObject) -> JsonObject:
    """The scenegraph's root group."""
    scene = vl_convert.vega_to_scenegraph(to_json_bytes(vega).decode(), allowed_base_urls=[])
    root: JsonObject = scene["scenegraph"]["items"][0]
    return root


def to_svg(spec: JsonObject) -> bytes:
    vega = to_json_bytes(compile_spec(spec)).decode()
    return inert_svg(vl_convert.vega_to_svg(vega, allowed_base_urls=[]).encode())


def to_png(spec: JsonObject) -> bytes:
    return rasterise(to_svg(spec), EXPORT_SIZE, EXPORT_SCALE)
