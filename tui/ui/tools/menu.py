"""The other sources of an answer: the tool's command or URL, saved answers, a file, an editor."""

import asyncio
import shlex
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeAlias

from textual.app import App

from models.errors import CallboardError, InputError
from models.outbox import AnswerText
from tui.answer_json import ANSWER_LIMIT, text_of, tidy
from tui.core.answer_history import kept_answers, named_answers
from tui.core.prepared_answers import named_answer
from tui.core.session import Session
from tui.files import read_text, user_path
from tui.render.lines import clean, shorten
from tui.ui.tools.answer_entry import AnswerEntry
from tui.ui.widgets import other_programs
from tui.ui.widgets.dialogs import ask_text, confirm, pick, show_toast

Item: TypeAlias = tuple[str, Callable[[], Awaitable[None]]]


class Menu:
    def __init__(self, app: App[Any], session: Session, entry: AnswerEntry) -> None:
        self.app, self.session, self.entry = app, session, entry
        self.name = entry.call.name
        self.tool = session.tools.tool(entry.call)
        self.named = named_answers(session)

    async def open(self) -> None:
        saved: dict[str, AnswerText] = {}
        unsent = sent = None
        try:
            unsent, sent = kept_answers(self.session, self.name)
            saved = self.named.read(self.name)
        except CallboardError as error:
            show_toast(self.app, str(error), problem=True)
        items = self._items(saved, {"Typed, never sent": unsent, "Last given": sent})
        index = await pick(self.app, f"Answer {self.name[:60]}", [label for label, _ in items])
        if index is not None:
            try:
                await items[index][1]()
            except InputError as error:
                self.entry.note = str(error)

    async def edit(self) -> None:
        entry = self.entry
        text = other_programs.edit(
            self.app, entry.written.text, ".txt" if entry.failing else ".json"
        )
        if text is not None:
            await self._use(AnswerText(clean(text).rstrip(), entry.failing))

    def _items(
        self, saved: dict[str, AnswerText], kept: dict[str, AnswerText | None]
    ) -> list[Item]:
        tool, call = self.tool, self.entry.call
        answers = [(name, text_of(named_answer(tool, name, call))) for name in tool.answers]
        answers += saved.items()
        answers += [(label, written) for label, written in kept.items() if written]
        items: list[Item] = []
        if self.tool.command:
            items.append((shorten(f"Run {shlex.join(self.tool.command)}", 68), self._run))
        elif self.tool.url:
            items.append((shorten(f"Post to {self.tool.shown_url}", 68), self._run))
        items += [(_preview(name, text), partial(self._use, text)) for name, text in answers]
        items += [
            ("Save this answer under a name…", partial(self._save, saved)),
            ("Load a file…", self._load),
            ("Write it in $EDITOR", self.edit),
        ]
        if saved:
            items.append(("Forget a saved answer…", partial(self._forget, list(saved))))
        return items

    async def _use(self, written: AnswerText) -> None:
        self.entry.fill(written)
        self.entry.touch()

    async def _run(self) -> None:
        question = f"Run this command, with the call on its input?\n{shlex.join(self.tool.command)}"
        if self.tool.url:
            question = f"Post the call's arguments to this address?\n{self.tool.shown_url}"
        if not self.tool.confirm or await confirm(self.app, question, "Run it"):
            self.session.tools.run_command(self.entry.pending)

    async def _save(self, saved: dict[str, AnswerText]) -> None:
        written = text_of(self.entry.answer())
        name = (await ask_text(self.app, "Save this answer as") or "").strip()
        if name in saved and not await confirm(self.app, f"{name} exists.", "Replace it"):
            return
        if name:
            self.named.save(self.name, name, written)
            show_toast(self.app, f"Saved {name}.")

    async def _forget(self, names: list[str]) -> None:
        index = await pick(self.app, "Forget which answer?", names)
        if index is not None:
            self.named.forget(self.name, names[index])

    async def _load(self) -> None:
        if name := (await ask_text(self.app, "Load a JSON file") or "").strip():
            path = user_path(name)
            text = await asyncio.to_thread(lambda: tidy(read_text(path, ANSWER_LIMIT)))
            await self._use(AnswerText(text))


def _preview(name: str, written: AnswerText) -> str:
    text = " ".join(written.text[:400].split())
    return shorten(f"{name:<18} {'error: ' if written.error else ''}{text}", 68)
