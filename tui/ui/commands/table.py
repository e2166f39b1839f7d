"""The table of commands, which the prompt, the palette, the keys and the help all read."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeAlias

from tui.ui.session.view import SessionView

Run: TypeAlias = Callable[[SessionView, str], Awaitable[None]]


class Command(NamedTuple):
    name: str
    argument: str  # in brackets if it is optional
    help: str
    run: Run
    ces_only: bool
    options: Callable[[SessionView, str], list[str]] | None  # completes the argument

    @property
    def needs_argument(self) -> bool:
        return self.argument[:1] not in ("", "[")


COMMANDS: dict[str, Command] = {}


def command(
    usage: str,
    help: str,
    ces_only: bool = False,
    options: Callable[[SessionView, str], list[str]] | None = None,
) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        name, _, argument = usage.partition(" ")
        COMMANDS[name] = Command(name, argument, help, run, ces_only, options)
        return run

    return register


def listed(view: SessionView) -> list[Command]:
    ces = view.session.conversation.start.service == "ces"
    return [COMMANDS[name] for name in sorted(COMMANDS) if ces or not COMMANDS[name].ces_only]
