"""Reads a SOURCE: a stored session, a file, or a conversation that a server keeps."""

import asyncio
import codecs
import json
from pathlib import Path
from typing import NamedTuple

from models.errors import InputError
from models.records import Record
from models.sound import AudioFormat, Encoding
from models.targets import conversation_id, conversation_parent
from tui.core.server_conversations import fetch_by_name
from tui.core.workspace import Workspace
from tui.files import read_bytes, user_path
from tui.services.transport.framing import FrameReader
from tui.storage.recording import from_recording, is_recording

LARGEST_FILE = 1 << 30
_CHUNK = 1 << 16


class BodySettings(NamedTuple):
    """What a saved body does not say about itself."""

    audio_encoding: Encoding | None = None
    audio_rate: int | None = None
    deltas: bool | None = None

    @property
    def audio(self) -> AudioFormat | None:
        usual = AudioFormat()
        given = AudioFormat(self.audio_encoding or usual.encoding, self.audio_rate or usual.rate)
        return given if self.audio_encoding or self.audio_rate else None


class Source(NamedTuple):
    title: str
    records: list[Record]
    cut: bool = False


def read_source(name: str, workspace: Workspace, body: BodySettings | None = None) -> Source:
    """Read a SOURCE. It blocks, so call it in a thread or before an event loop runs."""
    path, store = user_path(name), workspace.store
    if conversation_parent(name) and not path.exists():
        return Source(conversation_id(name), asyncio.run(fetch_by_name(workspace, name)))
    if name.lower() != "last" and (path.exists() or not name.isalnum()):
        return _read_file(path, body or BodySettings())
    summary = store.find(name)
    if name.lower() == "last" and not summary.turns:  # such as after a last ctrl+n
        earlier = next((other for other in store.search() if other.turns), None)
        advice = f" The latest with one is {earlier.id}." if earlier else ""
        raise InputError(f"The last session, {summary.id}, has no turn.{advice}")
    return Source(summary.title or "Untitled", store.open(summary.id).read())


def _read_file(path: Path, body: BodySettings) -> Source:
    from tui.services.saved import log_from_saved

    data = _read_as_utf8(path)
    if is_recording(data):
        title, records, cut = from_recording(data, path)
        if cut:
            records.append(Record(records[-1].at, "note", "The recording is cut short here."))
        return Source(title, records, cut)
    if data.removeprefix(codecs.BOM_UTF8).startswith(b"HTTP/"):
        raise InputError(
            f"{path} begins with HTTP headers. Save the body alone, without curl's -i."
        )
    reader = FrameReader()
    chunks = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
    values = [frame for chunk in chunks for frame in reader.feed(chunk)]
    ending = reader.ending()
    if reader.problem or not values:
        problem = reader.problem or ("is empty" if ending != "cut" else "is cut short at its start")
        raise InputError(f"{path} is not a recording or a saved response: it {problem}.")
    try:
        records = log_from_saved(
            values,
            at=path.stat().st_mtime,
            label=path.name,
            output_audio=body.audio,
            text_deltas=body.deltas,
            cut=ending == "cut",
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return Source(path.stem, records, ending == "cut")


def _read_as_utf8(path: Path) -> bytes:
    data = read_bytes(path, LARGEST_FILE)
    if (encoding := json.detect_encoding(data)).startswith("utf-8"):
        return data
    try:  # an incremental decoder allows a file that is cut inside a character
        return codecs.getincrementaldecoder(encoding)().decode(data).encode()
    except UnicodeError as error:
        raise InputError(
            f"{path} is not a recording or a saved response: it is not text."
        ) from error
