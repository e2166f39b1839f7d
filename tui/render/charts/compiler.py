"""Vega-Lite and Vega, by way of vl-convert, with no route to the network or the disk."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

import vl_convert

from models.errors import CallboardError
from models.values import JsonObject, to_json_bytes
from tui.render.charts.field_labels import field_labels, label_guides
from tui.render.charts.specs import with_literal_fields
from tui.render.charts.svg import inert_svg, rasterise, with_lone_points, with_measured_widths
from tui.render.charts.times import with_numbers_as_times
from tui.render.lines import clean

EXPORT_SCALE = 2
EXPORT_SIZE = (4096, 4096)
NO_VALUES = "it has no values to show."
_DRAWN_MARK = re.compile(r'<g class="mark-\w+ role-mark[^>]*(?<!/)><(?!/)')
_JSON_ESCAPE = re.compile(r"\\(?:(u....|[bf])|.)")


def compile_spec(spec: JsonObject) -> JsonObject:
    """Return the spec as Vega. Each image becomes a point, since drawing one would fetch it."""
    labels = field_labels(spec)
    spec = {key: value for key, value in spec.items() if key != "usermeta"}
    spec = with_literal_fields(with_numbers_as_times(spec))
    with _explained("it is not valid Vega-Lite"):
        vega: JsonObject = vl_convert.vegalite_to_vega(_printable_json(spec))
    for group in groups(vega):
        if any("url" in source for source in group.get("data", ())):
            raise CallboardError("its data is at a URL, and Callboard fetches none.")
        if labels:
            label_guides(group, labels)
        for mark in group.get("marks", ()):
            encoding = mark.get("encode", {}).get("update", {})
            encoding.pop("href", None)
            if mark["type"] == "image":
                mark["type"] = "symbol"
                encoding.pop("url", None)
                encoding["fill"] = {"value": "gray"}
    return vega


def _printable_json(spec: JsonObject) -> str:
    """Return the spec as JSON without the characters that XML bars, which abort vl-convert."""

    def printable(escape: re.Match[str]) -> str:
        return clean(json.loads(f'"{escape[0]}"')) if escape[1] else escape[0]

    text = re.sub("[\ufffe\uffff]", "\ufffd", to_json_bytes(spec).decode())
    return _JSON_ESCAPE.sub(printable, text)


def groups(group: JsonObject) -> Iterator[JsonObject]:
    """Yield a Vega spec and every group mark within it."""
    yield group
    for mark in group.get("marks", ()):
        if mark["type"] == "group":
            yield from groups(mark)


def lay_out(vega: JsonObject) -> JsonObject:
    """Return the scenegraph's root group."""
    with _explained("Vega could not lay it out"):
        scene = vl_convert.vega_to_scenegraph(to_json_bytes(vega).decode(), allowed_base_urls=[])
    root: JsonObject = scene["scenegraph"]["items"][0]
    return root


def to_svg(spec: JsonObject) -> bytes:
    return vega_svg(compile_spec(spec))


def vega_svg(vega: JsonObject) -> bytes:
    with _explained("Vega could not lay it out"):
        svg = vl_convert.vega_to_svg(to_json_bytes(vega).decode(), allowed_base_urls=[])
    if not _DRAWN_MARK.search(svg):  # when a transform or a scale fails, Vega only logs it
        raise CallboardError(NO_VALUES)
    return inert_svg(with_lone_points(with_measured_widths(svg).encode()))


def to_png(spec: JsonObject) -> bytes:
    return rasterise(to_svg(spec), EXPORT_SIZE, EXPORT_SCALE)


@contextmanager
def _explained(problem: str) -> Iterator[None]:
    """Raise vl-convert's errors as CallboardError, without their heading and stack."""
    try:
        yield
    except ValueError as error:
        message = re.sub(r"\A.* failed:\n(\w*Error: )?", "", str(error)).strip()
        raise CallboardError(problem + ": " + message.partition("\n")[0]) from error
