"""Plays sound in order and without gaps."""

from collections.abc import Callable

from models.pcm import WIDTH, Decoder
from models.sound import AudioFormat
from tui.voice.devices.messages import Gain, Pause, Play, Problem, Progress, Report, Stop
from tui.voice.devices.process import SoundProcess

ORDER_BYTES = 1 << 16  # a long sound starts before all of it has crossed the pipe


class Speaker:
    def __init__(
        self, name: str, changed: Callable[[], None], failed: Callable[[str], None]
    ) -> None:
        self.paused = False
        self.level = 0.0
        self._name = name
        self._changed = changed
        self._failed = failed
        self._process: SoundProcess | None = None
        self._gain = 1.0
        self._decoding: tuple[AudioFormat, Decoder] | None = None
        # Positions, in seconds since the speaker's first sound.
        self._began = self._position = self._until = 0.0

    @property
    def playing(self) -> bool:
        """Whether any sound is left, even if it is paused."""
        return self._position < self._until

    @property
    def heard(self) -> float:
        """Seconds played since it was last silent."""
        return self._position - self._began

    @property
    def left(self) -> float:
        return self._until - self._position

    def prepare(self) -> SoundProcess:
        """Start the process ahead of the first sound. This opens no device."""
        if not self._process:
            self._process = SoundProcess("speaker", self._name, self._on_report)
            self._process.order(Gain(self._gain))
        return self._process

    def play(self, chunk: bytes, format: AudioFormat) -> None:
        continues = True
        if not self._decoding or self._decoding[0] != format:
            self._decoding, continues = (format, Decoder(format.encoding)), False
        pcm = self._decoding[1].decode(chunk)
        process = self.prepare()
        if pcm and not self.playing:
            self._began = self._position
            process.expect_reports(True)
        for start in range(0, len(pcm), ORDER_BYTES):
            piece = pcm[start : start + ORDER_BYTES]
            self._until += len(piece) / WIDTH / format.rate
            process.order(Play(piece, format.rate, self._until, continues))

    def next_sound(self) -> None:
        """Begin a new sound, and drop any half sample that the old one left."""
        self._decoding = None

    def stop(self) -> None:
        if self._process:
            self._process.order(Stop())
            self._process.expect_reports(False)
        self._position, self.paused = self._until, False
        self.next_sound()

    def pause(self, paused: bool) -> None:
        if self._process and self.playing:
            self.paused = paused
            self._process.order(Pause(paused))
            self._process.expect_reports(not paused)

    def set_gain(self, gain: float) -> None:
        self._gain = gain
        if self._process:
            self._process.order(Gain(gain))

    async def aclose(self) -> None:
        self.stop()
        if self._process:
            await self._process.aclose()

    def _on_report(self, report: Report) -> None:
        if isinstance(report, Progress) and self._process and report.position > self._position:
            self._position, self.level = report.position, report.level
            self._process.expect_reports(self.playing and not self.paused)
            if self.paused and not self.playing:  # the pause came too late
                self.stop()
            self._changed()
        elif isinstance(report, Problem):
            self._process = None  # a new one sees the devices as they are then
            if self.playing:
                self.stop()
                self._failed(report.text)
