"""Commands that open, keep and share sessions."""

from models.errors import CallboardError, InputError
from tui.core.continuing import questions_in
from tui.export.formats import Content, exported
from tui.files import file_name
from tui.render import wording
from tui.storage.recording import HOLDS_EVERYTHING
from tui.ui.commands import block_actions
from tui.ui.commands.context import Context
from tui.ui.commands.sending import next_line
from tui.ui.commands.table import command
from tui.ui.transcript.abilities import abilities
from tui.ui.transcript.blocks import EntryBlock
from tui.ui.widgets.dialogs import pick, save_file, saying_if_slow, show_toast
from tui.ui.widgets.prompt import as_typed

EXPORTS = {
    "html": (".html", "A page to send to someone"),
    "md": (".md", "Markdown"),
    "txt": (".txt", "Plain text"),
    "xlsx": (".xlsx", "A workbook of every table, with its question and SQL"),
    "recording": (".jsonl", "A recording that replays exactly"),
    "scenario": (".toml", "A scenario for `callboard check`"),
}


@command("new", "Start a new session with this agent")
async def new(context: Context, _: str) -> None:
    await context.open(lambda opener: opener.reopen(context.session))


@command(
    "profile [TARGET]", "Open another agent", options=lambda context, _: context.workspace.targets()
)
async def profile(context: Context, target: str) -> None:
    if not target:
        targets = context.workspace.targets()
        if (index := await pick(context.app, "Open an agent", targets)) is None:
            return
        target = targets[index]
    await context.open(lambda opener: opener.open(target))


@command("sessions [QUERY]", "Find, resume, replay, rename or delete a stored session")
async def sessions(context: Context, query: str) -> None:
    from tui.ui.commands.session_picker import SessionPicker

    agent_key = None if context.view.shown.shows_details else context.session.agent_key
    chosen = await SessionPicker(context.workspace.store, query, agent_key).ask(context.app)
    if not chosen:
        return
    id, replaying = chosen
    if replaying:
        await context.open(lambda opener: opener.replay(id))
    elif view := next((view for view in context.tabs.views if view.session.id == id), None):
        await context.tabs.show(view, context.typed)
    else:
        await context.open(lambda opener: opener.resume(id))


@command("rename TITLE", "Give this session a title")
async def rename(context: Context, title: str) -> None:
    await context.session.rename(title)
    show_toast(context.app, f"Renamed to {title}")


@command("rewind", "Change an earlier message or tool answer, in a new session")
async def rewind(context: Context, _: str) -> None:
    blocks = [
        block
        for block in reversed(context.view.transcript.document.blocks)
        if isinstance(block, EntryBlock) and "rewind" in abilities(block, context.view.shown)
    ]
    if not blocks:
        raise CallboardError("There is nothing to rewind to.")
    labels = [f"{block.turn.number:>3}  {wording.gist(block.entry)[:66]}" for block in blocks]
    if (index := await pick(context.app, "Which would you change?", labels)) is not None:
        await block_actions.rewind(context, blocks[index])


@command("fresh", "Ask this session's questions again in a new one")
async def fresh(context: Context, _: str) -> None:
    lines = [as_typed(question) for question in questions_in(context.session.conversation)]
    await context.open(lambda opener: opener.reopen(context.session, lines=lines))
    if (front := context.tabs.front) and not context.prompt.text:
        await next_line(context._replace(view=front), "")


@command("rehearsal", "Go on with the rehearsal's replay, from the latest line")
async def rehearsal(context: Context, _: str) -> None:
    session = context.session
    coming = [context.prompt.text.strip(), *session.profile.lines[context.view.lines_used :]]
    line = next(filter(None, coming), "")
    await context.open(lambda opener: opener.rehearsal(session, line), "instead")


@command(
    "export [FORMAT] [details|present|traces]",
    "Save this session as a page, text, a recording or a scenario",
    options=lambda *_: list(EXPORTS),
)
async def export(context: Context, words: str) -> None:
    format, _, extra = words.partition(" ")
    if not format:
        index = await pick(context.app, "Export as", [label for _, label in EXPORTS.values()])
        if index is None:
            return
        format = list(EXPORTS)[index]
    if format not in EXPORTS or extra not in ("", *Content._fields):
        raise InputError(f"Usage: /export [{'|'.join(EXPORTS)}] [{'|'.join(Content._fields)}]")
    session, content = context.session, Content(**{extra: True} if extra else {})
    charts = context.tabs.around.charts
    with saying_if_slow(context.app, "Exporting…"):
        data = await exported(await session.title(), session.log, format, charts, content)
    name = file_name(context.view.shown.name(), EXPORTS[format][0])
    question = f"{HOLDS_EVERYTHING} Save it as" if format == "recording" else "Save as"
    await save_file(context.app, question, name, lambda _: data)
