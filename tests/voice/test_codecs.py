import io

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.pcm import Decoder, level
from models.sound import AudioFormat
from tests.voice.signals import noise, pitch, tone
from tui.voice.codecs import MAX_FILE_SECONDS, Resampler, read_wav, to_wav
from tui.voice.uplink import Uplink

ENCODINGS = {"LINEAR16": "PCM_16", "MULAW": "ULAW", "ALAW": "ALAW"}
WIRE = AudioFormat(rate=16_000)


@given(st.lists(st.binary(max_size=9)), st.sampled_from(list(ENCODINGS)))
def test_chunks_decode_as_libsndfile_decodes_the_whole(chunks, encoding):
    decoder = Decoder(encoding)
    raw = {"format": "RAW", "samplerate": 8000, "channels": 1, "subtype": ENCODINGS[encoding]}
    whole, _ = soundfile.read(io.BytesIO(b"".join(chunks)), dtype="int16", **raw)
    assert b"".join(map(decoder.decode, chunks)) == whole.tobytes()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_silence_is_silent_in_every_encoding(encoding):
    pcm = Decoder(encoding).decode(Uplink(AudioFormat(encoding, 11_025)).silence)
    assert level(pcm) == 0
    assert 0.04 <= len(pcm) / 2 / 11_025 <= 0.12


@pytest.mark.parametrize(
    "subtype", ["PCM_U8", "PCM_16", "PCM_24", "FLOAT", "DOUBLE", "ULAW", "ALAW"]
)
@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (44_100, 2)])
def test_any_wav_is_read_at_its_pitch_length_and_loudness(tmp_path, subtype, rate, channels):
    path = tmp_path / "Speech.WAV"
    samples = np.column_stack([tone(440, 1.5, rate)] * channels)
    soundfile.write(path, samples / 32768, rate, subtype, format="WAVEX")
    pcm = read_wav(path, WIRE)
    assert len(pcm) == 48_000
    assert pitch(pcm, 16_000) == pytest.approx(440, abs=1)
    assert level(pcm) == pytest.approx(level(tone(440, 1, rate).tobytes()), abs=0.01)


def test_a_saved_reply_reads_back_exactly_even_with_the_false_sizes_of_a_stream(tmp_path):
    pcm, path = noise(1.2, 16_000), tmp_path / "reply.wav"
    saved = to_wav(pcm + b"\x01", WIRE)
    for data in (saved, saved[:40] + b"\xff" * 4 + saved[44:]):
        path.write_bytes(data)
        assert read_wav(path, WIRE) == pcm


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "not a WAV file"),
        (b"RIFF\0\0\0\0WAVEjunk", "not a WAV file"),
        (to_wav(b"", WIRE), "holds no sound"),
        (to_wav(bytes(2 * MAX_FILE_SECONDS + 2), AudioFormat(rate=1)), "longer than the limit"),
    ],
    ids=["empty", "damaged", "no samples", "too long"],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, words):
    (path := tmp_path / "bad.wav").write_bytes(data)
    with pytest.raises(InputError, match=words):
        read_wav(path, WIRE)


def test_resampling_filters_out_what_would_alias():
    assert level(Resampler(48_000, 16_000).convert(tone(11_000, 1, 48_000).tobytes(), True)) == 0
