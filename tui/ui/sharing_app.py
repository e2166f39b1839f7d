"""The application as `callboard share` starts it."""

from tui.ui.app import Callboard


class SharingCallboard(Callboard):
    def on_ready(self) -> None:
        self.main.run_command("share", "try")  # it waits for the first session
