"""The app's end of a sound process.

Sound lives in processes of its own: there a busy screen cannot starve it, ALSA's messages go
nowhere, and a driver that hangs or aborts takes nothing with it.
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
        """`name` is part of the device's name, or empty. A probe only opens the device."""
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
        """While reports are due, their absence is a problem: a driver can block for ever."""
        if self._watchdog:
            self._watchdog.cancel()
        self._watchdog = None
        if expected and not self._killed:
            self._watchdog = asyncio.get_running_loop().call_later(STALL_SECONDS, self._lost)

    def kill(self) -> None:
        """No report follows."""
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
            if not process.stdout.at_eof():  # a kill would reap it behind asyncio's back
                with suppress(ProcessLookupError):
                    process.kill()
            await asyncio.shield(process.communicate())
