"""What the transcript's keys do to the block at the cursor."""

import asyncio
from typing import TYPE_CHECKING

from models.entries import Reply, Speech, ToolExchange, Utterance
from models.errors import CallboardError
from models.events import Chart, Code, Payload, Picture, Result
from models.inputs import Say
from models.records_in_json import tables_of
from models.values import to_json
from tui.files import file_name
from tui.render import wording
from tui.render.entries import Look, entry_lines
from tui.render.lines import UNBOUNDED, clean, plain
from tui.render.table_files import to_tsv
from tui.session.continuing import EFFECTS_STAY, answers_in
from tui.ui.desktop import copy, open_link
from tui.ui.dialogs import confirm, pick, save_file
from tui.ui.drafts import as_typed
from tui.ui.transcript.abilities import chart_in
from tui.ui.transcript.blocks import EntryBlock

if TYPE_CHECKING:
    from tui.ui.desk import Desk


async def run(desk: "Desk", name: str, block: EntryBlock) -> None:
    actions = {
        "open": _open,
        "copy": _copy,
        "save": _save,
        "data": _show_rows,
        "outside": _open_outside,
        "rewind": rewind,
        "trace": _show_trace,
    }
    await actions[name](desk, block)


async def _open(desk: "Desk", block: EntryBlock) -> None:
    from tui.ui import viewers

    if chart := chart_in(block):
        viewers.open_chart(desk.app, desk.studio, chart)
    elif isinstance(block.entry, Picture):
        viewers.open_picture(desk.app, desk.studio, block.entry, desk.main.host.config.pixels)
    elif isinstance(block.entry, Speech):
        await desk.voice.play(block.entry)
    else:
        await _show_rows(desk, block)


async def _copy(desk: "Desk", block: EntryBlock) -> None:
    match block.entry:
        case Reply(text=text) | Code(text=text):
            copy(desk.app, text)
        case Utterance() as utterance:
            copy(desk.app, wording.said(utterance), "message")
        case Result(table):
            copy(desk.app, to_tsv(table), "table")
        case Chart(spec=value) | Payload(value=value):
            copy(desk.app, to_json(value, indent=2), "JSON")
        case entry:
            lines = entry_lines(entry, Look(UNBOUNDED, unfolded=True, written=True))
            copy(desk.app, "\n".join(map(plain, lines)))


async def _save(desk: "Desk", block: EntryBlock) -> None:
    from tui.ui import viewers

    match block.entry:
        case _ if chart := chart_in(block):
            await viewers.save_chart(desk.app, desk.studio, chart)
        case Picture() as picture:
            await viewers.save_picture(desk.app, picture)
        case Speech() as speech:
            await desk.voice.save(speech)
        case Result():
            from tui.ui.data.view import TableView

            await _show_rows(desk, block)
            desk.side.query_one(TableView).action_save()
        case Reply(text=text):
            name = file_name(text[:30], ".md")
            await save_file(desk.app, "Save the answer as", name, lambda _: clean(text).encode())


async def _show_rows(desk: "Desk", block: EntryBlock) -> None:
    if chart := chart_in(block):
        from tui.ui.viewers import open_chart_rows

        open_chart_rows(desk.app, chart)
    elif tables := tables_of(block.entry):
        pane = await desk.show_pane("data", focus=False)
        pane.show(tables[0])
        pane.take_focus()


async def _open_outside(desk: "Desk", block: EntryBlock) -> None:
    if isinstance(block.entry, Picture):
        from tui.ui.viewers import open_outside

        open_outside(desk.app, desk.studio, block.entry)
        return
    lines = entry_lines(block.entry, Look(UNBOUNDED, written=True))
    links = list(dict.fromkeys(ink.link for line in lines for _, ink in line if ink.link))
    if not links:
        raise CallboardError("There is no link here.")
    if (index := await pick(desk.app, "Open in the browser", links)) is not None:
        open_link(desk.app, links[index])


async def _show_trace(desk: "Desk", block: EntryBlock) -> None:
    (await desk.show_pane("trace")).show(block.turn)


async def rewind(desk: "Desk", block: EntryBlock) -> None:
    turn, main = block.turn, desk.main
    inputs = turn.utterance.inputs if turn.utterance else ()
    text = wording.said(turn.utterance) if turn.utterance else ""
    editing = bool(text) and isinstance(block.entry, Utterance)  # an event has no words to change
    plan = "You go on from before this message" if editing else "This turn runs again"
    question = f"{plan} in a new session, and the original stays. {EFFECTS_STAY}"
    if not await confirm(desk.app, question, "Rewind"):
        return
    opened = await asyncio.to_thread(lambda: main.host.rewind(desk.session, turn))
    if editing:
        opened.session.staged += [item for item in inputs if not isinstance(item, Say)]
        opened = opened._replace(draft=as_typed(text))
    elif inputs or text:  # a spoken turn has only its words
        opened = opened._replace(turns=(inputs or (Say(text),),))
    changing = block.entry.answer if isinstance(block.entry, ToolExchange) else None
    await main.take_up(opened._replace(old_answers=tuple(answers_in(turn)), changing=changing))
