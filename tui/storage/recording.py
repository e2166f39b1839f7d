"""A log as a file: versioned JSON Lines, a heading and then a record on each line."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from models.errors import InputError
from models.records import Record, Start
from models.sound import MAX_RATE
from models.values import Json, let_threads_run, parse_fraction, to_json_bytes

FORMAT = 2
_KINDS_OF_FORMAT_1 = {"start", "sent", "received", "done", "failure", "stop", "cut", "note"}
MAX_NESTING = 256  # twice that of a frame, and far less than Python can write out again
HOLDS_EVERYTHING = "A recording holds everything: traces, variables, tool answers, data and sound."
_HEADING = re.compile(rb'(\xef\xbb\xbf)?\s*\{[^\n{]{0,1000}"callboard_recording"')


def to_recording(title: str, records: Sequence[Record]) -> bytes:
    """Write the oldest format that can hold the records, so that more people can open it."""
    format = 1 if all(record.kind in _KINDS_OF_FORMAT_1 for record in records) else FORMAT
    heading = {"callboard_recording": format, "title": title, "records": len(records)}
    lines = [heading, *map(msgspec.structs.asdict, records)]
    return b"".join(to_json_bytes(line) + b"\n" for line in lines)


def is_recording(data: bytes) -> bool:
    return bool(_HEADING.match(data))


def from_recording(data: bytes, path: Path) -> tuple[str, list[Record], bool]:
    """Return the title, the records, and whether the file was cut short."""
    lines = [(number, line) for number, line in enumerate(data.splitlines(), 1) if line.strip()]
    heading = _Heading(FORMAT)
    records: list[Record] = []
    for number, line in lines:
        try:
            value = json.loads(
                line, parse_constant=str, parse_float=parse_fraction, object_hook=let_threads_run
            )
            if number == lines[0][0]:
                heading = _read_heading(value, path)
            else:
                records.append(_read_record(value))
        except (ValueError, RecursionError) as error:
            cut = number == lines[-1][0] and not isinstance(error, msgspec.ValidationError)
            if not (cut and records):
                raise InputError(f"{path}, line {number}: {error}") from error
    if not records or records[0].kind != "start":
        raise InputError(f"{path} does not begin with a start record.")
    return heading.title, records, len(records) < heading.records


class _Heading(msgspec.Struct):
    callboard_recording: int
    title: str = ""
    records: int = 0


def _read_heading(value: object, path: Path) -> _Heading:
    heading = msgspec.convert(value, _Heading)
    if heading.callboard_recording > FORMAT:
        raise InputError(f"{path} is a recording of a newer format. It needs a newer Callboard.")
    return heading


def _read_record(value: object) -> Record:
    record = msgspec.convert(value, Record)
    if not (math.isfinite(record.at) and 0 <= record.at < 1e11):
        raise msgspec.ValidationError("`at` is not a time")
    if _is_too_deep(record.data):
        raise msgspec.ValidationError(f"it is nested deeper than the limit of {MAX_NESTING} levels")
    if record.kind == "start":
        start = msgspec.convert(record.data, Start)
        if not all(0 < audio.rate <= MAX_RATE for audio in (start.input_audio, start.output_audio)):
            raise msgspec.ValidationError(f"an audio `rate` is not from 1 to {MAX_RATE:,}")
    elif record.kind == "cut" and msgspec.convert(record.data, float) < 0:
        raise msgspec.ValidationError("a cut's time is negative")
    return record


def _is_too_deep(value: Json) -> bool:
    level: list[Json] = [[value]]
    for _ in range(MAX_NESTING + 1):
        children = (c for node in level for c in (node.values() if type(node) is dict else node))
        if not (level := [child for child in children if isinstance(child, (dict, list))]):
            return False
    return True
