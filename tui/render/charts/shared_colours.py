"""Gives a category the same colour in two charts that are seen side by side."""

from models.events import Chart
from models.values import Json, JsonObject
from tui.render.charts.from_table.settings import MOST_COLOURS
from tui.render.charts.specs import COMPOSITIONS, field_name, inline_rows, layers_of


def with_shared_colours(left: Chart | None, right: Chart | None) -> dict[int, Chart]:
    """Return the charts to draw instead of these, by the originals' identity, if any are needed."""
    if not (left and right):
        return {}
    ours, theirs = _categories(left.spec), _categories(right.spec)
    domain = list(dict.fromkeys([*ours, *theirs]))
    if not (ours and theirs) or len(domain) > MOST_COLOURS:
        return {}
    return {
        id(chart): Chart(_coloured(chart.spec, domain, own), chart.result_name)
        for chart, own in ((left, ours), (right, theirs))
    }


def _categories(spec: JsonObject) -> list[str]:
    """Return the names that a chart's colours stand for, or none if its rows do not tell."""
    layers = layers_of(spec)
    channels = [layer.encoding["color"] for layer in layers if "color" in layer.encoding]
    if "transform" in spec or any(layer.steps for layer in layers):
        return []
    if not all(one.get("type", "nominal") == "nominal" and "scale" not in one for one in channels):
        return []
    values = [row.get(field_name(one)) for one in channels for row in inline_rows(spec)]
    names = [value for value in values if isinstance(value, str)]
    return sorted(set(names)) if len(names) == len(values) else []


def _coloured(view: Json, domain: list[str], own: list[str]) -> Json:
    if isinstance(view, list):
        return [_coloured(child, domain, own) for child in view]
    if not isinstance(view, dict):
        return view
    view = view | {key: _coloured(view[key], domain, own) for key in COMPOSITIONS if key in view}
    match view:
        case {"encoding": {"color": {"field": _} as colour}}:
            legend = colour.get("legend", {})
            legend = {"values": own} | legend if isinstance(legend, dict) else legend
            colour = {**colour, "scale": {"domain": domain}, "legend": legend}
            view["encoding"] = view["encoding"] | {"color": colour}
    return view
