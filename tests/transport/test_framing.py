import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import ServiceError
from tui.services.transport import framing
from tui.services.transport.framing import MAX_NESTING, FrameReader, parse_frame

texts = st.text('"\\[]{},: \nu0é語\u2028\U0001f331', max_size=8)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
sizes = st.integers(1, 9)


def read(body, size=1 << 30):
    reader = FrameReader()
    chunks = (body[i : i + size] for i in range(0, len(body), size))
    return [frame for chunk in chunks for frame in reader.feed(chunk)], reader.ending()


@given(st.lists(values, min_size=1, max_size=4), sizes, st.booleans(), st.sampled_from([None, 1]))
def test_an_array_reads_the_same_wherever_chunks_end(frames, size, ascii_only, indent):
    body = json.dumps(frames, ensure_ascii=ascii_only, indent=indent).encode()
    assert read(body, size) == (frames, "whole")


@given(st.lists(st.dictionaries(texts, values, max_size=2), min_size=1, max_size=3), sizes)
def test_json_lines_as_people_save_them(frames, size):
    lines = "\r\n\r\n".join(json.dumps(frame, ensure_ascii=False) for frame in frames)
    assert read(codecs.BOM_UTF8 + lines.encode() + b"\r\n", size) == (frames, "whole")


def test_a_cut_at_any_byte_keeps_the_whole_frames():
    frames = [{"a": 'é"]}\\'}, "]", 12, {"b": [1, {}]}]
    body = json.dumps(frames, ensure_ascii=False).encode()
    ends = [body.index(b', "]"'), body.index(b", 12"), body.index(b', {"b"') + 1, len(body) - 1]
    for length in range(1, len(body)):
        assert read(body[:length], 3) == (frames[: sum(end <= length for end in ends)], "cut")


@given(
    st.lists(st.sampled_from([*(bytes([b]) for b in b'[]{},:"\\1 \xff\xc3'), b'{"a":1}'])), sizes
)
def test_any_bytes_give_one_result_however_they_are_split(pieces, size):
    body = b"[" + b"".join(pieces)
    assert read(body, size) == read(body)


@pytest.mark.parametrize(
    ("body", "frames", "ending"),
    [
        (b"", [], "empty"),
        (b" [ ]\n", [], "empty"),
        (b'{"a":1}', [{"a": 1}], "whole"),
        (b'[{"a":1}]\n[{"a":2}]', [{"a": 1}, {"a": 2}], "whole"),
        (b'[{"a":NaN}]', [{"a": "NaN"}], "whole"),
        (b'[{"a":"\\ud800"}]', [{"a": "\ud800"}], "whole"),
        (b'{"a":123456789012345678901234567890}', [{"a": 123456789012345678901234567890}], "whole"),
        (b"<html>", [], "malformed"),
        (codecs.BOM_UTF8 * 2 + b"{}\xff", [], "malformed"),
        (b"42", [], "malformed"),
        (b'[{"a":1}{"a":2}]', [{"a": 1}], "malformed"),
        (b'[{"a":1},]', [{"a": 1}], "malformed"),
        (b'[{"a":1}] x', [{"a": 1}], "malformed"),
        (b'[{"a":1},{"a":"\xff"}]', [{"a": 1}], "malformed"),
        ('[{"a":1}]'.encode("utf-16"), [], "malformed"),
        pytest.param(b"[" + b"1" * 6000, [], "malformed", id="endless number"),
        pytest.param(b'{"a":' + b"1" * 6000 + b"}", [], "malformed", id="long number"),
    ],
)
def test_endings(body, frames, ending):
    assert read(body) == read(body, 1) == (frames, ending)


@pytest.mark.parametrize("size", [1, 1000])
def test_the_limit_on_nesting_is_exact(size):
    assert read(b"[" * (MAX_NESTING + 1) + b"]" * (MAX_NESTING + 1), size)[1] == "whole"
    assert read(b"[" * (MAX_NESTING + 2) + b"]" * (MAX_NESTING + 2), size)[1] == "malformed"
    assert read(b"[" * (MAX_NESTING + 2), size)[1] == "malformed"


def test_a_frame_past_the_size_limit_is_refused_before_it_ends(monkeypatch):
    monkeypatch.setattr(framing, "MAX_FRAME_SIZE", 100)
    assert read(b'[{"a":"' + b"x" * 100, 7) == ([], "malformed")
    assert read(b"[" + b'{"a":1},' * 100 + b"{}]", 7)[1] == "whole"


def test_a_frame_of_too_many_values_is_refused(monkeypatch):
    monkeypatch.setattr(framing, "MAX_VALUES", 100)
    assert read(b'{"a":[' + b"{}," * 50, 7) == ([], "malformed")
    assert read(b"[" + b'{"a":1},' * 100 + b"{}]", 7)[1] == "whole"


def test_a_frame_is_decoded_once_however_many_chunks_it_takes(monkeypatch):
    decoded, decode = [], framing._decode
    monkeypatch.setattr(framing, "_decode", lambda *given: decoded.append(1) or decode(*given))
    frames = [{"rows": [{"a": "}]"}] * 2000}, "x" * 5000]
    assert read(json.dumps(frames).encode(), 64) == (frames, "whole")
    assert len(decoded) == 2


def test_one_whole_frame():
    assert parse_frame('{"goAway": {}}') == parse_frame(b'{"goAway": {}}') == {"goAway": {}}
    for data in ("", "{", "{}{}", "pong", '{"a":' * 5000):
        with pytest.raises(ServiceError) as caught:
            parse_frame(data)
        assert caught.value.failure.kind == "malformed"
