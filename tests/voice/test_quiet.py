"""Quiet is not speech, wherever in a voice call it comes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.pcm import encode, is_speech
from models.sound import AudioFormat
from tests.voice.signals import hiss, noise
from tui.services.ces.reply_audio import MAX_PAUSE_SECONDS, ReplyAudio

FORMAT = AudioFormat()
SPEECH = noise(0.2)


def played(reply, pcm, size=4800):
    chunks = (pcm[start : start + size] for start in range(0, len(pcm), size))
    return b"".join(event.data for chunk in chunks for event in reply.add(chunk, in_call=True))


@pytest.mark.parametrize("encoding", ["LINEAR16", "MULAW", "ALAW"])
@pytest.mark.parametrize(("rms", "speech"), [(0, False), (100, False), (170, False), (230, True)])
def test_the_line_is_the_same_in_each_encoding(encoding, rms, speech):
    assert is_speech(encode(hiss(0.2, rms), encoding), AudioFormat(encoding)) == speech


def test_one_soft_word_in_a_long_chunk_is_speech():
    assert is_speech(bytes(240_000) + hiss(0.2, 300) + bytes(240_000), FORMAT)


@given(size=st.integers(999, 9999))
def test_only_quiet_inside_a_reply_is_played_however_it_is_cut(size):
    reply, quiet = ReplyAudio(FORMAT), hiss(0.5, 100)
    assert played(reply, quiet, size) == b""
    assert played(reply, SPEECH + quiet + SPEECH, size) == SPEECH + quiet + SPEECH
    reply.end_reply()
    assert played(reply, quiet, size) == b""
    assert played(reply, SPEECH, size) == SPEECH


def test_quiet_ends_a_reply_that_is_never_completed():
    heard = played(ReplyAudio(FORMAT), SPEECH + hiss(30, 100))
    assert len(heard) / FORMAT.bytes_per_second == pytest.approx(0.2 + MAX_PAUSE_SECONDS, abs=0.11)
