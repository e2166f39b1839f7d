"""`callboard agent` and `callboard tool`: what an agent is made of, and one of its tools."""

import asyncio
import shutil
import sys
from typing import TYPE_CHECKING

import click

from models.errors import CallboardError, InputError
from models.values import Json, to_json
from tui.cli.common.options import complete_target, open_workspace, service_options, variable_option
from tui.cli.common.output import write_out

if TYPE_CHECKING:
    from models.description import AgentDescription, ToolResult

NOT_WHOLE = 4


@click.command()
@click.argument("target", shell_complete=complete_target)
@click.option("--format", type=click.Choice(["text", "json"], case_sensitive=False), default="text")
@service_options
def agent(target: str, format: str) -> None:
    """Print what an agent is made of.

    It exits with 4 if a part could not be read.
    """
    from msgspec.structs import replace

    from tui.core.agent_parts import whole_description
    from tui.render.description import description_json, description_lines
    from tui.render.lines import UNBOUNDED, clean, plain

    workspace = open_workspace()
    found = workspace.find_agent(target)

    async def read() -> "AgentDescription":
        async with workspace.catalogue(found) as catalogue:
            return await whole_description(catalogue)

    described = asyncio.run(read())
    described = replace(described, name=described.name or workspace.fresh_start(found).label)
    if format == "json":
        _print_json(description_json(described))
    else:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else UNBOUNDED
        lines = description_lines(replace(described, unread=()), width)
        click.echo("\n".join(plain(line).rstrip() for line in lines))
    if described.unread:
        click.echo(clean("\n".join(described.unread)), err=True)
        click.get_current_context().exit(NOT_WHOLE)


@click.command()
@click.argument("target", shell_complete=complete_target)
@click.argument("name")
@click.option("--args", default="{}", metavar="JSON", help="The arguments, as an object.")
@variable_option
@service_options
def tool(target: str, name: str, args: str, assignments: tuple[str, ...]) -> None:
    """Run one server-side tool, and print its response as JSON.

    NAME is the tool's name, its id or TOOLSET/ID. The tool really runs, and is never tried again.
    The exit code is 1 if the response is an error.
    """
    from models.description import DRAFT_RUNS
    from tui.answer_json import parse_answer
    from tui.core.agent_parts import find_tool
    from tui.core.typed_inputs import variables

    if not isinstance(arguments := parse_answer(args), dict):
        raise InputError('--args must be a JSON object, such as {"order_id": "1042"}.')
    workspace = open_workspace()
    found = workspace.find_agent(target).adjusted(variables=variables(assignments))
    if not found.capabilities.server_tools:
        raise InputError("This agent has no tools to run.")

    async def run() -> "ToolResult":
        async with workspace.catalogue(found) as catalogue:
            chosen = await find_tool(catalogue, name)
            if found.target.deployment:
                click.echo(DRAFT_RUNS, err=True)
            return await catalogue.run_tool(chosen, arguments, found.profile.variables)

    result = asyncio.run(run())
    _print_json(result.response)
    if result.failed:
        raise CallboardError("The tool answered with an error.")


def _print_json(value: Json) -> None:
    write_out(f"{to_json(value, indent=2)}\n".encode("utf-8", "backslashreplace"))
