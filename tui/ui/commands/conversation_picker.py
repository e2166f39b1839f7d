"""Lists and searches the conversations on the server, a page at a time."""

import asyncio
from datetime import datetime

from textual import work
from textual.content import Content
from textual.widgets import OptionList

from models.errors import CallboardError
from models.server_conversations import ServerConversation
from tui.conversation.catalogue import Catalogue
from tui.render.lines import one_line, shorten
from tui.render.wording import count
from tui.ui.widgets.dialogs import literal
from tui.ui.widgets.search_dialog import SearchDialog

TYPING_PAUSE_SECONDS = 0.3  # each search is a request, and reads have a quota
_ROWS_FROM_THE_END = 5  # where the next page is asked for
_LATEST_TIME = 1e10  # some systems cannot format a later one


class ConversationPicker(SearchDialog[str]):
    """Its result is a conversation's id."""

    WRAPS = False  # its last row is the end only until the next page arrives

    def __init__(self, catalogue: Catalogue, search: str) -> None:
        super().__init__(search, "Search what was said, or paste an id")
        self._catalogue = catalogue
        self._found: dict[str, ServerConversation] = {}
        self._searched: str | None = None  # the words that the list answers
        self._asked: str | None = None  # the words of the latest request
        self._next_page = ""
        self._opens_first = False  # Enter came before the search had ended

    def on_mount(self) -> None:
        self._ask(0)

    def on_input_changed(self) -> None:
        if self._search.value != self._asked:
            self._opens_first = False
            self._ask(TYPING_PAUSE_SECONDS)

    def on_input_submitted(self) -> None:
        if self._searched == self._search.value and self._found:
            self.on_option_list_option_selected()
        elif self._searched == self._search.value and self._next_page:
            self._load_more()
        else:
            self._opens_first = True
            self._ask(0)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index >= max(len(self._found) - _ROWS_FROM_THE_END, 1):
            self._load_more()

    def on_option_list_option_selected(self) -> None:
        if (index := self._list.highlighted) is not None:
            self.dismiss(list(self._found)[index])

    def _ask(self, delay: float) -> None:
        self._asked, self._next_page = self._search.value, ""
        self._hints.update("Searching…" if self._asked else "Reading…")
        self._load(self._asked, "", delay)

    def _load_more(self) -> None:
        if page := self._next_page:
            self._next_page = ""
            self._load(self._searched or "", page, 0)

    @work(exclusive=True)
    async def _load(self, search: str, page: str, delay: float) -> None:
        await asyncio.sleep(delay)
        try:
            result = await self._catalogue.conversations(search, page)
        except CallboardError as error:
            self._next_page = page
            self._hints.update(literal(str(error)))
            return
        if not page:
            self._found.clear()
            self._list.clear_options()
        new = {one.id: one for one in result.conversations if one.id not in self._found}
        self._found |= new
        self._searched, self._next_page = search, result.next_page
        self._list.add_options(map(_row, new.values()))
        if self._found and self._list.highlighted is None:
            self._list.highlighted = 0
        self._hints.update(self._summary())
        if self._opens_first and len(self._found) == 1:
            self.on_option_list_option_selected()

    def _summary(self) -> str:
        if self._found:
            more = ", and more further down" if self._next_page else ""
            return f"{count(len(self._found), 'conversation')}{more}.   enter opens   esc closes"
        if self._next_page:
            return "None so far. Enter looks further."
        return "No conversation matches." if self._searched else "The server holds no conversation."


def _row(conversation: ServerConversation) -> Content:
    time, turns = conversation.time, conversation.turns
    facts = [
        f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}"
        if time and 0 < time < _LATEST_TIME
        else "",
        "" if turns is None else count(turns, "turn"),
        conversation.origin,
        conversation.id,
    ]
    title = shorten(one_line(conversation.title[:200]), 66) or "Untitled"
    return Content.assemble(title, "\n", ("  " + one_line(" · ".join(filter(None, facts))), "dim"))
