"""The help screen: the real keys and commands."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from tui.render.lines import MUTED, PLAIN, PRIMARY, Line, TextStyle, indent, one_line, spread
from tui.render.wrap import wrap
from tui.ui.help.key_list import Key
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.dialogs import Dialog
from tui.ui.widgets.lines_view import LinesView

_COLUMN = 26
_HEADING = TextStyle("accent", bold=True)


class HelpScreen(Dialog[None]):
    DEFAULT_CSS = """
    HelpScreen > Vertical {
        width: 100; height: 92%; padding: 0 1; background: $background; border: round $panel;
    }
    """
    BINDINGS = [Binding("f1,q", "dismiss(None)", show=False)]

    def __init__(self, commands: list[tuple[str, str]], places: dict[str, list[Key]]) -> None:
        super().__init__()
        first, *others = [
            (place, [(key.keys, key.description) for key in keys if not _is_later_choice(key)])
            for place, keys in places.items()
        ]
        self._sections = [first, *others[:2], ("Commands", commands), *others[2:]]

    def compose(self) -> ComposeResult:
        close: Line = [("esc close", MUTED._replace(action="dismiss(None)"))]
        with Vertical():
            yield Caption(
                lambda width: [spread([("Help", TextStyle(bold=True))], close, width)], self
            )
            yield LinesView(self._draw)

    def _draw(self, width: int) -> list[Line]:
        return [line for section in self._sections for line in _section(*section, width)]


def _is_later_choice(key: Key) -> bool:
    return key.id.startswith("choice_") and key.id != "choice_1"


def _section(title: str, rows: Sequence[tuple[str, str]], width: int) -> list[Line]:
    lines: list[Line] = [[], [(title, _HEADING)]]
    for name, description in rows:
        label = one_line(name).ljust(_COLUMN - 1) + " "
        first, *rest = wrap([(description, PLAIN)], width - len(label))
        lines += [[(label, PRIMARY), *first], *indent(rest, " " * _COLUMN)]
    return lines
