"""A sound process: `serve|probe speaker|microphone NAME`. It ends with its standard input."""

import os
import sys
import threading
from importlib import import_module
from queue import Queue

from tui.voice.devices.messages import (
    HEADER_BYTES,
    Found,
    Order,
    Problem,
    Report,
    pack,
    unpack_order,
)

NO_PORTAUDIO = "Sound needs PortAudio: install libportaudio2 (Debian, Ubuntu) or portaudio."


def read_orders(orders: Queue[Order]) -> None:
    try:
        while header := sys.stdin.buffer.read(HEADER_BYTES):
            orders.put(unpack_order(sys.stdin.buffer.read(int.from_bytes(header))))
    finally:
        os._exit(0)  # even if the main thread is stuck in a driver


def main(task: str, device: str, name: str) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or numpy spins up a thread for each core
    reports = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # some drivers print

    def report(message: Report) -> None:
        reports.write(pack(message))
        reports.flush()

    orders: Queue[Order] = Queue()
    threading.Thread(target=read_orders, args=(orders,), daemon=True).start()
    try:
        import sounddevice
    except OSError:
        return report(Problem(NO_PORTAUDIO))
    except Exception as error:  # its own error class cannot be imported
        return report(Problem(f"Sound cannot start: {error}. Check the sound server."))
    from tui.voice.devices.child import capture, playback, streams

    try:
        if task == "probe":
            stream = streams.open_stream(device, name, None)
            report(Found(sounddevice.query_devices(stream.device)["name"]))
            orders.get()
        elif device == "speaker":
            import_module("soxr")  # later, it could take longer than the device's buffer lasts
            playback.Playback(name, report).serve(orders)
        else:
            capture.serve(name, orders, report)
    except streams.NoDeviceError as error:
        report(Problem(str(error)))
    except (sounddevice.PortAudioError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.args[0]
        report(Problem(f"The {device} failed ({cause}). Check it and the sound server."))


main(*sys.argv[1:])
os._exit(0)  # sounddevice's exit handler can hang on a dead sound server
