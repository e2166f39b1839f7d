"""Chooses the cases to run, and makes sure that the target can take them before any is sent."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from models.errors import CallboardError, InputError
from tui.checks.cases import Case, Skipped
from tui.checks.finding import Found, is_scenario_file
from tui.core.session import Session
from tui.typed_toml import key_error, nearest


def with_tags(found: Found, tags: Sequence[str]) -> Found:
    """Return the tests that have any of the tags, in any letter case."""
    wanted = {tag.casefold() for tag in tags}
    tests: list[Case | Skipped] = [*found.cases, *found.skipped]
    known = {tag.casefold() for test in tests for tag in test.tags}
    if (unknown := sorted(wanted - known)) and not found.problems:
        raise InputError(f"No case has the tag {unknown[0]}. {nearest(unknown[0], sorted(known))}")

    def chosen(test: Case | Skipped) -> bool:
        return not wanted or any(tag.casefold() in wanted for tag in test.tags)

    cases, skipped = list(filter(chosen, found.cases)), list(filter(chosen, found.skipped))
    return replace(found, cases=cases, skipped=skipped)


async def prepared(found: Found, session: Session) -> Found:
    """Try each case's inputs on a session that is never used. Raises InputError for a bad file."""
    ready = Found(skipped=list(found.skipped), problems=list(found.problems))
    measure = cache(lambda wav: _seconds_of(wav, session))
    client_tools = set()
    if any(case.mocked for case in found.cases) and not found.problems:
        client_tools = await _client_tools(session)
    for case in found.cases:
        plan, reason, seconds = case.plan, "", {}
        try:
            for index, turn in enumerate(plan.turns):
                place = "turn", index, "wav"
                if turn.wav:
                    seconds[turn.wav] = measure(turn.wav)
                for key, item in turn.inputs:
                    place = "turn", index, key
                    session.validate(item)
        except InputError as error:
            reason = str(error)
            if is_scenario_file(plan.path):
                ready.problems.append(str(key_error(plan.path, place, reason)))
        if unsafe := [name for name in case.mocked if name not in client_tools]:
            reason = (
                f"It mocks {unsafe[0]}, which is not known to be a client tool. "
                "The server takes no mock, so the real tool would run."
            )
        if reason:
            ready.skipped.append(Skipped(plan.path, plan.title, reason, case.tags))
        else:
            ready.cases.append(replace(case, speech_seconds=seconds))
    if ready.problems:
        raise InputError("\n".join(ready.problems))
    return ready


def _seconds_of(wav: Path, session: Session) -> float:
    from tui.voice.codecs import read_wav

    if not session.capabilities.voice:
        raise InputError("Voice calls need a CES agent.")
    format = session.conversation.start.input_audio
    return len(read_wav(wav, format)) / format.bytes_per_second


async def _client_tools(session: Session) -> set[str]:
    """Return the app's client tools. If its tools cannot be read, trust the profile's list."""
    assert session.service
    try:
        tools = (await session.service.catalogue.describe()).tools
    except CallboardError:
        tools = ()
    known = {name: tool.client for tool in tools for name in (tool.name, tool.id)}
    return {name for name in (*known, *session.profile.tools) if known.get(name, True)}
