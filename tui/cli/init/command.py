"""`callboard init`: finds an agent and writes a profile for it."""

import asyncio
import re
import sys
from collections.abc import Collection
from itertools import count
from typing import TYPE_CHECKING
from urllib.parse import unquote

import click
from msgspec import convert

from models.errors import CallboardError, Failure, InputError, ServiceError
from models.targets import RESOURCE_NAME, Target, parse_target
from tui.cli.common.logs import log_to_stderr
from tui.cli.common.options import config_options, current_flags
from tui.config import Config, Profile, default_config_path, load_config
from tui.core.agents import DEMO_TARGETS
from tui.files import user_path
from tui.render.lines import clean, one_line

if TYPE_CHECKING:
    from tui.services.listing import ListedAgent

LONGEST_PASTE = 1 << 20
_NO_NAME = (
    "That holds no agent's name. Expected projects/P/locations/L/ and then apps/A or "
    "dataAgents/A, or else bq:PROJECT.DATASET.TABLE."
)


@click.command()
@click.argument("text", required=False)
@click.option("--name", metavar="NAME", help="The profile's name.")
@click.option("--default", "make_default", is_flag=True, help="Make it the default profile.")
@click.option("--force", is_flag=True, help="Change the profile of that name, if there is one.")
@click.option("--list", "only_list", is_flag=True, help="Print the agents, and write nothing.")
@click.option("--project", metavar="ID", help="The project to look in, or to run queries in.")
@click.option("--location", metavar="ID", help="One location, in place of the usual ones.")
@click.option("--credentials", metavar="adc|gcloud|FILE", help="How to sign in.")
@click.option("--quota-project", metavar="ID", help="The project charged for quota.")
@click.option("--endpoint", metavar="URL", help="Replace the service's address.")
@config_options
def init(
    text: str | None,
    name: str | None,
    make_default: bool,
    force: bool,
    only_list: bool,
    **settings: str | None,
) -> None:
    """Make a profile for your own agent.

    TEXT is a target, or any text that holds a resource name; - reads standard input.
    With no TEXT, choose from the project's agents.
    """
    from tui.cli.init.profile_writer import write_profile
    from tui.services.connect import new_start

    flags = current_flags()
    if flags.verbose:
        log_to_stderr()
    keys = _given_keys(settings)
    if only_list:
        return _print_agents(keys)
    path = flags.config or default_config_path()
    config = load_config(path) if path.exists() else Config()
    if name:
        _check_name(name, () if force else config.profiles)
    if text == "-":
        text = sys.stdin.buffer.read(LONGEST_PASTE).decode("utf-8-sig", "replace")
    written, title = _choose(keys) if text is None else (text, "")
    written, target = _target_in(written)
    if target.name:  # a resource name holds its own project and location
        keys = {key: value for key, value in keys.items() if key not in ("project", "location")}
    keys = {"target": written} | ({"title": title} if title else {}) | keys
    new_start(target, _profile(keys))
    label = written if written in DEMO_TARGETS else target.label
    name = name or _free_name(title or label, written, config)
    make_default = make_default or config.default == name or not config.profiles
    write_profile(path, name, keys, make_default)
    click.echo(f"Wrote the profile {name} to {path}.")
    elsewhere = f' --config "{path}"' if flags.config else ""
    click.echo(f"Open it:   callboard{'' if make_default else f' chat {name}'}{elsewhere}")
    return click.echo(f"Check it:  callboard doctor {name}{elsewhere}")


def _given_keys(settings: dict[str, str | None]) -> dict[str, str]:
    flags = current_flags()  # some may stand before the command's name
    given = {key: value or getattr(flags, key, "") for key, value in settings.items()}
    if given["credentials"] not in ("", "adc", "gcloud"):
        key_file = user_path(given["credentials"]).absolute()
        if not key_file.is_file():
            raise InputError(f"--credentials takes adc, gcloud or a file. There is no {key_file}.")
        given["credentials"] = str(key_file)
    return {key: value for key, value in given.items() if value}


def _profile(keys: dict[str, str]) -> Profile:
    return convert({"target": ""} | keys, Profile)


def _target_in(text: str) -> tuple[str, Target]:
    """Find the target in some text. A pasted request names an app too, so a deployment wins."""
    names = [match[0] for match in RESOURCE_NAME.finditer(unquote(text))]
    written = max(names, key=lambda name: "/deployments/" in name, default=text.strip())
    demo = DEMO_TARGETS.get(written)
    if not (target := parse_target(demo.target if demo else written)):
        raise InputError(_NO_NAME)
    return written, target


def _check_name(name: str, taken: Collection[str]) -> None:
    if not re.fullmatch(r"\w[\w-]*", name):
        raise InputError("A profile's name can hold letters, digits, - and _.")
    if name in taken:
        raise InputError(f"The profile {name} exists. Choose another --name, or pass --force.")


def _free_name(label: str, target: str, config: Config) -> str:
    """Return a name for the profile that is unused, or that already has this target."""
    stem = re.sub(r"\W+", "-", label.lower())[:30].strip("-")
    if not stem or re.match(r"[0-9a-f]{8}-[0-9a-f]{4}-", stem):
        stem = "agent"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    profiles = config.profiles
    return next(name for name in names if name not in profiles or profiles[name].target == target)


def _print_agents(keys: dict[str, str]) -> None:
    from tui.conversation.outcome import EXIT_CODES

    if not (project := _project(keys)):
        raise InputError("Which project? Pass --project.")
    agents, failures = _find_agents(project, keys)
    if not agents:
        raise CallboardError
    for agent in agents:
        click.echo(f"{agent.name}\t{agent.kind}\t{one_line(agent.title)}")
    # A denial is routine, since few projects use both services in every location.
    if any(failure.status not in (400, 403, 404) for failure in failures):
        raise click.exceptions.Exit(EXIT_CODES["partial"])


def _choose(keys: dict[str, str]) -> tuple[str, str]:
    """Let the user choose an agent, and return its target and title."""
    try:
        project = _project(keys)
    except ServiceError as error:
        _print_note(f"{error}\n")
        project = ""
    else:
        project = project or _ask("The project's id, or an agent's resource name")
    if RESOURCE_NAME.search(unquote(project)):
        return project, ""
    if project:
        keys["project"] = project
    agents = _find_agents(project, keys)[0] if project else []
    for number, agent in enumerate(agents, 1):
        _print_note(f"{number:>3}  {one_line(agent.title)}  ({agent.kind})\n     {agent.name}")
    numbered = {str(number): agent for number, agent in enumerate(agents, 1)}
    question = "a resource name, or any line that holds one"
    while True:
        reply = _ask(f"\nA number, {question}" if agents else f"Paste {question}")
        if chosen := numbered.get(reply):
            return chosen.name, one_line(chosen.title)
        try:
            return _target_in(reply)[0], ""
        except InputError as error:
            _print_note(str(error))


def _project(keys: dict[str, str]) -> str:
    from tui.services.transport.client import sign_in_client

    client = sign_in_client(_profile(keys))
    if "project" not in keys:
        _print_note("Looking for your credentials and project...")
    return asyncio.run(client.credentials.find_project())


def _find_agents(project: str, keys: dict[str, str]) -> "tuple[list[ListedAgent], list[Failure]]":
    from tui.services.listing import list_agents

    _print_note(f"Looking for agents in {project}...")
    locations = [keys["location"].lower()] if "location" in keys else []
    agents, failures = asyncio.run(list_agents(project, _profile(keys), locations, _print_wait))
    for failure in failures:
        _print_note(f"Not all could be listed. {failure.cause}" if agents else f"\n{failure}")
    if agents:
        _print_note("")
    elif failures:
        _print_note("\nThe list is not complete, so there may be agents that you can chat with.")
    else:
        _print_note("\nNo agent was found. To look in another location, pass --location.")
    return agents, failures


def _print_wait(seconds: float) -> None:
    _print_note(f"The service is busy. Waiting {seconds:.0f} s, as it asks...")


def _ask(question: str) -> str:
    try:
        return str(click.prompt(question, err=True)).strip()
    except click.Abort:
        raise InputError("\nNothing was written. With no prompts: callboard init TARGET") from None


def _print_note(text: str) -> None:
    click.echo(clean(text), err=True)
