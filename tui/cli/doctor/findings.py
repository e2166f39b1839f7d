"""What `doctor` looks at."""

import asyncio
import locale
import os
import shutil
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from typing import Literal, TypeAlias

from models.errors import Failure, InputError, ServiceError
from models.inputs import Say
from models.values import Value
from tui.config import Profile, default_config_path
from tui.core.agents import Agent
from tui.core.workspace import Workspace
from tui.services import roles
from tui.services.client import Client, Request
from tui.services.connect import connect
from tui.services.credentials import SignIn
from tui.services.endpoints import TOKEN_VARIABLE
from tui.services.failures import NO_PERMISSION
from tui.storage.database import StoreError
from tui.voice.devices.messages import Found
from tui.voice.devices.probing import probe
from tui.voice.devices.process import Device

SOUND_SECONDS = 10

State: TypeAlias = Literal["ok", "note", "problem"]

_SOURCES: dict[SignIn, str] = {
    "none": "None are sent, because the endpoint is not trusted.",
    "token": f"The token in {TOKEN_VARIABLE}.",
    "adc": "Application default credentials.",
    "gcloud": "gcloud's account.",
    "file": "A service account's key.",
}


class Finding(Value, frozen=True):
    area: str
    state: State
    text: str


def check_config(workspace: Workspace) -> Iterator[Finding]:
    path, profiles = workspace.flags.config or default_config_path(), workspace.config.profiles
    if keymap := workspace.config.keys:
        from tui.ui.help.key_list import keymap_problems

        yield from (Finding("config", "problem", problem) for problem in keymap_problems(keymap))
    if not profiles:
        yield Finding("config", "note", f"{path} has no profile.\nRun: callboard init")
        return
    yield Finding("config", "ok", f"{path}: {', '.join(profiles)}")
    for name in profiles:
        try:
            workspace.fresh_start(workspace.find_agent(name))
        except InputError as error:
            yield Finding("config", "problem", f"Profile {name}: {error}")


def check_store(workspace: Workspace) -> Finding:
    database = workspace.store.database
    try:
        database.check()
    except StoreError as error:
        return Finding("store", "problem", f"{error}\nSessions are not being saved.")
    return Finding("store", "ok", str(database.path))


async def check_default_credentials() -> Finding:
    """With no agent to use them on, their absence is no fault."""
    return await _check_credentials(Client("ces", "us", Profile(target="")), "note")


async def check_agent(workspace: Workspace, agent: Agent) -> AsyncIterator[Finding]:
    """Reads what it can about the agent, which costs nothing and starts no turn."""
    if agent.demo and not agent.profile.endpoint:
        yield Finding("access", "ok", "The demo needs no account and no network.")
        return
    start = workspace.fresh_start(agent)
    async with aclosing(connect(agent.target, agent.profile, start)) as service:
        client = service.http
        yield (signed_in := await _check_credentials(client, "problem"))
        if signed_in.state != "ok":
            return
        failure = await _failure_of_reading(client, agent, start.location)
    if failure and failure.kind in ("network", "cut"):
        yield Finding("network", "problem", str(failure))
        return
    if not failure or failure.kind != "credentials":
        yield Finding("network", "ok", client.base_url)
    if not failure:
        yield Finding("access", "ok", "The API answers. Only --send shows that you may chat.")
    elif failure.cause == NO_PERMISSION:
        text = "You may not read the agent, which chatting does not need. Try it: --send Hello"
        yield Finding("access", "note", f"{text}\n{failure.server_words}\n{failure.advice}")
    else:
        yield Finding("access", "problem", str(failure))


async def check_turn(workspace: Workspace, agent: Agent, message: str) -> Finding:
    from models.events import Failed

    workspace.flags.no_save = True
    async with aclosing(workspace.new_session(agent)) as session:
        session.send(Say(message))
        await session.idle()
    if failed := session.conversation.latest(Failed):
        return Finding("turn", "problem", str(failed.failure))
    return Finding("turn", "ok", f"Answered in {session.conversation.turn.seconds:.1f} s.")


async def check_sound(device: Device, name: str, needed: bool) -> Finding:
    state: State = "problem" if needed else "note"
    try:
        async with asyncio.timeout(SOUND_SECONDS):
            report = await probe(device, name)
    except TimeoutError:
        return Finding(device, state, "It does not answer. Restart the sound server.")
    if isinstance(report, Found):
        return Finding(device, "ok", report.device)
    return Finding(device, state, report.text)


def check_terminal() -> Finding:
    if not sys.stdout.isatty():
        return Finding("terminal", "note", "Output is not a terminal, so it was not checked.")
    columns, rows = shutil.get_terminal_size()
    posix, environment = os.name == "posix", os.environ
    remarks = {
        "It cannot move the cursor. Run: export TERM=xterm-256color": posix
        and environment.get("TERM", "dumb") == "dumb",
        f"It is {columns}x{rows}. Enlarge it to 80x24 or more.": columns < 80 or rows < 24,
        "The locale is not UTF-8. Run: export LC_ALL=C.UTF-8": posix
        and locale.getencoding().upper() != "UTF-8",
        "Colours are approximate. If it has 24-bit colour, run: export COLORTERM=truecolor": posix
        and environment.get("COLORTERM") not in ("truecolor", "24bit")
        and not environment.get("NO_COLOR"),
    }
    if text := "\n".join(remark for remark, applies in remarks.items() if applies):
        return Finding("terminal", "note", text)
    return Finding("terminal", "ok", f"{columns}x{rows}")


async def _check_credentials(client: Client, if_missing: State) -> Finding:
    try:
        await client.headers()
    except ServiceError as error:
        return Finding("credentials", if_missing, str(error))
    quota_project = client.credentials.quota_project
    quota = f" Quota goes to {quota_project}." if quota_project else ""
    return Finding("credentials", "ok", _SOURCES[client.credentials.source] + quota)


async def _failure_of_reading(client: Client, agent: Agent, location: str) -> Failure | None:
    target = agent.target
    role = roles.CES_VIEWER if target.kind == "app" else roles.DATA_AGENT_VIEWER
    try:
        if target.deployment:
            request = Request(f"{target.name}/deployments/{target.deployment}", role)
        elif target.name:
            request = Request(target.name, role)
        else:
            parent = f"projects/{await client.credentials.project()}/locations/{location}"
            request = Request(f"{parent}/dataAgents", role, query={"pageSize": "1"})
        await client.fetch(request)
    except ServiceError as error:
        return error.failure
    return None
