"""Finds a device by name, and opens it."""

from typing import Any

import sounddevice

# Deep enough to ride out a busy machine. It delays nothing: a write is heard at once, and an
# abort empties it.
BUFFER_SECONDS = 0.2


class NoDeviceError(Exception):
    pass


def open_stream(device: str, name: str, rate: int | None) -> Any:
    """A stopped stream of mono PCM, at the device's own rate if it refuses this one."""
    playing = device == "speaker"
    found = _find(device, name, "output" if playing else "input")
    stream = sounddevice.RawOutputStream if playing else sounddevice.RawInputStream
    options = {"device": found["index"], "channels": 1, "dtype": "int16", "latency": BUFFER_SECONDS}
    try:
        return stream(rate, **options)
    except sounddevice.PortAudioError:
        return stream(found["default_samplerate"], **options)


def _find(device: str, name: str, direction: str) -> Any:
    """sounddevice's own search refuses a name that Windows lists once for each host API."""
    able = [info for info in sounddevice.query_devices() if info[f"max_{direction}_channels"]]
    if not able:
        raise NoDeviceError(f"No {device} was found. Connect one, or start the sound server.")
    if not name:
        default = sounddevice.default.device[direction]
        return next((info for info in able if info["index"] == default), able[0])
    if matches := [info for info in able if name.casefold() in info["name"].casefold()]:
        return min(matches, key=lambda info: len(info["name"]))
    names = ", ".join(dict.fromkeys(info["name"] for info in able))
    raise NoDeviceError(
        f'No {device} is named "{name}". Set sound.{direction}_device to one of: {names}.'
    )
