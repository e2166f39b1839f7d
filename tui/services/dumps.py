"""Turns the dumps of Google's libraries and console into the JSON that the services send.

Python's `to_dict` spells fields in snake_case, and writes empty ones too. The console wraps each
message in `data`, and adds fields such as `"kind": "text"` that name the member of a oneof.
"""

from functools import cache
from typing import TypeAlias, get_args

from models.values import Json
from models.wire import analytics, ces
from models.wire.base import Wire, json_name

_Models: TypeAlias = tuple[type[Wire], ...]
_EMPTY: tuple[Json, ...] = ("", 0, [], {}, None)


class _AudioConfig(Wire):
    audio_encoding: Json
    sample_rate_hertz: Json


class _Config(Wire):
    enable_text_streaming: Json
    input_audio_config: _AudioConfig
    output_audio_config: _AudioConfig


class _Holder(Wire):
    """The fields of requests, pages and logged conversations that `saved.py` reads."""

    config: _Config
    inputs: list[ces.SessionInput]
    realtime_input: ces.SessionInput
    outputs: list[ces.SessionOutput]
    session_output: ces.SessionOutput
    turns: list[ces.DiagnosticInfo]
    message: analytics.Message
    messages: "list[_Holder | ces.Message | analytics.Message]"


_ITEM: _Models = (_Holder, analytics.Message, ces.ServerFrame, ces.ToolCall)


def as_sent(item: Json) -> Json:
    """Return one message of a saved file as the service sends it. Data keeps its own keys."""
    if isinstance(item, dict) and not item.keys() & _fields(_ITEM).keys():
        item = item["data"] if isinstance(item.get("data"), dict) else item
    return _renamed(item, _ITEM)


def _renamed(value: Json, models: _Models) -> Json:
    if not models or not isinstance(value, list | dict):
        return value
    if isinstance(value, list):
        return [_renamed(member, models) for member in value]
    fields, renamed = _fields(models), {}
    for key, given in value.items():
        if key in fields:
            name, inner = fields[key]
            renamed[name] = _renamed(given, inner)
        elif not (_names_a_oneof_member(key, value) or ("_" in key and given in _EMPTY)):
            renamed[key] = given
    return renamed


def _names_a_oneof_member(key: str, message: dict[str, Json]) -> bool:
    return isinstance(given := message[key], str) and given != key and given in message


@cache
def _fields(models: _Models) -> dict[str, tuple[str, _Models]]:
    """Map each spelling of the models' fields to its JSON name, and the models of its value."""
    fields: dict[str, tuple[str, _Models]] = {}
    for model in models:
        for field, info in model.model_fields.items():
            name, bare = json_name(field), field.rstrip("_")
            inner = _models_in(info.annotation) + fields.get(name, ("", ()))[1]
            fields |= dict.fromkeys((name, bare, f"{bare}_"), (name, tuple(dict.fromkeys(inner))))
    return fields


def _models_in(annotation: object) -> _Models:
    if isinstance(annotation, type) and issubclass(annotation, Wire):
        return (annotation,)
    return tuple(model for inner in get_args(annotation) for model in _models_in(inner))
