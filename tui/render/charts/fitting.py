"""Vega's own drawing of a chart, laid out for a given screen: a phone, projector or terminal."""

import io
import textwrap
from typing import NamedTuple

from PIL import Image

from models.values import JsonObject, to_json
from tui.render.charts import labels
from tui.render.charts.bar_labels import labelled_bars, sideways_room
from tui.render.charts.compiler import compile_spec, groups, vega_svg
from tui.render.charts.drawing import PixelScreen
from tui.render.charts.figure import read_chart
from tui.render.charts.palette import Palette
from tui.render.charts.scene import Group, Plot
from tui.render.charts.svg import rasterise

PHONE_WIDTH = 340
_PHONE_PLOT_HEIGHT = 220
_PROJECTOR_SIZE = 520, 340
_FONT, _TITLE_FONT = 12, 15
# An average letter's width, as a share of the font's size. This and the paddings allow for a
# browser's font being wider than the one that Vega measured with.
_LETTER = 0.62
_LINE_HEIGHT = 16  # the pixels here that one line of a terminal stands for
_LABEL_SHARE = 0.45  # of the width
_LEAST_VIEW = 80  # pixels for one plot of several
_LEAST_BAND = 14  # pixels for a category's label
_AROUND_PLOT = 100  # pixels that titles and axes are likely to take


class _Colours(NamedTuple):
    background: str
    text: str


def phone_svg(spec: JsonObject) -> bytes:
    """Return an SVG as narrow as a phone, whose text keeps its size."""
    if "hconcat" in spec:
        spec = {"vconcat" if key == "hconcat" else key: value for key, value in spec.items()}
    return _svg(spec, PHONE_WIDTH, None, _Colours("white", "black"))


def projector_svg(spec: JsonObject) -> bytes:
    """Return an SVG so small that its text is large once a page has scaled it up."""
    return _svg(spec, *_PROJECTOR_SIZE, _Colours("white", "black"))


def screen_png(spec: JsonObject, screen: PixelScreen) -> bytes:
    """Return a PNG that fills a part of the terminal, in its colours and near its font's size."""
    scale = screen.line_height / _LINE_HEIGHT
    colours = _Colours(screen.background, screen.text)
    svg = _svg(spec, round(screen.width / scale), round(screen.height / scale), colours)
    drawn = Image.open(io.BytesIO(rasterise(svg, (screen.width, screen.height), 2 * scale)))
    # At the screen's very size it is not scaled again, and has no transparent edge.
    page, file = Image.new("RGB", (screen.width, screen.height), screen.background), io.BytesIO()
    corner = (page.width - drawn.width) // 2, (page.height - drawn.height) // 2
    page.paste(drawn, corner, drawn.convert("RGBA"))
    page.save(file, "PNG", compress_level=1)
    return file.getvalue()


def _svg(spec: JsonObject, width: int, height: int | None, colours: _Colours) -> bytes:
    """Return a chart at this size. With no height it takes what it needs, with legends below."""
    view = read_chart(spec, Palette(colours.background), 80, 14)
    config = dict(spec.get("config") or {})
    for key, settings in _config(view, width, height, colours).items():
        config[key] = {**config.get(key, {}), **settings}
    spec = {**spec, "config": config, "background": colours.background}
    spec["padding"] = {"left": 5, "top": 5, "bottom": 5, "right": 2 * _FONT}
    if title := spec.get("title"):
        spec["title"] = _wrapped_title(title if isinstance(title, dict) else {"text": title}, width)
    if isinstance(view, Plot):
        spec |= _size(view, width, height)
    vega = compile_spec(spec)
    for mark in (mark for group in groups(vega) for mark in group.get("marks", ())):
        for paint in map(mark.get("encode", {}).get("update", {}).get, ("fill", "stroke")):
            if paint == {"value": "black"}:  # it would vanish on a dark theme
                paint["value"] = colours.text
    if isinstance(view, Plot):
        _add_bar_labels(vega, view, width, colours.text)
    return vega_svg(vega)


def _size(plot: Plot, width: int, height: int | None) -> JsonObject:
    least = plot.y.bands.count * plot.y.bands.parts * _LEAST_BAND if plot.y.bands else 0
    if height:
        return {
            "width": width,
            "height": max(height, least + _AROUND_PLOT),
            "autosize": _fit("fit"),
        }
    plot_height = max(1.5 * least, 40) if least else _PHONE_PLOT_HEIGHT
    return {"width": width, "height": plot_height, "autosize": _fit("fit-x")}


def _fit(kind: str) -> JsonObject:
    return {"type": kind, "contains": "padding"}


def _config(view: Plot | Group, width: int, height: int | None, colours: _Colours) -> JsonObject:
    """Return the Vega-Lite config that sets fonts and colours, and makes labels and legends fit."""
    text: JsonObject = {
        "labelColor": colours.text,
        "titleColor": colours.text,
        "titleFontWeight": "normal",
    }
    text |= {"labelFontSize": _FONT, "titleFontSize": _FONT}
    lines = {
        "gridColor": colours.text,
        "gridOpacity": 0.12,
        "labelLimit": round(width * _LABEL_SHARE),
    }
    legend = {} if height else {"orient": "bottom", "columns": 2, "labelLimit": width // 2 - 30}
    config: JsonObject = {
        "axis": text | lines | {"titleLimit": width - 20},
        "axisY": {"titlePadding": 3 * _FONT // 2},
        "axisXQuantitative": {"labelSeparation": _FONT},
        "axisXTemporal": {"labelSeparation": _FONT},
        "header": text,
        "legend": text | legend | {"titleLimit": width // 2},
        "title": {"color": colours.text, "subtitleColor": colours.text},
        "view": {"stroke": None},
    }
    if ramp := Palette(colours.background).ramp(default=True):
        config["range"] = {"ramp": {"scheme": ramp}, "heatmap": {"scheme": ramp}}
    if isinstance(view, Group):
        across = (width - _AROUND_PLOT) // max(map(len, view.rows)) - 2 * _FONT
        down = (height - _AROUND_PLOT) // len(view.rows) - 2 * _FONT if height else 160
        sizes = {"continuousWidth": across, "continuousHeight": down}
        config["view"] |= {key: max(_LEAST_VIEW, size) for key, size in sizes.items()}
    if isinstance(view, Plot) and height:  # the legend must clear the longest bar's value
        config["legend"]["offset"] = round((3 + sideways_room(view)) * _FONT * _LETTER)
    if isinstance(view, Plot) and view.sideways and not height:
        config["axisX"] = {"titleAnchor": "end"}  # a long title then runs under the names
    if isinstance(view, Plot) and view.x.bands:
        ticks = view.x.ticks
        fit = len(ticks) * (labels.widest(ticks) + 1) * _FONT * _LETTER < width - _AROUND_PLOT
        thinned = {"labelAngle": 0, "labelOverlap": True, "labelSeparation": _FONT // 2}
        config["axisXDiscrete"] = (
            thinned if fit or labels.is_sequence(ticks) else {"labelAngle": -40}
        )
    return config


def _wrapped_title(title: JsonObject, width: int) -> JsonObject:
    wrapped = {**title, "anchor": "start", "frame": "bounds", "offset": _FONT}
    wrapped |= {"fontSize": _TITLE_FONT, "subtitleFontSize": _FONT}
    for key, size in ("text", _TITLE_FONT), ("subtitle", _FONT):
        if isinstance(text := title.get(key), str | list):
            words = " ".join(map(str, text)) if isinstance(text, list) else text
            wrapped[key] = textwrap.wrap(words, max(10, int(width / size / _LETTER)))
    return wrapped


def _add_bar_labels(vega: JsonObject, plot: Plot, width: int, colour: str) -> None:
    """Add a mark that writes the values that bars have in cells, if they have room here too."""
    room = (width - _AROUND_PLOT) / max(1, len(plot.items("rect"))) / (_FONT * _LETTER)
    texts = [
        text for _, text in (labelled_bars(plot) if plot.sideways else labelled_bars(plot, room))
    ]
    bars = next((mark["name"] for mark in vega["marks"] if mark["type"] == "rect"), None)
    if not (texts and bars):
        return
    items = f"data({to_json(bars)})"
    text = f"length({items}) == {len(texts)} ? {to_json(texts)}[indexof({items}, datum)] : ''"
    if plot.sideways:
        x, y, align, baseline = (
            "datum.x + datum.width + 5",
            "datum.y + datum.height / 2",
            "left",
            "middle",
        )
    else:
        x, y, align, baseline = "datum.x + datum.width / 2", "datum.y - 3", "center", "bottom"
    signals = {"text": text, "x": x, "y": y}
    values = {"align": align, "baseline": baseline, "fill": colour, "fontSize": _FONT}
    update: JsonObject = {key: {"signal": signal} for key, signal in signals.items()}
    update |= {key: {"value": value} for key, value in values.items()}
    vega["marks"].append({"type": "text", "from": {"data": bars}, "encode": {"update": update}})
