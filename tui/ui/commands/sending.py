"""Commands that send something to the agent."""

import asyncio

from models.errors import CallboardError, InputError
from models.inputs import Answer, Dial, Input, Say, SetVariables, Trigger
from tui.files import user_path
from tui.render import wording
from tui.session.typed_inputs import attachment, variables
from tui.ui.commands.table import command
from tui.ui.desk import Desk
from tui.ui.desktop import edit
from tui.ui.dialogs import pick, tell

SKIPPED = "The user did not answer this call."


def paths(_: Desk, typed: str) -> list[str]:
    folder, slash, begun = typed.rpartition("/")
    try:
        children = sorted(user_path(folder + slash or ".").iterdir())
    except (OSError, ValueError):
        return []
    shown = (c for c in children if c.name.startswith(begun) and (begun or c.name[0] != "."))
    return [folder + slash + child.name + ("/" if child.is_dir() else "") for child in shown]


async def send(desk: Desk, item: Input) -> bool:
    """Begin a turn, having asked what becomes of any calls that wait. False if it is not sent."""
    session = desk.session
    if not await _calls_heard_out(desk):
        return False
    if (waiting := session.conversation.pending) and session.service and not session.busy:
        question = f"The agent waits for {wording.count(len(waiting), 'tool answer')}."
        options = [
            "Answer first; send this afterwards",
            "Answer with an error, then send this",
            "Send this and leave the calls unanswered",
        ]
        choice = await pick(desk.app, question, options)
        if choice is None:
            return False
        if choice == 0 and session.conversation.pending:
            session.hold(item)
            await desk.show_pane("tools")
            return True
        if choice == 1 and (waiting := session.conversation.pending):
            desk.send(*(Answer.error(exchange.call, SKIPPED) for exchange in waiting))
    return desk.send(item)


async def _calls_heard_out(desk: Desk) -> bool:
    """False if the user left the session meanwhile."""
    await desk.session.hear_calls_out()
    return desk is desk.main.desk


@command("choose NUMBER", "Send one of the numbered choices")
async def choose(desk: Desk, number: str) -> None:
    if not (choice := desk.choices.get(number)):
        raise InputError(f"There is no choice {number}.")
    desk.main.focus_home()
    if not await _calls_heard_out(desk):
        return
    calls = [exchange.call for exchange in desk.session.conversation.pending]
    if calls and all(call.usual_result for call in calls) and not desk.session.busy:
        desk.send(*(Answer.result(call, call.usual_result) for call in calls))
    await send(desk, Say(choice.utterance))


@command("retry", "Send a failed or stopped turn again")
async def retry(desk: Desk, _: str) -> None:
    desk.session.retry()
    desk.transcript.action_latest()


@command("answer", "Send the answers in the Tools pane", ces_only=True)
async def answer(desk: Desk, _: str) -> None:
    if desk.session.conversation.pending:
        (await desk.show_pane("tools", focus=False)).send_answers()


@command("var NAME=VALUE", "Set a variable with the next message", ces_only=True)
async def set_variable(desk: Desk, assignment: str) -> None:
    desk.session.stage(SetVariables(variables([assignment])))


@command("event NAME", "Send an event", ces_only=True)
async def send_event(desk: Desk, name: str) -> None:
    await send(desk, Trigger(name))


@command("dtmf DIGITS", "Press telephone keys", ces_only=True)
async def dial(desk: Desk, digits: str) -> None:
    if digits.upper().strip("0123456789*#ABCD"):
        raise InputError("A keypad has only 0 to 9, *, # and A to D.")
    await send(desk, Dial(digits.upper()))


@command("image PATH", "Attach a picture to the next message", ces_only=True, options=paths)
@command("file PATH", "Attach a file to the next message", ces_only=True, options=paths)
async def attach(desk: Desk, name: str) -> None:
    item = await asyncio.to_thread(lambda: attachment(user_path(name)))
    desk.session.stage(item)
    tell(desk.app, f"{item.name} goes with your next message.")


@command("clear", "Drop queued messages, attachments and unsent variables")
async def clear(desk: Desk, _: str) -> None:
    desk.main.prompt.restore(desk.take_queued_text())
    desk.session.staged.clear()
    desk.session.log.tell()


@command("editor", "Write the message in $EDITOR")
async def editor(desk: Desk, _: str) -> None:
    prompt = desk.main.prompt
    if (text := edit(desk.app, prompt.text, ".md")) is not None:
        prompt.replace_text(text.rstrip("\n"))


@command("next", "Put the next prepared line in the prompt")
async def next_line(desk: Desk, _: str) -> None:
    lines, prompt = desk.session.profile.lines, desk.main.prompt
    if not lines:
        raise CallboardError("There are no prepared lines. Set `lines` in the profile, or --lines.")
    if prompt.text.strip() and prompt.text not in lines:
        raise CallboardError("Send or clear what is in the prompt first.")
    if desk.lines_used < len(lines) and not prompt.text.strip():  # clear the prompt to skip one
        prompt.replace_text(lines[desk.lines_used])
        desk.lines_used += 1
        desk.main.focus_home()
        desk.main.redraw_bars()
