"""The `callboard` command."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from models.errors import CallboardError
from tui.cli.common.endings import Signals, keep_values_out_of_crashes
from tui.cli.common.options import present_option, service_options

# A command's module is imported only when it runs.
_MODULES = {
    "demo": "screen",
    "chat": "screen",
    "ask": "ask.command",
    "agent": "agent",
    "tool": "agent",
    "sessions": "sessions",
    "resume": "screen",
    "replay": "screen",
    "export": "export",
    "check": "check.command",
    "compare": "compare",
    "share": "share",
    "feedback": "share",
    "init": "init.command",
    "doctor": "doctor.command",
}
_SIGNALS = Signals()


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, context: click.Context, name: str) -> Any:
        if name not in _MODULES:
            return None
        return getattr(import_module(f"tui.cli.{_MODULES[name]}"), name)

    def invoke(self, context: click.Context) -> None:
        try:
            super().invoke(context)
        except CallboardError as error:
            from tui.render.lines import clean

            if str(error):
                click.echo(clean(str(error)), err=True)
            context.exit(error.exit_code)
        except KeyboardInterrupt:
            context.exit(_SIGNALS.exit_code)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="callboard")
@present_option
@service_options
@click.pass_context
def callboard(context: click.Context) -> None:
    """Talk to Google's CES and Conversational Analytics agents.

    With no command, open the default profile, or else the demo.
    """
    if not context.invoked_subcommand:
        from tui.cli.screen import open_default

        open_default()


def main() -> None:
    keep_values_out_of_crashes()
    _SIGNALS.listen()
    for name in ("stdin", "stdout", "stderr"):
        if not getattr(sys, name):  # closed by whoever started Callboard
            setattr(sys, name, Path(os.devnull).open("r+", encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    callboard(prog_name="callboard")
