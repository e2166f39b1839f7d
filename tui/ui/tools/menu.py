"""The other sources of an answer: the tool's command, saved answers, a file, an editor."""

import asyncio
import shlex
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeAlias

from textual.app import App

from models.errors import InputError
from models.outbox import AnswerText
from tui.answer_json import ANSWER_LIMIT, text_of
from tui.core.answer_sources import named_answer
from tui.files import read_text, user_path
from tui.render.lines import clean, shorten
from tui.storage.saved_answers import ToolAnswers
from tui.ui.tools.answer_entry import AnswerEntry
from tui.ui.tools.pending import Pending, tidy
from tui.ui.widgets import other_programs
from tui.ui.widgets.dialogs import ask_text, confirm, pick, show_toast

Item: TypeAlias = tuple[str, Callable[[], Awaitable[None]]]


class Menu:
    def __init__(self, app: App[Any], pending: Pending, draft: AnswerEntry) -> None:
        self.app, self.pending, self.draft = app, pending, draft
        self.name = draft.call.name
        self.tool = pending.tool(draft.call)

    async def open(self) -> None:
        try:
            saved = self.pending.saved.read().get(self.name, ToolAnswers())
        except InputError as error:
            show_toast(self.app, str(error), problem=True)
            saved = ToolAnswers()
        items = self._items(saved)
        index = await pick(self.app, f"Answer {self.name[:60]}", [label for label, _ in items])
        if index is not None:
            try:
                await items[index][1]()
            except InputError as error:
                self.draft.note = str(error)

    async def edit(self) -> None:
        draft = self.draft
        text = other_programs.edit(
            self.app, draft.written.text, ".txt" if draft.failing else ".json"
        )
        if text is not None:
            await self._use(AnswerText(clean(text).rstrip(), draft.failing))

    def _items(self, saved: ToolAnswers) -> list[Item]:
        tool, call = self.tool, self.draft.call
        answers = [(name, text_of(named_answer(tool, name, call))) for name in tool.answers]
        answers += saved.named.items()
        unnamed = (("Typed, never sent", saved.unsent), ("Last given", saved.last))
        answers += [(label, written) for label, written in unnamed if written]
        items: list[Item] = []
        if self.tool.command:
            items.append((shorten(f"Run {shlex.join(self.tool.command)}", 68), self._run))
        items += [(_preview(name, text), partial(self._use, text)) for name, text in answers]
        items += [
            ("Save this answer under a name…", partial(self._save, saved)),
            ("Load a file…", self._load),
            ("Write it in $EDITOR", self.edit),
        ]
        if saved.named:
            items.append(("Forget a saved answer…", partial(self._forget, list(saved.named))))
        return items

    async def _use(self, written: AnswerText) -> None:
        self.draft.fill(written)
        self.draft.touch()

    async def _run(self) -> None:
        question = f"Run this command, with the call on its input?\n{shlex.join(self.tool.command)}"
        confirmed = not self.tool.confirm or await confirm(self.app, question, "Run it")
        if confirmed and self.draft in self.pending.drafts:
            self.pending.run_command(self.draft)

    async def _save(self, saved: ToolAnswers) -> None:
        written = text_of(self.draft.answer())
        name = (await ask_text(self.app, "Save this answer as") or "").strip()
        if name in saved.named and not await confirm(self.app, f"{name} exists.", "Replace it"):
            return
        if name:
            self.pending.saved.name(self.name, name, written)
            show_toast(self.app, f"Saved {name}.")

    async def _forget(self, names: list[str]) -> None:
        index = await pick(self.app, "Forget which answer?", names)
        if index is not None:
            self.pending.saved.name(self.name, names[index], None)

    async def _load(self) -> None:
        if name := (await ask_text(self.app, "Load a JSON file") or "").strip():
            path = user_path(name)
            text = await asyncio.to_thread(lambda: tidy(read_text(path, ANSWER_LIMIT)))
            await self._use(AnswerText(text))


def _preview(name: str, written: AnswerText) -> str:
    text = " ".join(written.text[:400].split())
    return shorten(f"{name:<18} {'error: ' if written.error else ''}{text}", 68)
