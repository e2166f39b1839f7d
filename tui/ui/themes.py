"""Callboard's own two themes. Textual's built-in ones work too.

The greys are barely tinted, or a terminal with 256 colours would round them to navy.
"""

from textual.theme import Theme

DARK = Theme(
    name="callboard-dark",
    primary="#7aa7e8",
    secondary="#8fb8b0",
    accent="#d9a866",
    success="#86bf8b",
    warning="#dcb767",
    error="#e58585",
    foreground="#d9dde4",
    background="#16181c",
    surface="#212429",
    panel="#2f3339",
    variables={"input-selection-background": "#7aa7e8 35%"},
)
LIGHT = Theme(
    name="callboard-light",
    primary="#2a5fb0",
    secondary="#2f756a",
    accent="#9a5b12",
    success="#2c7337",
    warning="#8a6200",
    error="#b33434",
    foreground="#22272e",
    background="#fbfaf7",
    surface="#eeedea",
    panel="#dfdeda",
    dark=False,
)
