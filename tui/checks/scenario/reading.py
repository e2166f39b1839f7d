"""Reads a scenario, and the files that it names."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from models.errors import InputError
from models.inputs import Attach, Dtmf, Input, Say, SetVariables, Trigger
from models.values import Value
from tui.checks.scenario.shape import VERSION, Scenario, Step
from tui.core.typed_inputs import attachment
from tui.typed_toml import KeyPath, key_error, load_toml


class PlannedTurn(Value, frozen=True):
    step: Step
    inputs: list[tuple[str, Input]]  # each with the key that gave it
    wav: Path | None
    within: float | None


class Plan(Value, frozen=True):
    """A scenario that is ready to run."""

    path: Path
    title: str
    turns: list[PlannedTurn]
    scenario: Scenario


def prepared_lines(path: Path) -> list[str]:
    if lines := [step.say for step in _load(path).turn if step.say]:
        return lines
    raise InputError(f"{path} has no turn with `say`, so it gives no lines.")


def read_plan(path: Path, allowed: Sequence[Path]) -> Plan:
    return plan_of(_load(path), path, allowed)


def plan_of(scenario: Scenario, path: Path, allowed: Sequence[Path]) -> Plan:
    """Make a scenario ready to run. Its files may be in its folder, or in one that is `allowed`."""
    if not scenario.expects_something:
        example = 'expect.contains = "hello"'
        raise InputError(f"{path} expects nothing. Give a [[turn]] a line such as {example}.")
    read_once = cache(attachment)

    def attached(name: str, keys: KeyPath) -> Attach:
        if embedded := scenario.embedded.get(name):
            return Attach(embedded.type, embedded.base64, name)
        return read_once(_locate(name, path, keys, allowed))

    turns = []
    for index, step in enumerate(scenario.turn):
        variables = (scenario.variables.value if index == 0 else {}) | step.variables.value
        given: list[tuple[str, Input | None]] = [
            ("variables", SetVariables(variables) if variables else None),
            *(("attach", attached(name, ("turn", index, "attach"))) for name in step.attach.items),
            ("event", Trigger(step.event) if step.event else None),
            ("dtmf", Dtmf(step.dtmf) if step.dtmf else None),
            ("say", Say(step.say) if step.say else None),
        ]
        inputs = [(key, item) for key, item in given if item]
        wav = _locate(step.wav, path, ("turn", index, "wav"), allowed) if step.wav else None
        turns.append(PlannedTurn(step, inputs, wav, step.expect.within or scenario.within))
    return Plan(path, scenario.title.strip() or path.stem, turns, scenario)


def _load(path: Path) -> Scenario:
    version = load_toml(path, dict[str, Any]).get("version")  # before keys that only it knows
    if isinstance(version, int) and version > VERSION:
        problem = (
            f"this is version {version}, and {VERSION} is the newest known. Upgrade Callboard."
        )
        raise key_error(path, ("version",), problem)
    return load_toml(path, Scenario)


def _locate(name: str, scenario: Path, keys: KeyPath, allowed: Sequence[Path]) -> Path:
    """Return a file that the scenario may send. It may come from anyone, so most are refused."""
    folders = [folder.resolve() for folder in (scenario.parent, *allowed)]

    def permitted(file: Path) -> bool:
        within = (file.relative_to(folder) for folder in folders if file.is_relative_to(folder))
        return any(not any(part.startswith(".") for part in path.parts) for path in within)

    # Judged as written first, because Windows contacts a network path in order to resolve it.
    file = Path(os.path.normpath(folders[0] / name))
    try:
        if not (permitted(file) and permitted(file := file.resolve(strict=True))):
            problem = (
                f"{name} is hidden, or outside the scenario's folder. "
                f"To let it be sent, add --allow-files {file.parent}"
            )
        elif file.is_file():
            return file
        else:
            problem = f"{file} is not a file."
    except (OSError, ValueError, RuntimeError):
        problem = f"cannot find {file}."
    raise key_error(scenario, keys, problem)
