"""The flags that several commands share. Each may stand before or after the command's name."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from models.errors import CallboardError
from models.targets import CONTEXTS
from tui.core.flags import Flags

if TYPE_CHECKING:
    from tui.core.workspace import Workspace

_COMPLETION_SECONDS = 3
_Command = TypeVar("_Command", bound=Callable[..., Any])


def _flags_of(context: click.Context) -> Flags:
    return context.find_root().ensure_object(Flags)


def _keep(context: click.Context, option: click.Parameter, value: object) -> None:
    if value:
        setattr(_flags_of(context), option.name or "", value)


def _flag(name: str, help: str, **settings: Any) -> Callable[[_Command], _Command]:
    return click.option(name, help=help, callback=_keep, expose_value=False, **settings)


def config_options(command: _Command) -> _Command:
    command = _flag("--verbose", "Log requests, without secrets.", is_flag=True)(command)
    path = click.Path(dir_okay=False, path_type=Path)
    return _flag("--config", "Use this config file.", type=path, metavar="FILE")(command)


def source_options(command: _Command) -> _Command:
    """Add the flags for reading a SOURCE, which may be a conversation on a server."""
    endpoint = _flag("--endpoint", "Replace the service's address.", metavar="URL")
    return endpoint(config_options(command))


def service_options(command: _Command) -> _Command:
    command = source_options(command)
    command = _flag("--no-save", "Keep the session off the disk.", is_flag=True)(command)
    command = _flag("--location", "The location in which an inline target runs.", metavar="ID")(
        command
    )
    command = _flag("--project", "The project in which an inline target runs.", metavar="ID")(
        command
    )
    contexts = click.Choice(CONTEXTS, case_sensitive=False)
    return _flag("--context", "Use this context of a data agent.", type=contexts)(command)


def present_option(command: _Command) -> _Command:
    return _flag("--present", "Show the audience view, for a projector.", is_flag=True)(command)


def variable_option(command: _Command) -> _Command:
    return click.option(
        "--var",
        "assignments",
        metavar="NAME=VALUE",
        multiple=True,
        help="Set a session variable.",
        shell_complete=_complete_variable,
    )(command)


def input_options(command: _Command) -> _Command:
    event = click.option("--event", metavar="NAME", help="Send this event first.")
    return variable_option(event(command))


def current_flags() -> Flags:
    return _flags_of(click.get_current_context())


def open_workspace(on_screen: bool = False) -> "Workspace":
    """Return a workspace that closes with the command."""
    from tui.core.workspace import Workspace

    workspace = Workspace(current_flags(), attended=on_screen)
    if workspace.flags.verbose and not on_screen:
        from tui.cli.common.logs import log_to_stderr

        log_to_stderr()
    click.get_current_context().call_on_close(workspace.close)
    return workspace


def complete_target(context: click.Context, _: click.Parameter, begun: str) -> list[str]:
    from tui.core.workspace import Workspace

    try:
        targets = Workspace(_flags_of(context)).targets()
    except CallboardError:
        return []
    return [target for target in targets if target.startswith(begun)]


def _complete_variable(context: click.Context, _: click.Parameter, begun: str) -> list[str]:
    """Return the names that the TARGET declares, or none if they do not come at once."""
    import asyncio

    from tui.core.workspace import Workspace

    async def declared(workspace: Workspace, target: str) -> list[str]:
        agent = workspace.find_agent(target)
        async with asyncio.timeout(_COMPLETION_SECONDS), workspace.catalogue(agent) as catalogue:
            return [variable.name for variable in (await catalogue.identify()).variables]

    # Until an option has its value, click leaves the arguments before it unparsed.
    target = context.params.get("target") or next(iter(context.args), "")
    try:
        with closing(Workspace(_flags_of(context))) as workspace:
            names = asyncio.run(declared(workspace, target))
    except (CallboardError, TimeoutError):
        return []
    return [f"{name}=" for name in names if name.isidentifier() and name.startswith(begun)]


def body_options(command: _Command) -> _Command:
    """Add the flags that say how to read a saved response body."""
    command = click.option(
        "--deltas/--no-deltas",
        default=None,
        help="Whether a saved body's texts are pieces of one reply.",
    )(command)
    command = click.option(
        "--audio-rate",
        type=click.IntRange(8000, 96_000),
        help="The sample rate of a saved body's audio, in Hz.  [default: 24000]",
    )(command)
    encodings = click.Choice(["LINEAR16", "MULAW", "ALAW"], case_sensitive=False)
    return click.option(
        "--audio-encoding",
        type=encodings,
        help="The encoding of a saved body's audio.  [default: linear16]",
    )(command)


rehearsal_option = click.option(
    "--rehearsal", metavar="SOURCE", help="The session that ctrl+t falls back on."
)
