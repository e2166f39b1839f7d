"""What the transcript's keys do to the block at the cursor."""

import asyncio
from typing import TYPE_CHECKING

from models.entries import Reply, Speech, ToolExchange, Utterance
from models.errors import CallboardError
from models.events import Chart, Code, Payload, Picture, Result
from models.inputs import Say
from models.records_in_json import tables_of
from models.values import to_json
from tui.core.continuing import EFFECTS_STAY, answers_in
from tui.files import file_name
from tui.render import wording
from tui.render.entries import Look, entry_lines
from tui.render.lines import UNBOUNDED, clean, plain
from tui.render.table_files import to_tsv
from tui.ui.main.drafts import as_typed
from tui.ui.transcript.abilities import chart_in
from tui.ui.transcript.blocks import EntryBlock
from tui.ui.widgets.dialogs import confirm, pick, save_file
from tui.ui.widgets.other_programs import copy, open_link

if TYPE_CHECKING:
    from tui.ui.session.view import SessionView


async def run(view: "SessionView", name: str, block: EntryBlock) -> None:
    actions = {
        "open": _open,
        "copy": _copy,
        "save": _save,
        "data": _show_rows,
        "outside": _open_outside,
        "rewind": rewind,
        "trace": _show_trace,
    }
    await actions[name](view, block)


async def _open(view: "SessionView", block: EntryBlock) -> None:
    from tui.ui.figures import viewers

    if chart := chart_in(block):
        viewers.open_chart(view.app, view.charts, chart)
    elif isinstance(block.entry, Picture):
        viewers.open_picture(view.app, view.charts, block.entry, view.main.host.config.pixels)
    elif isinstance(block.entry, Speech):
        await view.voice.play(block.entry)
    else:
        await _show_rows(view, block)


async def _copy(view: "SessionView", block: EntryBlock) -> None:
    match block.entry:
        case Reply(text=text) | Code(text=text):
            copy(view.app, text)
        case Utterance() as utterance:
            copy(view.app, wording.said(utterance), "message")
        case Result(table):
            copy(view.app, to_tsv(table), "table")
        case Chart(spec=value) | Payload(value=value):
            copy(view.app, to_json(value, indent=2), "JSON")
        case entry:
            lines = entry_lines(entry, Look(UNBOUNDED, unfolded=True, written=True))
            copy(view.app, "\n".join(map(plain, lines)))


async def _save(view: "SessionView", block: EntryBlock) -> None:
    from tui.ui.figures import viewers

    match block.entry:
        case _ if chart := chart_in(block):
            await viewers.save_chart(view.app, view.charts, chart)
        case Picture() as picture:
            await viewers.save_picture(view.app, picture)
        case Speech() as speech:
            await view.voice.save(speech)
        case Result():
            from tui.ui.data.view import TableView

            await _show_rows(view, block)
            view.side.query_one(TableView).action_save()
        case Reply(text=text):
            name = file_name(text[:30], ".md")
            await save_file(view.app, "Save the answer as", name, lambda _: clean(text).encode())


async def _show_rows(view: "SessionView", block: EntryBlock) -> None:
    if chart := chart_in(block):
        from tui.ui.figures.viewers import open_chart_rows

        open_chart_rows(view.app, chart)
    elif tables := tables_of(block.entry):
        pane = await view.show_pane("data", focus=False)
        pane.show(tables[0])
        pane.take_focus()


async def _open_outside(view: "SessionView", block: EntryBlock) -> None:
    if isinstance(block.entry, Picture):
        from tui.ui.figures.viewers import open_outside

        open_outside(view.app, view.charts, block.entry)
        return
    lines = entry_lines(block.entry, Look(UNBOUNDED, written=True))
    links = list(dict.fromkeys(style.link for line in lines for _, style in line if style.link))
    if not links:
        raise CallboardError("There is no link here.")
    if (index := await pick(view.app, "Open in the browser", links)) is not None:
        open_link(view.app, links[index])


async def _show_trace(view: "SessionView", block: EntryBlock) -> None:
    (await view.show_pane("trace")).show(block.turn)


async def rewind(view: "SessionView", block: EntryBlock) -> None:
    turn, main = block.turn, view.main
    inputs = turn.utterance.inputs if turn.utterance else ()
    text = wording.said(turn.utterance) if turn.utterance else ""
    editing = bool(text) and isinstance(block.entry, Utterance)  # an event has no words to change
    plan = "You go on from before this message" if editing else "This turn runs again"
    question = f"{plan} in a new session, and the original stays. {EFFECTS_STAY}"
    if not await confirm(view.app, question, "Rewind"):
        return
    opened = await asyncio.to_thread(lambda: main.host.rewind(view.session, turn))
    if editing:
        opened.session.staged += [item for item in inputs if not isinstance(item, Say)]
        opened = opened._replace(draft=as_typed(text))
    elif inputs or text:  # a spoken turn has only its words
        opened = opened._replace(turns=(inputs or (Say(text),),))
    changing = block.entry.answer if isinstance(block.entry, ToolExchange) else None
    await main.take_up(opened._replace(old_answers=tuple(answers_in(turn)), changing=changing))
