"""Commands that open, keep and share sessions."""

import asyncio

from msgspec.structs import replace

from models.errors import CallboardError, InputError
from tui.files import file_name
from tui.render import wording
from tui.session.continuing import questions_in
from tui.session.recording import HOLDS_EVERYTHING
from tui.ui import block_actions
from tui.ui.commands.table import command
from tui.ui.desk import Desk
from tui.ui.dialogs import pick, save_file, tell
from tui.ui.drafts import as_typed
from tui.ui.transcript.abilities import abilities
from tui.ui.transcript.blocks import EntryBlock

EXPORTS = {
    "html": (".html", "A page to send to someone"),
    "md": (".md", "Markdown"),
    "txt": (".txt", "Plain text"),
    "recording": (".jsonl", "A recording that replays exactly"),
    "scenario": (".toml", "A scenario for `callboard check`"),
}


@command("new", "Start a new session with this agent")
async def new(desk: Desk, _: str) -> None:
    await desk.main.open(lambda: desk.main.host.reopen(desk.session))


@command("profile [TARGET]", "Open another agent", options=lambda desk, _: desk.main.host.targets())
async def profile(desk: Desk, target: str) -> None:
    host = desk.main.host
    if not target:
        if (index := await pick(desk.app, "Open an agent", host.targets())) is None:
            return
        target = host.targets()[index]
    await desk.main.open(lambda: host.open(target))


@command("sessions [QUERY]", "Find, resume, replay, rename or delete a stored session")
async def sessions(desk: Desk, query: str) -> None:
    from tui.ui.picker import SessionPicker

    host = desk.main.host
    if chosen := await desk.app.push_screen_wait(SessionPicker(host.store, query, desk.presenting)):
        id, replaying = chosen
        archive = desk.session.log.archive
        if replaying or not (archive and archive.id == id):
            await desk.main.open(lambda: host.replay(id) if replaying else host.resume(id))


@command("conversations", "Open a conversation that is stored on the server")
async def conversations(desk: Desk, _: str) -> None:
    host = desk.main.host
    if not (found := await host.server_conversations(desk.session)):
        raise CallboardError("The server holds no conversation with this agent.")
    labels = [label for label, _ in found]
    if (index := await pick(desk.app, "Conversations on the server", labels)) is not None:
        await desk.main.open(await host.fetch_conversation(desk.session, found[index][1]))


@command("rename TITLE", "Give this session a title")
async def rename(desk: Desk, title: str) -> None:
    archive = desk.session.log.archive
    if not archive or desk.session.log.trouble:
        raise CallboardError("This session is not stored.")
    await asyncio.to_thread(lambda: archive.append([], []))
    await asyncio.to_thread(lambda: desk.main.host.store.rename(archive.id, title))
    tell(desk.app, f"Renamed to {title}")


@command("rewind", "Change an earlier message or tool answer, in a new session")
async def rewind(desk: Desk, _: str) -> None:
    blocks = [
        block
        for block in reversed(desk.transcript.story.blocks)
        if isinstance(block, EntryBlock) and "rewind" in abilities(block, desk.presenting)
    ]
    if not blocks:
        raise CallboardError("There is nothing to rewind to.")
    labels = [f"{block.turn.number:>3}  {wording.gist(block.entry)[:66]}" for block in blocks]
    if (index := await pick(desk.app, "Which would you change?", labels)) is not None:
        await block_actions.rewind(desk, blocks[index])


@command("fresh", "Ask this session's questions again in a new one")
async def fresh(desk: Desk, _: str) -> None:
    main = desk.main
    opened = await asyncio.to_thread(lambda: main.host.reopen(desk.session))
    lines = [as_typed(question) for question in questions_in(desk.session.conversation)]
    opened.session.profile = replace(opened.session.profile, lines=lines)
    await main.take_up(opened)
    main.run_command("next")


@command("rehearsal", "Go on with the rehearsal's replay, from the latest line")
async def rehearsal(desk: Desk, _: str) -> None:
    session, main = desk.session, desk.main
    coming = [main.prompt.text.strip(), *session.profile.lines[desk.lines_used :]]
    next_line = next(filter(None, coming), "")
    await main.open(lambda: main.host.rehearsal(session, next_line))


@command(
    "export [FORMAT] [traces]",
    "Save this session as a page, text, a recording or a scenario",
    options=lambda *_: list(EXPORTS),
)
async def export(desk: Desk, words: str) -> None:
    format, _, extra = words.partition(" ")
    if not format:
        index = await pick(desk.app, "Export as", [label for _, label in EXPORTS.values()])
        if index is None:
            return
        format = list(EXPORTS)[index]
    if format not in EXPORTS or extra not in ("", "traces"):
        raise InputError(f"Usage: /export [{'|'.join(EXPORTS)}] [traces]")
    data = await desk.main.host.export(desk.session, format, desk.studio, traces=bool(extra))
    name = file_name(desk.session.conversation.start.label, EXPORTS[format][0])
    question = f"{HOLDS_EVERYTHING} Save it as" if format == "recording" else "Save as"
    await save_file(desk.app, question, name, lambda _: data)
