"""Commands that open, keep and share sessions."""

import asyncio

from msgspec.structs import replace

from models.errors import CallboardError, InputError
from tui.core.continuing import questions_in
from tui.files import file_name
from tui.render import wording
from tui.storage.recording import HOLDS_EVERYTHING
from tui.ui.commands import block_actions
from tui.ui.commands.table import command
from tui.ui.main.drafts import as_typed
from tui.ui.session.view import SessionView
from tui.ui.transcript.abilities import abilities
from tui.ui.transcript.blocks import EntryBlock
from tui.ui.widgets.dialogs import pick, save_file, show_toast

EXPORTS = {
    "html": (".html", "A page to send to someone"),
    "md": (".md", "Markdown"),
    "txt": (".txt", "Plain text"),
    "recording": (".jsonl", "A recording that replays exactly"),
    "scenario": (".toml", "A scenario for `callboard check`"),
}


@command("new", "Start a new session with this agent")
async def new(view: SessionView, _: str) -> None:
    await view.main.open(lambda: view.main.host.reopen(view.session))


@command("profile [TARGET]", "Open another agent", options=lambda view, _: view.main.host.targets())
async def profile(view: SessionView, target: str) -> None:
    host = view.main.host
    if not target:
        if (index := await pick(view.app, "Open an agent", host.targets())) is None:
            return
        target = host.targets()[index]
    await view.main.open(lambda: host.open(target))


@command("sessions [QUERY]", "Find, resume, replay, rename or delete a stored session")
async def sessions(view: SessionView, query: str) -> None:
    from tui.ui.commands.session_picker import SessionPicker

    host = view.main.host
    if chosen := await view.app.push_screen_wait(SessionPicker(host.store, query, view.presenting)):
        id, replaying = chosen
        archive = view.session.log.archive
        if replaying or not (archive and archive.id == id):
            await view.main.open(lambda: host.replay(id) if replaying else host.resume(id))


@command("conversations", "Open a conversation that is stored on the server")
async def conversations(view: SessionView, _: str) -> None:
    host = view.main.host
    if not (found := await host.server_conversations(view.session)):
        raise CallboardError("The server holds no conversation with this agent.")
    labels = [label for label, _ in found]
    if (index := await pick(view.app, "Conversations on the server", labels)) is not None:
        await view.main.open(await host.fetch_conversation(view.session, found[index][1]))


@command("rename TITLE", "Give this session a title")
async def rename(view: SessionView, title: str) -> None:
    archive = view.session.log.archive
    if not archive or view.session.log.store_error:
        raise CallboardError("This session is not stored.")
    await asyncio.to_thread(lambda: archive.append([], []))
    await asyncio.to_thread(lambda: view.main.host.store.rename(archive.id, title))
    show_toast(view.app, f"Renamed to {title}")


@command("rewind", "Change an earlier message or tool answer, in a new session")
async def rewind(view: SessionView, _: str) -> None:
    blocks = [
        block
        for block in reversed(view.transcript.document.blocks)
        if isinstance(block, EntryBlock) and "rewind" in abilities(block, view.presenting)
    ]
    if not blocks:
        raise CallboardError("There is nothing to rewind to.")
    labels = [f"{block.turn.number:>3}  {wording.gist(block.entry)[:66]}" for block in blocks]
    if (index := await pick(view.app, "Which would you change?", labels)) is not None:
        await block_actions.rewind(view, blocks[index])


@command("fresh", "Ask this session's questions again in a new one")
async def fresh(view: SessionView, _: str) -> None:
    main = view.main
    opened = await asyncio.to_thread(lambda: main.host.reopen(view.session))
    lines = [as_typed(question) for question in questions_in(view.session.conversation)]
    opened.session.profile = replace(opened.session.profile, lines=lines)
    await main.take_up(opened)
    main.run_command("next")


@command("rehearsal", "Go on with the rehearsal's replay, from the latest line")
async def rehearsal(view: SessionView, _: str) -> None:
    session, main = view.session, view.main
    coming = [main.prompt.text.strip(), *session.profile.lines[view.lines_used :]]
    next_line = next(filter(None, coming), "")
    await main.open(lambda: main.host.rehearsal(session, next_line))


@command(
    "export [FORMAT] [traces]",
    "Save this session as a page, text, a recording or a scenario",
    options=lambda *_: list(EXPORTS),
)
async def export(view: SessionView, words: str) -> None:
    format, _, extra = words.partition(" ")
    if not format:
        index = await pick(view.app, "Export as", [label for _, label in EXPORTS.values()])
        if index is None:
            return
        format = list(EXPORTS)[index]
    if format not in EXPORTS or extra not in ("", "traces"):
        raise InputError(f"Usage: /export [{'|'.join(EXPORTS)}] [traces]")
    data = await view.main.host.export(view.session, format, view.charts, traces=bool(extra))
    name = file_name(view.session.conversation.start.label, EXPORTS[format][0])
    question = f"{HOLDS_EVERYTHING} Save it as" if format == "recording" else "Save as"
    await save_file(view.app, question, name, lambda _: data)
