"""Sends a line that the user submitted, or runs it as a command. Importing it fills the table."""

from models.errors import CallboardError, InputError
from models.inputs import Say
from tui.typed_toml import nearest
from tui.ui.commands import (  # noqa: F401
    comparing,
    conversations,
    display,
    results,
    sending,
    sessions,
    sharing,
    sound,
    tabs,
)
from tui.ui.commands.context import Context
from tui.ui.commands.table import listed
from tui.ui.widgets.prompt import is_command, message_in


async def submit(context: Context, text: str) -> None:
    """Act on a line. One that is refused returns to the prompt."""
    context.prompt.submitted.remove(text)
    context.tabs.keep_draft()  # with no await before the send, so that both share one commit
    try:
        if is_command(text):
            await _run(context, text[1:])
        else:
            await sending.send(context, Say(message_in(text)))
    except CallboardError:
        context.prompt.restore(text)
        raise


async def _run(context: Context, line: str) -> None:
    name, argument = [*line.split(maxsplit=1), "", ""][:2]
    known = {command.name: command for command in listed(context.session.capabilities)}
    begun = [command for command in known.values() if command.name.startswith(name.lower())]
    command = known.get(name.lower()) or (begun[0] if len(begun) == 1 else None)
    if not command:
        hint = nearest(name, list(known))
        raise InputError(f"There is no /{name}. {hint} Begin with // to send a slash.")
    if command.needs_argument and not argument:
        raise InputError(f"Usage: /{command.name} {command.argument}")
    await command.run(context, argument.strip())
