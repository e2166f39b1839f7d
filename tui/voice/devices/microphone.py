"""Records while it is open. Closing it ends the process that held the device."""

from collections.abc import Callable

from models.sound import AudioFormat
from tui.voice.devices.messages import Captured, Listen, Problem, Report
from tui.voice.devices.process import SoundProcess


class Microphone:
    def __init__(
        self, name: str, heard: Callable[[bytes, float], None], failed: Callable[[str], None]
    ) -> None:
        """Make a closed microphone. `heard` is called with samples and their level."""
        self.is_open = False
        self._name = name
        self._heard = heard
        self._failed = failed
        self._process: SoundProcess | None = None

    def prepare(self) -> SoundProcess:
        """Start the process, so that the first word is not lost. This records nothing."""
        if not self._process:
            self._process = SoundProcess("microphone", self._name, self._on_report)
        return self._process

    def open(self, format: AudioFormat) -> None:
        self.is_open = True
        process = self.prepare()
        process.order(Listen(format))
        process.expect_reports(True)

    def close(self) -> None:
        if self._process:
            self._process.kill()
        self.is_open, self._process = False, None

    async def aclose(self) -> None:
        process = self._process
        self.close()
        if process:
            await process.aclose()

    def _on_report(self, report: Report) -> None:
        if isinstance(report, Captured) and self._process:
            self._process.expect_reports(True)
            self._heard(report.samples, report.level)
        elif isinstance(report, Problem):
            was_open = self.is_open
            self.close()
            if was_open:
                self._failed(report.text)
