"""Starts a sound process, sends it orders and reads its reports.

Sound runs in child processes so that a busy screen cannot make it stutter, ALSA's messages do not
reach the terminal, and a driver that hangs or aborts does not stop the app.
"""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, TypeAlias

from tui.voice.devices.messages import HEADER_BYTES, Order, Problem, Report, pack, unpack_report

Device: TypeAlias = Literal["speaker", "microphone"]

STALL_SECONDS = 10


class SoundProcess:
    def __init__(
        self, device: Device, name: str, on_report: Callable[[Report], None], probe: bool = False
    ) -> None:
        """Start the process. `name` is part of the device's name. A probe only opens it."""
        self._device = device
        self._on_report = on_report
        self._early: list[bytes] = []
        self._write: Callable[[bytes], None] = self._early.append
        self._watchdog: asyncio.TimerHandle | None = None
        self._killed = False
        self.task = asyncio.create_task(self._run("probe" if probe else "serve", device, name))

    def order(self, order: Order) -> None:
        if not self._killed:
            self._write(pack(order))

    def expect_reports(self, expected: bool) -> None:
        """Start or stop the timer that reports a problem if a driver blocks for too long."""
        if self._watchdog:
            self._watchdog.cancel()
        self._watchdog = None
        if expected and not self._killed:
            self._watchdog = asyncio.get_running_loop().call_later(STALL_SECONDS, self._lost)

    def kill(self) -> None:
        """End the process. No report is delivered after this."""
        if not self._killed:
            self._killed = True
            self.expect_reports(False)
            if asyncio.current_task() is not self.task:
                self.task.cancel()

    async def aclose(self) -> None:
        self.kill()
        await asyncio.wait([self.task], timeout=1)

    def _lost(self) -> None:
        text = f"No {self._device} answers. Connect one, or check the sound server."
        self._report(Problem(text))

    def _report(self, report: Report) -> None:
        if self._killed:
            return
        if isinstance(report, Problem):
            self.kill()
        self._on_report(report)

    async def _run(self, *arguments: str) -> None:
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "tui.voice.devices.child", *arguments),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                start_new_session=True,  # or a Ctrl+C in the user's editor would end it
            )
        except OSError as error:
            return self._report(Problem(f"Cannot start the {self._device}: {error.strerror}."))
        assert process.stdin and process.stdout
        self._write = process.stdin.write
        self._write(b"".join(self._early))
        self._early.clear()
        try:
            while not self._killed:
                size = int.from_bytes(await process.stdout.readexactly(HEADER_BYTES))
                self._report(unpack_report(await process.stdout.readexactly(size)))
        except asyncio.IncompleteReadError:  # PortAudio aborts on some ALSA set-ups
            self._lost()
        finally:
            if not process.stdout.at_eof():  # killing one that has ended would confuse asyncio
                with suppress(ProcessLookupError):
                    process.kill()
            await asyncio.shield(process.communicate())
