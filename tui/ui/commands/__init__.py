"""Slash commands, and what happens to a line that the user submits."""

from models.errors import CallboardError, InputError
from models.inputs import Say
from tui.typed_toml import nearest
from tui.ui.commands import display, sending, sessions, sound  # noqa: F401  (they fill the table)
from tui.ui.commands.table import COMMANDS, Command, listed
from tui.ui.main.drafts import is_command
from tui.ui.session.view import SessionView

__all__ = ["COMMANDS", "Command", "listed", "submit"]


async def submit(view: SessionView, text: str) -> None:
    """Whatever does not go through returns to the prompt."""
    try:
        if is_command(text):
            await _run(view, text[1:])
        elif not await sending.send(view, Say(text.removeprefix("/"))):
            view.main.prompt.restore(text)
    except CallboardError:
        view.main.prompt.restore(text)
        raise


async def _run(view: SessionView, line: str) -> None:
    name, argument = [*line.split(maxsplit=1), "", ""][:2]
    known = {command.name: command for command in listed(view)}
    begun = [command for command in known.values() if command.name.startswith(name.lower())]
    command = known.get(name.lower()) or (begun[0] if len(begun) == 1 else None)
    if not command:
        hint = nearest(name, list(known))
        raise InputError(f"There is no /{name}. {hint} Begin with // to send a slash.")
    if command.needs_argument and not argument:
        raise InputError(f"Usage: /{command.name} {command.argument}")
    await command.run(view, argument.strip())
