"""Remembers which cases failed when they last ran. It stores digests, and none of their text."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path

import msgspec

from models.errors import InputError
from models.values import to_json_bytes
from tui.checks.cases import Case
from tui.checks.results import Result
from tui.files import data_folder, write_private


def last_failed(target: str, cases: Sequence[Case]) -> list[Case]:
    """Return the cases that did not pass when they last ran against this target."""
    failed = _read(target)
    if not any(_key(case) in failed for case in cases):
        raise InputError(f"None of these cases has run against {target}. Leave out --failed.")
    return [case for case in cases if failed.get(_key(case))]


def remember(target: str, results: Iterable[Result]) -> None:
    latest: dict[str, bool] = {}
    for result in results:  # cases with one title in one file count as one
        key = _key(result.case)
        latest[key] = latest.get(key) or not result.accepted
    if latest:
        write_private(_file(target), to_json_bytes(_read(target) | latest))


def _read(target: str) -> dict[str, bool]:
    try:
        return msgspec.json.decode(_file(target).read_bytes(), type=dict[str, bool])
    except (OSError, ValueError):
        return {}


def _file(target: str) -> Path:
    return data_folder() / "checks" / f"{_digest(target)}.json"


def _key(case: Case) -> str:
    return _digest(str(case.plan.path.resolve()), case.plan.title)


def _digest(*texts: str) -> str:
    return sha256(to_json_bytes(texts)).hexdigest()[:16]
