"""The commands that open the screen."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from models.errors import CallboardError, InputError
from tui.cli.common.endings import crash_report, prepare_for_a_closed_terminal
from tui.cli.common.logs import log_to_file
from tui.cli.common.options import (
    body_options,
    complete_target,
    input_options,
    open_workspace,
    present_option,
    rehearsal_option,
    service_options,
    source_options,
)
from tui.core.workspace import Workspace
from tui.demo.agents import AGENTS

if TYPE_CHECKING:
    from tui.core.opening import Open
    from tui.ui.app import Callboard
    from tui.ui.base_app import BaseApp

_VOICE = click.option("--voice", is_flag=True, help="Open with a voice call.")


@click.command()
@click.argument("name", type=click.Choice(list(AGENTS), case_sensitive=False), default="support")
@_VOICE
@present_option
@service_options
def demo(name: str, voice: bool) -> None:
    """Open a scripted agent that needs no account or network."""
    _open(f"demo:{name}", voice=voice)


@click.command()
@click.argument("target", shell_complete=complete_target)
@_VOICE
@input_options
@present_option
@click.option("--lines", type=Path, metavar="SCENARIO", help="Take prepared lines from this file.")
@rehearsal_option
@service_options
def chat(
    target: str, assignments: tuple[str, ...], event: str, lines: Path | None, **settings: Any
) -> None:
    """Open an agent on the screen.

    TARGET is a profile, demo:support, demo:analytics, a resource name or
    bq:PROJECT.DATASET[.TABLE]. Add @staging for a data agent's staging context.
    """
    if assignments:
        from tui.core.typed_inputs import variables

        settings["variables"] = variables(assignments)
    if lines:
        from tui.checks.scenario import prepared_lines

        settings["lines"] = prepared_lines(lines)
    _open(target, greeting=event, **settings)


@click.command()
@click.argument("session", default="last")
@present_option
@service_options
def resume(session: str) -> None:
    """Continue a stored session, by default the last."""
    workspace = open_workspace(on_screen=True)
    id = workspace.store.find(session).id
    _show(workspace, lambda opener: opener.resume(id))


@click.command()
@click.argument("source")
@click.option(
    "--speed", type=click.FloatRange(0.05, 1000), metavar="N", help="Play N times as fast."
)
@click.option("--step", is_flag=True, help="Wait for a key before each input.")
@click.option("--instant", is_flag=True, help="Show it all at once.")
@present_option
@body_options
@source_options
def replay(source: str, speed: float | None, step: bool, instant: bool, **body: Any) -> None:
    """Play a session back, without talking to its agent.

    SOURCE is a session's id, `last`, a recording, a saved response body, or the resource name of a
    conversation on the server.
    """
    from tui.core.sources import BodySettings, read_source

    if sum((speed is not None, step, instant)) > 1:
        raise InputError("Give only one of --speed, --step and --instant.")
    workspace = open_workspace(on_screen=True)
    found = read_source(source, workspace, BodySettings(**body))
    _show(workspace, lambda opener: opener.play(found, speed or 1, step, instant))


def open_default() -> None:
    _open(None)


def _open(target: str | None, **settings: Any) -> None:
    workspace = open_workspace(on_screen=True)
    _show(workspace, session_with(workspace, target, **settings))


def session_with(workspace: Workspace, target: str | None, **settings: Any) -> "Open":
    agent = workspace.find_agent(target or workspace.config.default_target).adjusted(**settings)
    if agent.profile.rehearsal and (workspace.flags.present or settings.get("rehearsal")):
        from tui.core.sources import read_source

        read_source(agent.profile.rehearsal, workspace)  # fail now, not on stage
    return lambda opener: opener.open_agent(agent)


def _show(workspace: Workspace, first: "Open") -> None:
    from tui.ui.app import Callboard

    run_main_screen(Callboard(workspace, first), instead="use `callboard ask`")


def run_main_screen(app: "Callboard", instead: str) -> None:
    code = run_on_terminal(app.main.workspace, app, instead)
    if app.main.error:
        raise app.main.error
    click.get_current_context().exit(code)


def run_on_terminal(workspace: Workspace, app: "BaseApp", instead: str) -> int:
    """Run an application, and return its exit code. `instead` is the advice for a script."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise InputError(f"The screen needs a terminal. In a script, {instead}.")
    from tui.ui.terminal import alt_keys

    debug_log = log_to_file() if workspace.flags.verbose else None
    prepare_for_a_closed_terminal()
    with alt_keys():
        app.run()
    if debug_log:
        click.echo(f"Requests were logged in {debug_log}", err=True)
    if app.crash:
        raise CallboardError(crash_report(app.crash))
    return app.return_code or 0
