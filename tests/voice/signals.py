"""Sounds to send, and ways to recognise them."""

import random

import numpy as np


def noise(seconds, rate=24_000, seed=0):
    """PCM with no zero byte, so that any gap or silence stands out."""
    return bytes(random.Random(seed).choices(range(1, 256), k=2 * round(seconds * rate)))


def tone(hertz, seconds, rate):
    return (8000 * np.sin(2 * np.pi * hertz * np.arange(seconds * rate) / rate)).astype("<i2")


def pitch(pcm, rate):
    samples = np.frombuffer(pcm, "<i2")
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def sounding(pcm, rate=24_000):
    """Seconds from the first loud sample to the last."""
    samples = np.frombuffer(bytes(pcm[: len(pcm) & ~1]), "<i2")
    loud = np.flatnonzero(np.abs(samples.astype(int)) > 500)
    return (loud[-1] - loud[0]) / rate if len(loud) else 0


def hiss(seconds, rms, rate=24_000):
    """PCM of steady noise at this loudness."""
    return np.random.default_rng(0).normal(0, rms, round(seconds * rate)).astype("<i2").tobytes()
