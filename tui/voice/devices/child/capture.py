"""Records, from the order to listen until the process is ended."""

from collections.abc import Callable
from queue import Queue

from models.pcm import encode, level
from tui.voice.codecs import Resampler
from tui.voice.devices.child.streams import open_stream
from tui.voice.devices.messages import Captured, Listen, Order, Report

BLOCK_SECONDS = 0.04


def serve(name: str, orders: Queue[Order], report: Callable[[Report], None]) -> None:
    order = orders.get()
    assert isinstance(order, Listen)
    stream = open_stream("microphone", name, order.format.rate)
    resampler = Resampler(round(stream.samplerate), order.format.rate)
    stream.start()
    while True:
        pcm = bytes(stream.read(round(stream.samplerate * BLOCK_SECONDS))[0])
        report(Captured(encode(resampler.convert(pcm), order.format.encoding), level(pcm)))
