"""Textual's command palette, in the look of the other dialogs."""

from textual.await_complete import AwaitComplete
from textual.command import CommandList, CommandPalette


class Palette(CommandPalette):
    DEFAULT_CSS = """
    Palette > Vertical#--container { width: 76; max-width: 96%; background: $surface; }
    Palette > Vertical #--input { border: none; padding: 1 0 0 0; }
    Palette > Vertical SearchIcon { display: none; }
    Palette > Vertical #--input CommandInput { height: 2; padding: 0 2; border: none; }
    Palette > Vertical CommandList { border: none; padding: 0 0 1 0; }
    Palette > Vertical LoadingIndicator { border: none; }
    """

    def dismiss(self, result: None = None) -> AwaitComplete:
        """Close it once. A double click would otherwise close the screen beneath it too."""
        return super().dismiss() if self.is_active else AwaitComplete()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Refuse to move in the list before it is laid out, which crashes Textual."""
        return action != "command_list" or any(found.size for found in self.query(CommandList))
