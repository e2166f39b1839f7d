"""The checks that `doctor` makes."""

import asyncio
import locale
import os
import shutil
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, suppress
from typing import Literal, TypeAlias
from urllib.parse import urlsplit

from msgspec.structs import replace

from models.errors import InputError, ServiceError
from models.inputs import Say
from models.values import Value
from tui.config import Profile, default_config_path
from tui.core.agents import Agent
from tui.core.workspace import Workspace
from tui.services.connect import connect
from tui.services.listing import failure_of_reading
from tui.services.network.proxy import choose_proxy
from tui.services.network.trust import named_authorities, tls_context
from tui.services.transport.advice import DENIED, NO_PERMISSION, SignIn
from tui.services.transport.client import Client, sign_in_client
from tui.services.transport.endpoints import TOKEN_VARIABLE, USUAL_URL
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
    "file": "The file that `credentials` names.",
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
    """Check the default sign-in. With no agent to use it on, a failure is only a note."""
    return await _check_credentials(sign_in_client(Profile(target="")), "note")


def check_route(url: str = USUAL_URL) -> Iterator[Finding]:
    """Name the authorities and the proxy that connections to this address use."""
    try:
        tls_context()
        named = (f"{path} ({variable})" for path, variable in named_authorities().items())
        yield Finding("trust", "ok", "\nAlso ".join(["The system's trust store.", *named]))
    except ServiceError as error:
        yield Finding("trust", "problem", str(error))
    try:
        proxy = choose_proxy(url)
        yield Finding("proxy", "ok", str(proxy or f"None for {urlsplit(url).hostname}."))
    except ServiceError as error:
        yield Finding("proxy", "problem", str(error))


async def check_agent(workspace: Workspace, agent: Agent) -> AsyncIterator[Finding]:
    """Check the network and access by reading the agent, which starts no turn."""
    if agent.demo and not agent.profile.endpoint:
        yield Finding("access", "ok", "The demo needs no account and no network.")
        return
    start = workspace.fresh_start(agent)
    async with aclosing(connect(agent.target, agent.profile, start)) as service:
        client = service.http
        for finding in (route := list(check_route(client.base_url))):
            yield finding
        if client.endpoint.secure and any(finding.state == "problem" for finding in route):
            return
        yield (signed_in := await _check_credentials(client, "problem"))
        if signed_in.state != "ok":
            return
        failure = await failure_of_reading(client, agent.target, start.location)
        with suppress(ServiceError):  # the failure above already says why
            if (await client.route()).has_client_certificate:
                yield Finding("identity", "ok", "This machine's client certificate is presented.")
    if failure and failure.kind in ("network", "cut"):
        yield Finding("network", "problem", str(failure))
        return
    if not failure or failure.kind != "credentials":
        yield Finding("network", "ok", client.base_url)
    if not failure:
        yield Finding("access", "ok", "The API answers. Only --send shows that you may chat.")
    elif failure.cause in (NO_PERMISSION, DENIED):
        text = "You may not read the agent, which chatting does not need. Try it: --send Hello"
        yield Finding("access", "note", str(replace(failure, cause=text)))
    else:
        yield Finding("access", "problem", str(failure))


async def check_turn(workspace: Workspace, agent: Agent, message: str) -> Finding:
    from models.events import Failed

    workspace.stop_saving()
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
