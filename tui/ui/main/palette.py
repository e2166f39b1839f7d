"""Textual's command palette, in the look of the other dialogs."""

from textual.command import CommandPalette


class Palette(CommandPalette):
    DEFAULT_CSS = """
    Palette > Vertical#--container { width: 76; max-width: 96%; background: $surface; }
    Palette > Vertical #--input { border: none; padding: 1 0 0 0; }
    Palette > Vertical SearchIcon { display: none; }
    Palette > Vertical #--input CommandInput { height: 2; padding: 0 2; border: none; }
    Palette > Vertical CommandList { border: none; padding: 0 0 1 0; }
    Palette > Vertical LoadingIndicator { border: none; }
    """
