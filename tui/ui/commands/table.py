"""The table of commands, which the prompt, the palette, the keys and the help all read."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeAlias

from models.capabilities import Capabilities
from tui.ui.commands.context import Context

Action: TypeAlias = Callable[[Context, str], Awaitable[None]]
Options: TypeAlias = Callable[[Context, str], list[str]]


class Command(NamedTuple):
    name: str
    argument: str  # in brackets if it is optional
    help: str
    run: Action
    needs: str  # the name of a capability without which it is not offered
    options: Options | None  # completes the argument

    @property
    def needs_argument(self) -> bool:
        return self.argument[:1] not in ("", "[")


COMMANDS: dict[str, Command] = {}


def command(
    usage: str, help: str, needs: str = "", options: Options | None = None
) -> Callable[[Action], Action]:
    """Return a decorator that adds its function to the table."""

    def register(run: Action) -> Action:
        name, _, argument = usage.partition(" ")
        COMMANDS[name] = Command(name, argument, help, run, needs, options)
        return run

    return register


def listed(capabilities: Capabilities) -> list[Command]:
    """Return the commands that a service with these capabilities can carry out."""
    commands = (COMMANDS[name] for name in sorted(COMMANDS))
    return [one for one in commands if not one.needs or getattr(capabilities, one.needs)]
