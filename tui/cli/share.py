"""`callboard share` serves the live page, and `callboard feedback` prints what visitors said."""

import asyncio
from typing import Any

import click

from tui.cli.common.logs import log_to_stderr
from tui.cli.common.options import (
    complete_target,
    config_options,
    open_workspace,
    present_option,
    rehearsal_option,
    service_options,
)
from tui.cli.common.output import write_out
from tui.render.lines import clean


@click.command()
@click.argument("target", shell_complete=complete_target)
@click.option("--host", metavar="ADDRESS", help="Listen on this address.  [default: 127.0.0.1]")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Listen on this port, and not on any free one.",
)
@click.option("--public-url", metavar="URL", help="The address of a proxy or tunnel in front.")
@click.option("--certificate", metavar="FILE", help="Serve HTTPS with this PEM certificate.")
@click.option(
    "--private-key", metavar="FILE", help="The certificate's key, if it has its own file."
)
@click.option("--plain-http", is_flag=True, default=None, help="Allow HTTP beyond this computer.")
@click.option(
    "--max-turns",
    type=click.IntRange(1),
    metavar="N",
    help="The most turns for the Try link.  [default: 200]",
)
@click.option("--no-screen", is_flag=True, help="Serve only the Try link, and print it.")
@present_option
@rehearsal_option
@service_options
def share(target: str, no_screen: bool, rehearsal: str | None, **options: Any) -> None:
    """Open an agent, with a link to watch it and a link to try it.

    Visitors act with your credentials, data access and quota. These flags outrank the table
    [share] in the config.
    """
    from tui.share.address import Address

    workspace = open_workspace(on_screen=True)  # a visitor is there, even with no screen
    given = {name: value for name, value in options.items() if value is not None}
    workspace.adjust_share(**given)
    address = Address(workspace.config.share)
    if not no_screen:
        from tui.cli.screen import run_main_screen, session_with
        from tui.ui.sharing_app import SharingCallboard

        address.listen().close()  # a busy port is reported here, and not in a toast
        app = SharingCallboard(workspace, session_with(workspace, target, rehearsal=rehearsal))
        run_main_screen(app, instead="add --no-screen")
        return

    from tui.share.headless import serve_try
    from tui.share.trying import WARNING

    agent = workspace.find_agent(target)
    workspace.fresh_start(agent)  # settings that cannot work are reported before any visitor comes
    if workspace.flags.verbose:
        log_to_stderr()

    def listening(url: str) -> None:
        click.echo(f"try {url}")
        _report(f"{WARNING} Ctrl+C ends the link.")

    asyncio.run(serve_try(workspace, agent, address, listening, _report))


def _report(text: str) -> None:
    click.echo(clean(text), err=True)


@click.command()
@click.argument("target", required=False, shell_complete=complete_target)
@click.option("--format", type=click.Choice(["csv", "json"], case_sensitive=False), default="csv")
@config_options
def feedback(target: str | None, format: str) -> None:
    """Print what visitors said of an agent's answers, or of every agent's."""
    from models.records import agent_key_of
    from tui.render.table_files import to_csv, to_json
    from tui.share.feedback import as_table, gather

    workspace = open_workspace()
    agent_key = agent_key_of(workspace.find_agent(target).profile.target) if target else None
    table = as_table(gather(workspace.store, agent_key))
    write_out((to_csv if format == "csv" else to_json)(table).encode(errors="replace"))
