"""Finds a device by name, and opens it."""

from typing import Any

import sounddevice

# Deep enough to ride out a busy machine. It delays nothing: a write is heard at once, and an
# abort empties it.
BUFFER_SECONDS = 0.2


class NoDeviceError(Exception):
    pass


def open_stream(device: str, name: str, rate: int | None) -> Any:
    """Open a stopped stream of mono PCM, at the device's own rate if it refuses this one."""
    playing = device == "speaker"
    found = _find(device, name, "output" if playing else "input")
    stream = sounddevice.RawOutputStream if playing else sounddevice.RawInputStream
    options = {"device": found["index"], "channels": 1, "dtype": "int16", "latency": BUFFER_SECONDS}
    try:
        return stream(rate, **options)
    except sounddevice.PortAudioError:
        return stream(found["default_samplerate"], **options)


def _find(device: str, name: str, direction: str) -> Any:
    """Return the device whose name holds `name`, or the default device.

    Windows lists a device once for each host API, which sounddevice's own search refuses. The
    default API is preferred, and WDM-KS comes last because it has no blocking streams.
    """
    able = [info for info in sounddevice.query_devices() if info[f"max_{direction}_channels"]]
    if not able:
        raise NoDeviceError(f"No {device} was found. Connect one, or start the sound server.")
    if not name:
        default = sounddevice.default.device[direction]
        return next((info for info in able if info["index"] == default), able[0])
    if matches := [info for info in able if name.casefold() in info["name"].casefold()]:
        return min(matches, key=_rank)
    names = ", ".join(dict.fromkeys(info["name"] for info in able))
    raise NoDeviceError(
        f'No {device} is named "{name}". Set sound.{direction}_device to one of: {names}.'
    )


def _rank(info: Any) -> tuple[bool, bool, int]:
    api = info["hostapi"]
    cannot_block = "WDM-KS" in sounddevice.query_hostapis(api)["name"]
    return cannot_block, api != sounddevice.default.hostapi, len(info["name"])
