"""Finds the agent that a TARGET names, with the settings that apply to it."""

import re
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from models.capabilities import Capabilities
from models.errors import InputError
from models.inputs import Input, SetVariables
from models.records import Start, agent_key_of
from models.targets import CONTEXTS, Target, parse_target, split_context
from models.values import Value
from tui.config import Config, Profile
from tui.core.flags import Flags
from tui.demo.agents import AGENTS, DemoAgent
from tui.services.capabilities import CAPABILITIES
from tui.typed_toml import nearest

DEMO_TARGETS = {f"demo:{name}": agent for name, agent in AGENTS.items()}


class Agent(Value, frozen=True):
    target: Target
    profile: Profile
    profile_name: str = ""
    demo: DemoAgent | None = None

    @property
    def capabilities(self) -> Capabilities:
        return CAPABILITIES[self.target.service]

    @property
    def is_titled(self) -> bool:
        """Whether its profile gives it a name, which outranks the one on the server."""
        return self.profile.title not in ("", self.target.label)

    @property
    def first_inputs(self) -> tuple[Input, ...]:
        """What goes with a session's first message."""
        variables = self.profile.variables
        return (SetVariables(to_builtins(variables)),) if variables else ()

    def adjusted(self, **settings: Any) -> "Agent":
        """Return the agent with these keys of its profile changed. Variables are merged."""
        given = {key: value for key, value in settings.items() if value}
        given["variables"] = self.profile.variables | given.get("variables", {})
        profile = replace(self.profile, **given)
        can, structured = self.capabilities, profile.greeting or profile.variables
        if (profile.voice and not can.voice) or (structured and not can.structured_inputs):
            raise InputError("Voice calls, events and variables need a CES agent.")
        return replace(self, profile=profile)


def find_agent(name: str, config: Config, flags: Flags) -> Agent:
    """Return the agent that a TARGET names. Raises InputError."""
    name, context = (name, "") if name in config.profiles else split_context(name)
    profile = config.profiles.get(name) or Profile(target=name)
    agent = _agent(profile, name if name in config.profiles else "", config, flags)
    if context and agent.target.kind != "agent":
        raise InputError(f"Only a data agent has a {context} context.")
    return agent.adjusted(context_version=context) if context else agent


def agent_within(parent: str, config: Config, flags: Flags) -> Agent:
    """Return the agent with this resource name, or any data agent in this location.

    It has the settings of a profile for it, if there is one; the default profile comes first.
    """
    # A name that was copied from the server may have the project's number in place of its id.
    pattern = re.sub(r"^projects/\d+/", "projects/[^/]+/", re.escape(parent))
    targets = {name: profile.target for name, profile in config.profiles.items()}
    if parent.startswith("projects/demo/"):
        targets |= {name: demo.target for name, demo in DEMO_TARGETS.items()}
    for name in sorted(targets, key=lambda name: name != config.default_target):
        if re.fullmatch(f"{pattern}(/dataAgents/.+)?", agent_key_of(targets[name])):
            return find_agent(name, config, flags)
    is_location = parent.count("/") == 3
    return find_agent(f"{parent}/dataAgents/-" if is_location else parent, config, flags)


def agent_of(start: Start, config: Config, flags: Flags) -> Agent:
    """Return the agent of a stored session. Its profile is read from today's config.

    Without that profile its limits would silently go, so this raises InputError.
    """
    if missing_profile(start, config):
        raise InputError(
            f"This session used the profile {start.profile} for {start.target}, which the config "
            "does not hold. Pass its file with --config, or read the session with replay."
        )
    return _agent_at(start, config, flags)


def agent_of_replay(start: Start, config: Config, flags: Flags) -> Agent:
    """Return the agent of a recording, which may be anyone's, so it picks no address or project."""
    own = _profile_of(start, config)
    return _agent_at(replace(start, endpoint=own.endpoint, project=own.project), config, flags)


def missing_profile(start: Start, config: Config) -> bool:
    """Whether the session ran under a profile that the config lacks, or now points elsewhere."""
    profile = config.profiles.get(start.profile)
    return bool(start.profile) and not (profile and profile.target == start.target)


def _agent_at(start: Start, config: Config, flags: Flags) -> Agent:
    profile = _profile_of(start, config)
    profile = replace(
        _with_endpoint(profile, start.endpoint),
        project=profile.project or start.project,
        location=start.location or profile.location,
    )
    if start.variant in CONTEXTS:
        profile = replace(profile, context_version=start.variant)
    return _agent(profile, "" if missing_profile(start, config) else start.profile, config, flags)


def _profile_of(start: Start, config: Config) -> Profile:
    if start.profile and not missing_profile(start, config):
        return config.profiles[start.profile]
    return Profile(target=start.target, title=start.label)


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
        context_version=flags.context or profile.context_version,
    )
    return Agent(target, profile, name, demo)


def _with_endpoint(profile: Profile, endpoint: str) -> Profile:
    """Return the profile with this endpoint. Its trust holds only for its own endpoint."""
    if endpoint.rstrip("/") == profile.endpoint.rstrip("/"):
        return profile
    return replace(profile, endpoint=endpoint, trust_endpoint=False)
