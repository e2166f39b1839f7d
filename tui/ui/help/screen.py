"""The help screen: the keys that matter now, and then all keys and commands."""

from collections.abc import Sequence
from itertools import zip_longest

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from tui.render.lines import MUTED, PLAIN, PRIMARY, Line, TextStyle, line_width, one_line, spread
from tui.render.wrap import wrap
from tui.ui.help.key_list import Key
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.dialogs import Dialog
from tui.ui.widgets.lines_view import LinesView

_WIDEST_NAMES = 24
_NOTHING: Line = []
_HEADING = TextStyle("accent", bold=True)


class HelpScreen(Dialog[None]):
    DEFAULT_CSS = """
    HelpScreen > Vertical {
        width: 100; height: 92%; padding: 0 1; background: $background; border: round $panel;
    }
    """
    BINDINGS = [Binding("f1,q", "dismiss(None)", show=False)]

    def __init__(
        self, commands: list[tuple[str, str]], places: dict[str, list[Key]], now: list[str]
    ) -> None:
        """`now` has the ids of the keys to list first."""
        super().__init__()
        by_id = {key.id: key for keys in places.values() for key in keys if key.keys}
        urgent = [
            (by_id[id].keys.split(", ")[0], by_id[id].description) for id in now if id in by_id
        ]
        sections = [
            (place, [(key.keys, key.description) for key in keys if not _is_later_choice(key)])
            for place, keys in places.items()
        ]
        self._sections = [
            ("Right now", urgent),
            *sections[:3],
            ("Commands", commands),
            *sections[3:],
        ]

    def compose(self) -> ComposeResult:
        close: Line = [
            ("pgdn all keys and commands   ", MUTED),
            ("esc close", MUTED._replace(action="dismiss(None)")),
        ]
        with Vertical():
            yield Caption(
                lambda width: [spread([("Help", TextStyle(bold=True))], close, width)], self
            )
            yield LinesView(self._draw)

    def _draw(self, width: int) -> list[Line]:
        return [
            line for section in self._sections if section[1] for line in _section(*section, width)
        ]


def _is_later_choice(key: Key) -> bool:
    return key.id.startswith("choice_") and key.id != "choice_1"


def _section(title: str, rows: Sequence[tuple[str, str]], width: int) -> list[Line]:
    lines: list[Line] = [[], [(title, _HEADING)]]
    column = min(max((len(name) for name, _ in rows), default=0), _WIDEST_NAMES) + 2
    for name, description in rows:
        names = wrap([(one_line(name), PRIMARY)], column - 2)
        words = wrap([(description, PLAIN)], width - column)
        for left, right in zip_longest(names, words, fillvalue=_NOTHING):
            lines.append([*left, (" " * (column - line_width(left)), PLAIN), *right])
    return lines
