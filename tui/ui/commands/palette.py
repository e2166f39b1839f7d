"""Lists and searches the commands. Textual's own palette crashes on some bursts of input."""

from collections.abc import Sequence

from textual.content import Content
from textual.fuzzy import Matcher

from tui.ui.commands.table import Command
from tui.ui.widgets.search_dialog import SearchDialog


class Palette(SearchDialog[Command]):
    DEFAULT_CSS = "Palette OptionList { text-wrap: nowrap; text-overflow: ellipsis; }"

    def __init__(self, commands: Sequence[Command]) -> None:
        super().__init__("", "Search the commands")
        self._commands = commands
        self._found: list[Command] = []

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        """List the commands whose names fit, the best first, and then those whose help does."""
        wanted = self._search.value.strip().removeprefix("/").casefold()
        matcher = Matcher(wanted)
        scores = {one: matcher.match(one.name) if wanted else 1 for one in self._commands}
        found = (one for one in self._commands if scores[one] or wanted in one.help.casefold())
        self._found = sorted(found, key=lambda one: (one.name != wanted, -scores[one]))
        self._list.set_options(map(_row, self._found))
        self._list.highlighted = 0 if self._found else None
        self._hints.update("enter runs   esc closes" if self._found else "No command matches.")

    def on_input_submitted(self) -> None:
        self.on_option_list_option_selected()

    def on_option_list_option_selected(self) -> None:
        if (index := self._list.highlighted) is not None:
            self.dismiss(self._found[index])


def _row(command: Command) -> Content:
    return Content.assemble(f"/{command.name:<15}", (command.help, "dim"))
