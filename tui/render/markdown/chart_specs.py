"""Finds the Vega-Lite specs that an answer holds as JSON."""

import json
import re
from collections.abc import Iterator

from models.values import Json, JsonObject

LARGEST_CHART = 1_000_000  # characters

_LANGUAGES = ("", "json", "vega", "vega-lite", "vegalite", "vega_lite", "vl")
_VIEWS = ("layer", "concat", "hconcat", "vconcat", "facet", "repeat", "mark")
_OBJECT = re.compile(r'(?<!`)\{\s*"')
_MOST_OBJECTS = 50  # in one paragraph


def fenced_chart(text: str, language: str) -> JsonObject | None:
    """Return the spec that is the whole of a fenced block, or None."""
    if language not in _LANGUAGES or len(text) > LARGEST_CHART or '"mark"' not in text:
        return None
    try:
        return _as_chart(json.loads(text), text, declared=language.startswith("v"))
    except (ValueError, RecursionError):
        return None


def charts_in_prose(text: str) -> Iterator[tuple[int, int, JsonObject]]:
    """Yield where each spec in a paragraph starts and ends, and the spec."""
    end = 0
    for _ in range(_MOST_OBJECTS):
        if len(text) > LARGEST_CHART or not (opening := _OBJECT.search(text, end)):
            return
        start = opening.start()
        try:
            value, end = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError):
            return  # any later object may be only a part of this one
        if spec := _as_chart(value, text[start:end], declared=False):
            yield start, end, spec


def _as_chart(value: Json, source: str, declared: bool) -> JsonObject | None:
    if not isinstance(value, dict) or not any(view in value for view in _VIEWS):
        return None
    declared = declared or "vega-lite" in str(value.get("$schema"))
    return value if declared or ("data" in value and '"encoding"' in source) else None
