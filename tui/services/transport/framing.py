"""Reads JSON frames from a body that arrives in pieces: an array, one object, or JSON Lines."""

import codecs
import json
import re
from itertools import accumulate
from typing import Literal, TypeAlias

from models.errors import Failure, ServiceError
from models.values import Json, let_threads_run, parse_fraction

MAX_FRAME_SIZE = 64 << 20  # in characters; the services cut a result at 3 MB
MAX_NESTING = 128
MAX_VALUES = 5_000_000  # an empty object is 3 bytes on the wire, and 70 in memory
_MAX_BARE_VALUE = 5000  # longer than any number that Python reads
_SLICE = 1 << 16

Ending: TypeAlias = Literal["whole", "cut", "empty", "malformed"]

_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # +1 and -1, as signed bytes
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_CONTENT = re.compile(r"[^ \t\r\n]")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_BARE_VALUE = re.compile(r"[\w.+-]*", re.ASCII)


# Protobuf's JSON writes NaN and the infinities as strings, and so they can be sent back.
_DECODER = json.JSONDecoder(
    parse_constant=str, parse_float=parse_fraction, object_hook=let_threads_run, strict=False
)


class _MalformedError(Exception):
    """The body cannot be read. The message completes the sentence "The response ..."."""


class _Brackets:
    """Follows the depth of JSON text with no Python step for each character."""

    def __init__(self) -> None:
        self.saw_quote = False
        self.values = 0  # roughly: commas and brackets
        self._depth = 0
        self._in_string = 0
        self._escaping = False

    def depths(self, chunk: bytes) -> list[int]:
        """Return the depth after each bracket that is not in a string."""
        if self._escaping:
            chunk = b"\\" + chunk
        if b"\\" in chunk:
            chunk = chunk.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        self._escaping = chunk.endswith(b"\\")
        self.saw_quote = b'"' in chunk
        if self._in_string and not self.saw_quote:
            return []
        marks = chunk.translate(_STEPS, _NOT_STRUCTURE)
        stretches = marks.replace(b'""', b"").split(b'"')
        steps = b"".join(stretches[self._in_string :: 2])
        self._in_string ^= (len(stretches) - 1) % 2
        depths = list(accumulate(memoryview(steps).cast("b"), initial=self._depth))
        self._depth = depths[-1]
        self.values += len(steps) + chunk.count(b",")
        return depths[1:]


class FrameReader:
    """Cuts a body into frames. Each is decoded once, when its last bracket has arrived."""

    def __init__(self) -> None:
        self.problem = ""  # why reading stopped; it completes "The response ..." or "The file ..."
        self.count = 0
        self.unfinished_size = 0  # in characters
        self.closed = False  # an array has ended, and nothing has followed it
        self._utf8 = codecs.getincrementaldecoder("utf-8-sig")()
        self._brackets = _Brackets()
        self._unfinished: list[str] = []
        self._earlier_values = 0  # before the unfinished frame
        self._awaits: Literal["body", "first", "element", "comma"] = "body"

    def feed(self, chunk: bytes) -> list[Json]:
        """Return the frames that this chunk completes. A fault sets `problem`, and ends reading."""
        frames: list[Json] = []
        for offset in range(0, len(chunk), _SLICE):
            if self.problem:
                break
            piece = chunk[offset : offset + _SLICE]
            try:
                text = self._utf8.decode(piece)
            except UnicodeDecodeError as error:
                text = error.object[: error.start].decode()
                piece, self.problem = text.encode(), "is not UTF-8 text"
            try:
                self._read(text, self._brackets.depths(piece), frames)
            except _MalformedError as error:
                self.problem = str(error)
        self.count += len(frames)
        return frames

    def ending(self) -> Ending:
        """Return how the body ended, if it stops here."""
        if self.problem:
            return "malformed"
        if self._unfinished or self._awaits != "body" or self._utf8.getstate()[0]:
            return "cut"
        return "whole" if self.count else "empty"

    @property
    def values(self) -> int:
        """About how many JSON values there have been."""
        return self._brackets.values

    @property
    def _floor(self) -> int:
        """The depth between frames."""
        return 0 if self._awaits == "body" else 1

    def _read(self, text: str, depths: list[int], frames: list[Json]) -> None:
        if self._unfinished and not self._may_finish(depths):
            self._hold(text, depths)
            return
        text = "".join([*self._unfinished, text])
        self._unfinished, self.unfinished_size = [], 0
        position = bracket = 0
        while content := _CONTENT.search(text, position):
            position, self.closed = content.start(), False
            if self._take_punctuation(content[0]):
                position += 1
                bracket += content[0] != ","
                continue
            if content[0] in "[{":
                try:
                    last = depths.index(self._floor, bracket)
                except ValueError:
                    break
                self._check(0, depths[bracket:last])
                bracket = last + 1
            elif not _scalar_is_whole(text, position):
                break
            frame, end = _decode(text, position)
            self._check(end - position, [])
            frames.append(frame)
            position, self._earlier_values = end, self.values
            if self._floor:
                self._awaits = "comma"
        if content:
            self._hold(text[position:], depths[bracket:])

    def _take_punctuation(self, character: str) -> bool:
        """Step over a comma or bracket between frames. Return False if a frame begins here."""
        match self._awaits, character:
            case "body", "[":
                self._awaits = "first"
            case "first" | "comma", "]":
                self._awaits, self.closed = "body", True
            case "comma", ",":
                self._awaits = "element"
            case ("body", "{") | ("first" | "element", _):
                return False
            case _:
                raise _MalformedError("is not JSON")
        return True

    def _may_finish(self, depths: list[int]) -> bool:
        opener = self._unfinished[0][0]
        if opener in "[{":
            return self._floor in depths
        return opener != '"' or self._brackets.saw_quote

    def _hold(self, text: str, depths: list[int]) -> None:
        self._unfinished.append(text)
        self.unfinished_size += len(text)
        self._check(self.unfinished_size, depths)
        if self.values - self._earlier_values > MAX_VALUES:
            raise _MalformedError(f"has a message above the limit of {MAX_VALUES:,} values")

    def _check(self, size: int, depths: list[int]) -> None:
        if size > MAX_FRAME_SIZE:
            raise _MalformedError(f"has a message above the limit of {MAX_FRAME_SIZE >> 20} MB")
        if depths and max(depths) - self._floor > MAX_NESTING:
            raise _MalformedError(f"is nested deeper than the limit of {MAX_NESTING} levels")


def parse_frame(data: bytes | str) -> Json:
    """Return the one JSON object that a WebSocket frame holds. Raises ServiceError."""
    reader = FrameReader()
    frames = reader.feed(data.encode() if isinstance(data, str) else data)
    if reader.ending() != "whole" or len(frames) != 1:
        raise ServiceError(malformed(reader.problem or "is not one whole JSON message"))
    return frames[0]


def malformed(problem: str, server_words: str = "") -> Failure:
    advice = "Check `endpoint` and any proxy: something else may be answering for the service."
    return Failure("malformed", f"The response {problem}.", advice, server_words)


def _scalar_is_whole(text: str, position: int) -> bool:
    if text[position] == '"':
        return bool(_STRING.match(text, position))
    bare = _BARE_VALUE.match(text, position)
    return not bare or bare.end() < len(text) or len(bare[0]) > _MAX_BARE_VALUE


def _decode(text: str, position: int) -> tuple[Json, int]:
    try:
        return _DECODER.raw_decode(text, position)
    except json.JSONDecodeError as error:
        raise _MalformedError("is not JSON") from error
    except ValueError as error:
        raise _MalformedError("has a number with too many digits") from error
