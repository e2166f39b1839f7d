"""`callboard doctor`: says what is wrong and how to mend it."""

import asyncio
import os
import re
import shutil
import sys
import textwrap
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

import click

from models.errors import CallboardError, InputError
from tui.cli.common.options import complete_target, open_workspace, service_options
from tui.render.lines import clean

if TYPE_CHECKING:
    from tui.cli.doctor.findings import Finding
    from tui.core.agents import Agent
    from tui.core.workspace import Workspace

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}
_STATE_WIDTH, _AREA_WIDTH = 9, 13
_MARGIN = " " * (_STATE_WIDTH + _AREA_WIDTH)
_COMMAND = re.compile(r": (gcloud|export|callboard) ")


@click.command()
@click.argument("target", required=False, shell_complete=complete_target)
@click.option("--send", metavar="TEXT", help="Also send the agent this message.")
@service_options
def doctor(target: str | None, send: str | None) -> None:
    """Say what is wrong, and how to mend it.

    Checks the config, store, certificates, proxy, credentials, network, access, sound and
    terminal, for TARGET or the default profile. The agent is sent no message without --send.
    """
    from tui.cli.doctor.findings import Finding

    try:
        workspace = open_workspace()
        name = target or workspace.config.default
        agent = workspace.find_agent(name) if name else None
        if agent:
            workspace.fresh_start(agent)
    except InputError as error:
        _show(Finding("config", "problem", str(error)))
        raise InputError from error
    if send and not agent:
        raise click.UsageError("--send needs a TARGET.")
    if not asyncio.run(_report(_findings(workspace, agent, send))):
        raise CallboardError


async def _findings(
    workspace: "Workspace", agent: "Agent | None", message: str | None
) -> "AsyncIterator[Finding]":
    from tui.cli.doctor import findings

    for finding in findings.check_config(workspace):
        yield finding
    yield findings.check_store(workspace)
    if agent:
        async for finding in findings.check_agent(workspace, agent):
            yield finding
        if message:
            yield await findings.check_turn(workspace, agent, message)
    else:
        for finding in findings.check_route():
            yield finding
        yield await findings.check_default_credentials()
        text = "No agent was named. To check the network and access, run: callboard doctor TARGET"
        yield findings.Finding("access", "note", text)
    sound, calls = workspace.config.sound, bool(agent and agent.profile.voice)
    for finding in await asyncio.gather(
        findings.check_sound("speaker", sound.output_device, calls),
        findings.check_sound("microphone", sound.input_device, calls),
    ):
        yield finding
    yield findings.check_terminal()


async def _report(findings: "AsyncIterator[Finding]") -> bool:
    """Print the findings, and return whether none is a problem."""
    no_problem = True
    async for finding in findings:
        _show(finding)
        no_problem &= finding.state != "problem"
    return no_problem


def _show(finding: "Finding") -> None:
    state = finding.state.ljust(_STATE_WIDTH)
    if not os.environ.get("NO_COLOR"):
        state = click.style(state, _COLOURS[finding.state])
    lines = (piece for line in clean(finding.text).split("\n") for piece in _wrapped(line))
    click.echo(f"{state}{finding.area.ljust(_AREA_WIDTH)}" + f"\n{_MARGIN}".join(lines))


def _wrapped(line: str) -> list[str]:
    """Wrap a line to the terminal, unless it holds a command that may be copied."""
    if not sys.stdout.isatty() or _COMMAND.search(line):
        return [line]
    width = max(shutil.get_terminal_size().columns - len(_MARGIN), 30)
    return textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
