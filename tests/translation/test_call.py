import struct
from base64 import b64encode
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import events as ev
from models.sound import AudioFormat
from tests.translation.reading import Reader, conversation_of, kinds
from tui.conversation.log import Log
from tui.services.translate import translator

DONE = {"turnCompleted": True}
LOUD = b"\x00\x40" * 8


def said(*pieces):
    reader = Reader("ces", text_deltas=False)
    reader.call(*({"text": piece} for piece in pieces), DONE)
    (reply,) = conversation_of(reader.log).turn.entries
    return reply.text


def audio(data):
    return {"audio": b64encode(data).decode()}


def wav(tag, rate, bits, channels=1, size=0xFFFFFFFF):
    form = struct.pack("<HHIIHH", tag, channels, rate, 0, 0, bits)
    return (
        b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0" + form + b"odd \1\0\0\0x\0data" + struct.pack("<I", size)
    )


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["Hel", "lo", " there", ".", " Hi"], "Hello there. Hi"),
        (["Hello.", "How are you?", "¿Bien?", "3 left."], "Hello. How are you? ¿Bien? 3 left."),
        (["One moment please", "Here it is."], "One moment please Here it is."),
        (["It is 3.", "5 at shop.", "com, U.", "S. only"], "It is 3.5 at shop.com, U.S. only"),
        (["An i", "Phone"], "An iPhone"),
        (["你好。", "再见。"], "你好。再见。"),
        (["<wa", "rm> Hi, <short", " pause> you</warm>."], "Hi, you."),
        (['Wait<break time="1s"/>now'], "Wait now"),
        (["<b>1</b> < 2, <https://a.test> <y"], "<b>1</b> < 2, <https://a.test> <y"),
    ],
)
def test_spoken_text_reads_well(pieces, text):
    assert said(*pieces) == text


@given(st.sets(st.integers(0, 50)))
def test_tags_go_wherever_frames_end(cuts):
    text = "<warm> well, <short pause> so 1 < 2 <sigh>é</warm>"
    assert said(*(text[a:b] for a, b in pairwise([0, *sorted(cuts), None]))) == "well, so 1 < 2 é"


def test_citations_follow_the_text_that_tags_moved():
    reader, text = Reader("ces"), "<warm> Olé <sigh> there"
    inline = [{"endIndex": len("<warm> Olé".encode()), "citedChunkIndices": [0]}]
    reader.call({"text": text}, {"citations": {"citedChunks": [{}], "inlineCitations": inline}})
    (reply,) = conversation_of(reader.log).turn.entries
    assert reply.text.encode()[: reply.anchors[0].end].decode() == "Olé"


def test_held_text_is_not_lost_when_the_call_stops():
    reader = Reader("ces")
    reader.call({"text": "a <b"})
    assert reader.record("stop") == [ev.Text("<b", True), ev.Stopped()]


def test_signals():
    reader = Reader("ces")
    assert reader.receive({"recognitionResult": {"transcript": " hi"}}) == [ev.Heard("hi")]
    assert reader.receive({"interruptionSignal": {}}) == [ev.Interrupted()]
    assert reader.receive({"interruptionSignal": {"bargeIn": True}}) == [ev.Interrupted()]
    assert kinds(reader.receive({"goAway": {}})) == ["Notice"]
    assert reader.receive({"endSession": {}}) == [ev.Ended(), ev.Completed()]


def test_keep_alives_yield_nothing():
    reader = Reader("ces")
    assert reader.call({}, {"turnIndex": 1}, {"text": ""}, {"audio": ""}) == []
    assert reader.receive({}, {"recognitionResult": {}}) == []


@pytest.mark.parametrize(
    ("encoding", "quiet"),
    [("LINEAR16", b"\3\0\xfd\xff"), ("MULAW", b"\xff\x7e"), ("ALAW", b"\xd5\x55")],
)
def test_silence_counts_within_a_reply_but_not_between_turns(encoding, quiet):
    reader = Reader("ces", output_audio=AudioFormat(encoding))
    events = reader.call(audio(quiet), DONE, audio(quiet), audio(LOUD), audio(quiet))
    assert [getattr(event, "data", None) for event in events] == [None, LOUD, quiet]


@pytest.mark.parametrize("cut", range(71))
def test_a_wav_header_is_stripped_and_obeyed_for_that_reply(cut):
    reader, data = Reader("ces"), wav(7, 8000, 8) + LOUD
    events = reader.call(audio(data[:cut]), audio(data[cut:]), audio(LOUD))
    assert b"".join(event.data for event in events) == LOUD * 2
    assert {event.format for event in events} == {AudioFormat("MULAW", 8000)}
    reader.send({"text": "more"})
    assert reader.call(audio(LOUD)) == [ev.Audio(LOUD, AudioFormat())]


@pytest.mark.parametrize("cut", range(71))
async def test_a_reply_is_replayed_as_it_was_heard_wherever_its_header_was_cut(cut):
    reader, data = Reader("ces"), wav(7, 8000, 8) + LOUD
    reader.send({"text": "Hello"})
    reader.call(audio(data[:cut]), audio(data[cut:]), audio(LOUD), DONE)
    log = Log(reader.log, translator)
    (speech,) = log.conversation.turn.entries
    assert await log.samples(speech) == LOUD * 2


def test_what_follows_a_wav_files_samples_is_not_played():
    (event,) = Reader("ces").outputs(audio(wav(1, 16_000, 16, size=16) + LOUD + b"LIST\0\0\0\0"))
    assert event.data == LOUD


@pytest.mark.parametrize("header", [wav(1, 8000, 16, channels=2), wav(3, 8000, 32), wav(1, 0, 16)])
def test_a_format_that_would_be_noise_is_refused_once(header):
    assert kinds(Reader("ces").call(audio(header + LOUD), audio(LOUD))) == ["Notice"]
