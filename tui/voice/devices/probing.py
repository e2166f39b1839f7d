"""Says whether the speaker and the microphone can be used."""

import asyncio

from tui.voice.devices.messages import Found, Problem, Report
from tui.voice.devices.process import Device, SoundProcess


async def probe(device: Device, name: str) -> Found | Problem:
    """Open the device whose name holds `name`, or the default one. Nothing plays or records."""
    reports: asyncio.Queue[Report] = asyncio.Queue()
    process = SoundProcess(device, name, reports.put_nowait, probe=True)
    process.expect_reports(True)
    try:
        report = await reports.get()
    finally:
        await process.aclose()
    assert isinstance(report, Found | Problem)
    return report
