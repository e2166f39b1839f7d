"""Commands that send something to the agent."""

import asyncio

from models.description import AgentDescription
from models.errors import CallboardError, InputError
from models.inputs import Dtmf, Input, SetVariables, Trigger
from tui.core.typed_inputs import attachment, variables
from tui.files import user_path
from tui.render import wording
from tui.ui.commands.context import Context
from tui.ui.commands.table import command
from tui.ui.widgets.dialogs import pick, show_toast
from tui.ui.widgets.other_programs import edit

SKIPPED = "The user did not answer this call."


def paths(_: Context, typed: str) -> list[str]:
    folder, slash, begun = typed.rpartition("/")
    try:
        children = sorted(user_path(folder + slash or ".").iterdir())
    except (OSError, ValueError):
        return []
    shown = (c for c in children if c.name.startswith(begun) and (begun or c.name[0] != "."))
    return [folder + slash + child.name + ("/" if child.is_dir() else "") for child in shown]


async def send(context: Context, item: Input) -> None:
    context.session.send(item)
    await _ask_about_waiting_calls(context)


async def _ask_about_waiting_calls(context: Context) -> None:
    """Ask what becomes of any tool calls that hold up the message that was just queued."""
    session, view = context.session, context.view
    view.transcript.action_latest()
    if not (waiting := session.tools.open_calls):
        return
    question = f"The agent waits for {wording.count(len(waiting), 'tool answer')}."
    options = [
        "Answer first; send this afterwards",
        "Answer with an error, then send this",
        "Send this and leave the calls unanswered",
    ]
    match await pick(context.app, question, options):
        case None:
            session.take_back(1)
        case 0:
            await view.show_pane("tools")
        case 1:
            session.tools.decline(SKIPPED)
        case 2:
            session.skip_calls()


@command("choose NUMBER", "Send one of the numbered choices")
async def choose(context: Context, number: str) -> None:
    if not (choice := context.view.choices.get(number)):
        raise InputError(f"There is no choice {number}.")
    context.tabs.around.focus_home()
    context.session.choose(choice)
    await _ask_about_waiting_calls(context)


@command("retry", "Send a failed or stopped turn again")
async def retry(context: Context, _: str) -> None:
    context.session.retry()
    context.view.transcript.action_latest()


@command("answer", "Send the answers in the Tools pane", needs="client_tools")
async def answer(context: Context, _: str) -> None:
    if context.session.tools.pending:
        several = len(context.session.tools.unanswered) > 1  # the next one will need the keys
        (await context.view.show_pane("tools", focus=several)).send_answers()


def _declared(context: Context, _: str) -> list[str]:
    agent = context.view.shown.described(context.session.agent.description or AgentDescription())
    return [f"{variable.name}=" for variable in agent.variables]


@command(
    "var NAME=VALUE", "Set a variable with the next message", "structured_inputs", options=_declared
)
async def set_variable(context: Context, assignment: str) -> None:
    context.session.stage(SetVariables(variables([assignment])))


@command("event NAME", "Send an event", needs="structured_inputs")
async def send_event(context: Context, name: str) -> None:
    await send(context, Trigger(name))


@command("dtmf DIGITS", "Press telephone keys", needs="structured_inputs")
async def dial(context: Context, digits: str) -> None:
    if digits.upper().strip("0123456789*#ABCD"):
        raise InputError("A keypad has only 0 to 9, *, # and A to D.")
    await send(context, Dtmf(digits.upper()))


@command(
    "image PATH", "Attach a picture to the next message", needs="structured_inputs", options=paths
)
@command("file PATH", "Attach a file to the next message", needs="structured_inputs", options=paths)
async def attach(context: Context, name: str) -> None:
    item = await asyncio.to_thread(lambda: attachment(user_path(name)))
    context.session.stage(item)
    show_toast(context.app, f"{item.name} goes with your next message.")


@command("clear", "Drop queued messages, attachments and unsent variables")
async def clear(context: Context, _: str) -> None:
    context.session.clear_outbox()


@command("editor", "Write the message in $EDITOR")
async def editor(context: Context, _: str) -> None:
    prompt = context.prompt
    if (text := edit(context.app, prompt.text, ".md")) is not None:
        prompt.replace_text(text.rstrip("\n"))


@command("next", "Put the next prepared line in the prompt")
async def next_line(context: Context, _: str) -> None:
    lines, prompt = context.session.profile.lines, context.prompt
    if not lines:
        raise CallboardError("There are no prepared lines. Set `lines` in the profile, or --lines.")
    if prompt.text.strip() and prompt.text not in lines:
        raise CallboardError("Send or clear what is in the prompt first.")
    if (
        context.view.lines_used < len(lines) and not prompt.text.strip()
    ):  # clear the prompt to skip one
        prompt.replace_text(lines[context.view.lines_used])
        context.view.lines_used += 1
        context.tabs.around.focus_home()
        context.tabs.around.redraw_bars()
