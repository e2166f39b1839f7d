"""Finds the agent that a TARGET names, with the settings that apply to it."""

from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from models.errors import InputError
from models.inputs import Input, SetVariables
from models.records import Start
from models.targets import Target, parse_target
from models.values import Value
from tui.cli.common.options import Flags
from tui.config import Config, Profile
from tui.demo.agents import AGENTS, DemoAgent
from tui.typed_toml import nearest

DEMO_TARGETS = {f"demo:{name}": agent for name, agent in AGENTS.items()}


class Agent(Value, frozen=True):
    target: Target
    profile: Profile
    profile_name: str = ""
    demo: DemoAgent | None = None

    @property
    def first_inputs(self) -> list[Input]:
        """What goes with a session's first turn."""
        variables = self.profile.variables
        return [SetVariables(to_builtins(variables))] if variables else []

    def adjusted(self, **settings: Any) -> "Agent":
        """With the profile's keys that the command line gave. Variables are merged."""
        given = {key: value for key, value in settings.items() if value}
        given["variables"] = self.profile.variables | given.get("variables", {})
        profile = replace(self.profile, **given)
        if self.target.service != "ces" and (
            profile.voice or profile.greeting or profile.variables
        ):
            raise InputError("Calls, events and variables need a CES agent.")
        return replace(self, profile=profile)


def find_agent(name: str, config: Config, flags: Flags) -> Agent:
    profile = config.profiles.get(name) or Profile(target=name)
    return _agent(profile, name if name in config.profiles else "", config, flags)


def agent_of(start: Start, config: Config, flags: Flags) -> Agent:
    """The agent of a stored session. Secrets, commands and trust come only from today's config."""
    profile = _profile_of(start, config)
    profile = replace(
        _with_endpoint(profile, start.endpoint),
        project=profile.project or start.project,
        location=start.location or profile.location,
    )
    return _agent(profile, start.profile, config, flags)


def agent_of_replay(start: Start, config: Config, flags: Flags) -> Agent:
    """A recording may come from anyone, so it chooses neither an address nor a project."""
    own = _profile_of(start, config)
    return agent_of(replace(start, endpoint=own.endpoint, project=own.project), config, flags)


def _profile_of(start: Start, config: Config) -> Profile:
    profile = config.profiles.get(start.profile)
    if profile and profile.target == start.target:
        return profile
    return Profile(
        target=start.target,
        title=start.label,
        context_version="staging" if start.variant == "staging" else "published",
    )


def _agent(profile: Profile, name: str, config: Config, flags: Flags) -> Agent:
    demo = DEMO_TARGETS.get(profile.target)
    target = parse_target(demo.target if demo else profile.target)
    if not target:
        hint = nearest(profile.target, [*config.profiles, *DEMO_TARGETS])
        where = f"The target of profile {name}, {profile.target}," if name else profile.target
        raise InputError(f"{where} is not a profile, a demo, a resource name or bq:TABLE. {hint}")
    if demo:
        title, lines = profile.title or demo.title, profile.lines or list(demo.lines)
        profile = replace(profile, title=title, lines=lines)
    profile = replace(
        _with_endpoint(profile, flags.endpoint or profile.endpoint),
        project=flags.project or profile.project,
        location=flags.location or profile.location,
    )
    return Agent(target, profile, name, demo)


def _with_endpoint(profile: Profile, endpoint: str) -> Profile:
    """A profile's trust is in its own endpoint, and in no other."""
    if endpoint.rstrip("/") == profile.endpoint.rstrip("/"):
        return profile
    return replace(profile, endpoint=endpoint, trust_endpoint=False)
