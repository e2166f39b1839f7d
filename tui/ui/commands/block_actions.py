"""What the transcript's keys do to the block at the cursor."""

from models.entries import Reply, Speech, Utterance
from models.errors import CallboardError
from models.events import Chart, Code, Payload, Picture, Result
from models.records_in_json import tables_of
from models.values import to_json
from tui.core.continuing import EFFECTS_STAY
from tui.files import file_name
from tui.render import wording
from tui.render.entries import Look, entry_lines
from tui.render.lines import UNBOUNDED, clean, plain
from tui.render.table_files import to_tsv
from tui.ui.commands.context import Context
from tui.ui.transcript.abilities import chart_in
from tui.ui.transcript.blocks import EntryBlock
from tui.ui.widgets.dialogs import confirm, pick, save_file
from tui.ui.widgets.other_programs import copy, open_link


async def run(context: Context, name: str, block: EntryBlock) -> None:
    actions = {
        "open": _open,
        "copy": _copy,
        "save": _save,
        "data": _show_rows,
        "chart": _chart_table,
        "outside": _open_outside,
        "rewind": rewind,
        "trace": _show_trace,
    }
    await actions[name](context, block)


async def _open(context: Context, block: EntryBlock) -> None:
    from tui.ui.figures.chart_screen import open_chart
    from tui.ui.figures.viewers import open_picture

    charts, pixels = context.tabs.around.charts, context.workspace.config.pixels
    if chart := chart_in(block):
        open_chart(context.app, charts, chart, pixels)
    elif isinstance(block.entry, Picture):
        open_picture(context.app, charts, block.entry, pixels)
    elif isinstance(block.entry, Speech):
        await context.view.sound.play_again(block.entry)
    else:
        await _show_rows(context, block)


async def _copy(context: Context, block: EntryBlock) -> None:
    match block.entry:
        case Reply(text=text) | Code(text=text):
            copy(context.app, text)
        case Utterance() as utterance:
            copy(context.app, wording.said(utterance), "message")
        case Result(table):
            copy(context.app, to_tsv(table), "table")
        case Chart(spec=value) | Payload(value=value):
            copy(context.app, to_json(value, indent=2), "JSON")
        case entry:
            lines = entry_lines(entry, Look(UNBOUNDED, unfolded=True, written=True))
            copy(context.app, "\n".join(map(plain, lines)))


async def _save(context: Context, block: EntryBlock) -> None:
    from tui.ui.figures import viewers

    match block.entry:
        case _ if chart := chart_in(block):
            await viewers.save_chart(context.app, context.tabs.around.charts, chart)
        case Picture() as picture:
            await viewers.save_picture(context.app, picture)
        case Speech() as speech:
            await context.view.sound.save(speech)
        case Result():
            from tui.ui.data.view import TableView

            await _show_rows(context, block)
            context.view.side.query_one(TableView).action_save()
        case Reply(text=text):
            name = file_name(text[:30], ".md")
            await save_file(context.app, "Save the answer as", name, lambda _: clean(text).encode())


async def _show_rows(context: Context, block: EntryBlock) -> None:
    if chart := chart_in(block):
        from tui.ui.figures.viewers import open_chart_rows

        open_chart_rows(context.app, chart)
    elif tables := tables_of(block.entry):
        pane = await context.view.show_pane("data", focus=False)
        pane.show(tables[0])
        pane.take_focus()


async def _chart_table(context: Context, block: EntryBlock) -> None:
    from tui.ui.figures.chart_screen import open_table_chart

    charts, pixels = context.tabs.around.charts, context.workspace.config.pixels
    await open_table_chart(context.app, charts, tables_of(block.entry)[0], pixels)


async def _open_outside(context: Context, block: EntryBlock) -> None:
    if isinstance(block.entry, Picture):
        from tui.ui.figures.viewers import open_outside

        open_outside(context.app, context.tabs.around.charts, block.entry)
        return
    lines = entry_lines(block.entry, Look(UNBOUNDED, written=True))
    links = list(dict.fromkeys(style.link for line in lines for _, style in line if style.link))
    if not links:
        raise CallboardError("There is no link here.")
    if (index := await pick(context.app, "Open in the browser", links)) is not None:
        open_link(context.app, links[index])


async def _show_trace(context: Context, block: EntryBlock) -> None:
    (await context.view.show_pane("trace")).show(block.turn)


async def rewind(context: Context, block: EntryBlock) -> None:
    turn, entry = block.turn, block.entry
    editing = isinstance(entry, Utterance) and wording.said(entry)  # an event has no words
    plan = "You go on from before this message" if editing else "This turn runs again"
    question = f"{plan} in a new session, and the original stays. {EFFECTS_STAY}"
    if await confirm(context.app, question, "Rewind"):
        await context.open(lambda opener: opener.rewind(context.session, turn, entry))
