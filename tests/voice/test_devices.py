import runpy
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

APIS = ["MME", "Windows WDM-KS", "Windows WASAPI"]
DEVICES = [
    (0, "Headset Earphone (Jabra Evolve2"),  # MME cuts a name at 31 characters
    (1, "Headset (Jabra Evolve2 65)"),
    (2, "Headset Earphone (Jabra Evolve2 65)"),
]


@pytest.mark.parametrize(("name", "api"), [("headset", "MME"), ("Evolve2 65", "Windows WASAPI")])
def test_a_named_device_on_windows_is_one_that_can_block(monkeypatch, name, api):
    windows = SimpleNamespace(
        query_devices=lambda: [
            {"index": number, "hostapi": number, "name": title, "max_output_channels": 2}
            for number, title in DEVICES
        ],
        query_hostapis=lambda number: {"name": APIS[number]},
        default=SimpleNamespace(hostapi=0),
        RawOutputStream=lambda rate, device, **options: APIS[device],
    )
    monkeypatch.setitem(sys.modules, "sounddevice", windows)
    streams = runpy.run_path(find_spec("tui.voice.devices.child.streams").origin)
    assert streams["open_stream"]("speaker", name, 24_000) == api
