"""Commands that send something to the agent."""

import asyncio

from models.errors import CallboardError, InputError
from models.inputs import Answer, Dtmf, Input, Say, SetVariables, Trigger
from tui.core.typed_inputs import attachment, variables
from tui.files import user_path
from tui.render import wording
from tui.ui.commands.table import command
from tui.ui.session.view import SessionView
from tui.ui.widgets.dialogs import pick, show_toast
from tui.ui.widgets.other_programs import edit

SKIPPED = "The user did not answer this call."


def paths(_: SessionView, typed: str) -> list[str]:
    folder, slash, begun = typed.rpartition("/")
    try:
        children = sorted(user_path(folder + slash or ".").iterdir())
    except (OSError, ValueError):
        return []
    shown = (c for c in children if c.name.startswith(begun) and (begun or c.name[0] != "."))
    return [folder + slash + child.name + ("/" if child.is_dir() else "") for child in shown]


async def send(view: SessionView, item: Input) -> bool:
    """Begin a turn, having asked what becomes of any calls that wait. False if it is not sent."""
    session = view.session
    if not await _calls_heard_out(view):
        return False
    if (waiting := session.conversation.pending) and session.service and not session.busy:
        question = f"The agent waits for {wording.count(len(waiting), 'tool answer')}."
        options = [
            "Answer first; send this afterwards",
            "Answer with an error, then send this",
            "Send this and leave the calls unanswered",
        ]
        choice = await pick(view.app, question, options)
        if choice is None:
            return False
        if choice == 0 and session.conversation.pending:
            session.hold(item)
            await view.show_pane("tools")
            return True
        if choice == 1 and (waiting := session.conversation.pending):
            view.send(*(Answer.error(exchange.call, SKIPPED) for exchange in waiting))
    return view.send(item)


async def _calls_heard_out(view: SessionView) -> bool:
    """False if the user left the session meanwhile."""
    await view.session.hear_calls_out()
    return view is view.main.view


@command("choose NUMBER", "Send one of the numbered choices")
async def choose(view: SessionView, number: str) -> None:
    if not (choice := view.choices.get(number)):
        raise InputError(f"There is no choice {number}.")
    view.main.focus_home()
    if not await _calls_heard_out(view):
        return
    calls = [exchange.call for exchange in view.session.conversation.pending]
    if calls and all(call.usual_result for call in calls) and not view.session.busy:
        view.send(*(Answer.result(call, call.usual_result) for call in calls))
    await send(view, Say(choice.utterance))


@command("retry", "Send a failed or stopped turn again")
async def retry(view: SessionView, _: str) -> None:
    view.session.retry()
    view.transcript.action_latest()


@command("answer", "Send the answers in the Tools pane", ces_only=True)
async def answer(view: SessionView, _: str) -> None:
    if view.session.conversation.pending:
        (await view.show_pane("tools", focus=False)).send_answers()


@command("var NAME=VALUE", "Set a variable with the next message", ces_only=True)
async def set_variable(view: SessionView, assignment: str) -> None:
    view.session.stage(SetVariables(variables([assignment])))


@command("event NAME", "Send an event", ces_only=True)
async def send_event(view: SessionView, name: str) -> None:
    await send(view, Trigger(name))


@command("dtmf DIGITS", "Press telephone keys", ces_only=True)
async def dial(view: SessionView, digits: str) -> None:
    if digits.upper().strip("0123456789*#ABCD"):
        raise InputError("A keypad has only 0 to 9, *, # and A to D.")
    await send(view, Dtmf(digits.upper()))


@command("image PATH", "Attach a picture to the next message", ces_only=True, options=paths)
@command("file PATH", "Attach a file to the next message", ces_only=True, options=paths)
async def attach(view: SessionView, name: str) -> None:
    item = await asyncio.to_thread(lambda: attachment(user_path(name)))
    view.session.stage(item)
    show_toast(view.app, f"{item.name} goes with your next message.")


@command("clear", "Drop queued messages, attachments and unsent variables")
async def clear(view: SessionView, _: str) -> None:
    view.main.prompt.restore(view.take_queued_text())
    view.session.staged.clear()
    view.session.log.tell()


@command("editor", "Write the message in $EDITOR")
async def editor(view: SessionView, _: str) -> None:
    prompt = view.main.prompt
    if (text := edit(view.app, prompt.text, ".md")) is not None:
        prompt.replace_text(text.rstrip("\n"))


@command("next", "Put the next prepared line in the prompt")
async def next_line(view: SessionView, _: str) -> None:
    lines, prompt = view.session.profile.lines, view.main.prompt
    if not lines:
        raise CallboardError("There are no prepared lines. Set `lines` in the profile, or --lines.")
    if prompt.text.strip() and prompt.text not in lines:
        raise CallboardError("Send or clear what is in the prompt first.")
    if view.lines_used < len(lines) and not prompt.text.strip():  # clear the prompt to skip one
        prompt.replace_text(lines[view.lines_used])
        view.lines_used += 1
        view.main.focus_home()
        view.main.redraw_bars()
