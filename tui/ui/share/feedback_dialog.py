"""Lists visitors' feedback, and saves it as a table or a scenario."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content

from models.errors import CallboardError
from tui.render.lines import one_line, shorten
from tui.render.table_files import to_csv
from tui.share.feedback import RatedTurn, as_table, save_scenario
from tui.ui.widgets.caption import Caption
from tui.ui.widgets.dialogs import Dialog, Options, save_file, show_toast
from tui.ui.widgets.keys import focus_hints

_VERDICTS = {"good": ("Good", "$success"), "wrong": ("Wrong", "$error"), "": ("Comment", "$accent")}
_GIST_WIDTH = 60


class FeedbackDialog(Dialog[RatedTurn]):
    """A list of rated turns, which closes with the one whose session is to be shown."""

    DEFAULT_CSS = """
    FeedbackDialog > Vertical {
        width: 100; height: 80%; padding: 0 1; border: round $panel; background: $background;
    }
    FeedbackDialog OptionList {
        height: 1fr; max-height: 100%; margin-bottom: 1; background: $background;
    }
    FeedbackDialog OptionList:focus > .option-list--option-highlighted {
        background: $primary 20%; color: $foreground; text-style: none;
    }
    """
    BINDINGS = [
        Binding("enter", "show", "show the session", priority=True, id="feedback.show"),
        Binding("s", "scenario", "save as a scenario", id="feedback.scenario"),
        Binding("e", "export", "export all", id="feedback.export"),
    ]

    def __init__(self, found: Sequence[RatedTurn]) -> None:
        super().__init__()
        self._found = found
        self._list = Options(*map(_row, found), compact=True)

    def compose(self) -> ComposeResult:
        with Vertical():
            yield self._list
            yield Caption(lambda _: [[s for hint in focus_hints(self.app) for s in hint][1:]], self)

    @property
    def _chosen(self) -> RatedTurn:
        return self._found[self._list.highlighted or 0]

    def action_show(self) -> None:
        self.dismiss(self._chosen)

    @work
    async def action_scenario(self) -> None:
        try:
            path = await asyncio.to_thread(save_scenario, self._chosen)
        except CallboardError as error:
            show_toast(self.app, str(error), problem=True)
        else:
            show_toast(self.app, f"Saved {path}, which `callboard check` runs.")

    @work
    async def action_export(self) -> None:
        csv = to_csv(as_table(self._found))
        await save_file(self.app, "Save as", "feedback.csv", lambda _: csv.encode(errors="replace"))


def _row(rated: RatedTurn) -> Content:
    feedback = rated.feedback
    word, colour = _VERDICTS[feedback.verdict]
    when = f"{datetime.fromtimestamp(rated.at):%Y-%m-%d %H:%M}"
    return Content.assemble(
        (f"{word}  ", f"bold {colour}"),
        one_line(feedback.comment),
        (f"\n  {rated.visitor}, turn {feedback.turn}, {when}", "dim"),
        (f"\n  Asked: {_gist(rated.question)}", "dim"),
        (f"\n  Agent: {_gist(rated.answer)}", "dim"),
    )


def _gist(text: str) -> str:
    return shorten(one_line(" ".join(text[: 2 * _GIST_WIDTH].split())), _GIST_WIDTH)
