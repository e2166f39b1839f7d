"""Turns rendered lines into Textual's strips, in the theme's colours."""

from functools import lru_cache
from typing import Any

from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.strip import Strip

from tui.render.lines import Line, TextStyle


class Painter:
    def __init__(self, variables: dict[str, str], dark: bool) -> None:
        background = _true_colour(variables["background"], "#000000" if dark else "#ffffff")
        text = _true_colour(variables["foreground"], "#ffffff" if dark else "#000000")
        self.background = background.hex6
        self._colours = {
            "muted": background.blend(text, 0.66).hex6,
            "quiet": background.blend(text, 0.5).hex6,
            "faint": background.blend(text, 0.32).hex6,
            "surface": background.blend(text, 0.06).hex6,
            "panel": background.blend(text, 0.13).hex6,
            "tint": background.blend(Color.parse(variables["primary"]), 0.14).hex6,
            **{
                role: Color.parse(variables[role]).hex6
                for role in ("primary", "accent", "success", "warning", "error")
            },
        }
        self._text = text.hex6
        self.style = lru_cache(maxsize=4096)(self._style)
        self.selected = Style(
            color=self._text, bgcolor=background.blend(Color.parse(variables["primary"]), 0.35).hex6
        )

    def _style(self, text_style: TextStyle) -> Style:
        return Style(
            color=self._colours.get(text_style.colour, text_style.colour) or self._text,
            bgcolor=self._colours.get(text_style.background, text_style.background)
            or self.background,
            bold=text_style.bold or None,
            italic=text_style.italic or None,
            underline=text_style.underline or None,
            strike=text_style.strike or None,
        )

    def strip(self, line: Line) -> Strip:
        style = self.style
        return Strip([Segment(text, style(text_style)) for text, text_style in line])

    def window(self, line: Line, left: int, width: int) -> Strip:
        """Return exactly `width` cells of the line, from column `left`."""
        return self.strip(line).crop_extend(left, left + width, self.style(TextStyle()))


_painters: dict[str, Painter] = {}


def painter(app: App[Any]) -> Painter:
    if app.theme not in _painters:
        theme = app.current_theme
        _painters[app.theme] = Painter(theme.to_color_system().generate(), theme.dark)
    return _painters[app.theme]


def _true_colour(name: str, instead_of_ansi: str) -> Color:
    """Return a colour that can be mixed. An ANSI colour cannot, since the terminal chooses it."""
    colour = Color.parse(name)
    return colour if colour.ansi is None else Color.parse(instead_of_ansi)
