"""Reads JSON that no model has checked. A value of the wrong kind counts as absent."""

import re

from models.values import Json, JsonObject

_DURATION = re.compile(r"\d{1,12}(\.\d+)?s", re.ASCII)


def list_at(holder: Json, key: str) -> list[Json]:
    return value if isinstance(value := _at(holder, key), list) else []


def objects_at(holder: Json, key: str) -> list[JsonObject]:
    return [item for item in list_at(holder, key) if isinstance(item, dict)]


def object_at(holder: Json, key: str) -> JsonObject:
    return value if isinstance(value := _at(holder, key), dict) else {}


def text_at(holder: Json, key: str) -> str:
    return value if isinstance(value := _at(holder, key), str) else ""


def outputs_of(frame: Json) -> list[JsonObject]:
    """Return the outputs of a CES frame, whether it came over HTTP or in a voice call."""
    outputs = (*list_at(frame, "outputs"), _at(frame, "sessionOutput"))
    return [output for output in outputs if isinstance(output, dict)]


def resource_id(name: Json) -> str:
    """Return the last part of a resource's name."""
    return name.rpartition("/")[2] if isinstance(name, str) else ""


def duration_seconds(duration: str) -> float | None:
    """Return a protobuf duration such as 1.5s as seconds, or None for anything else."""
    return float(duration[:-1]) if _DURATION.fullmatch(duration) else None


def _at(holder: Json, key: str) -> Json:
    return holder.get(key) if isinstance(holder, dict) else None
