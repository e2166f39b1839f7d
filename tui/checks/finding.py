"""Finds the cases in files and folders."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from models.errors import InputError
from tui.checks.cases import Case, Skipped
from tui.checks.formats.choosing import CRITERIA_FOLDER, DOCUMENTS, SHEETS, Reader
from tui.checks.scenario.reading import read_plan
from tui.typed_toml import load_toml

OTHER_SHEETS = (".xls", ".ods", ".numbers")  # these are named, and not read
_OTHER_FORMATS = (".zip", *DOCUMENTS, *SHEETS, *OTHER_SHEETS)
SUFFIXES = (".toml", *_OTHER_FORMATS)

_NO_HEADER = (
    "No row names the columns. A sheet needs a column such as Question and one such as "
    "Expected answer, or else the columns of the CES console."
)


class Found(Struct):
    cases: list[Case] = []
    skipped: list[Skipped] = []
    others: list[Path] = []  # files in a folder that might have held tests, and hold none
    problems: list[str] = []  # one for each file that is wrong


def find_cases(paths: Sequence[Path], allowed: Sequence[Path]) -> Found:
    """Read each file, and all that each folder holds. Scenarios may send files from `allowed`."""
    finder = _Finder(allowed)
    for path in paths:
        with finder.noting_problems():
            if path.is_dir():
                finder.add_folder(path)
            elif not finder.add_file(path):
                raise InputError(f"{path}: {_why_no_tests(path)}")
    return finder.found


def is_scenario_file(path: Path) -> bool:
    return path.suffix.lower() not in _OTHER_FORMATS


class _Finder:
    def __init__(self, allowed: Sequence[Path]) -> None:
        self.found = Found()
        self._allowed = allowed
        self._reader = Reader()

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.found.problems.append(str(error))
        except OSError as error:
            self.found.problems.append(f"Cannot read {error.filename}: {error.strerror}.")

    def add_file(self, path: Path) -> bool:
        """Add the file's tests, and return whether it has any."""
        is_own = is_scenario_file(path)
        tests = [Case(read_plan(path, self._allowed))] if is_own else self._reader.read(path)
        self.found.cases += [test for test in tests if isinstance(test, Case)]
        self.found.skipped += [test for test in tests if isinstance(test, Skipped)]
        return bool(tests)

    def add_folder(self, folder: Path) -> None:
        without_tests = []
        for path in _files_in(folder):
            with self.noting_problems():
                if _is_other_toml(path) or not self.add_file(path):
                    without_tests.append(path)
        attached = {
            os.path.normpath(case.plan.path.parent / name)
            for case in self.found.cases
            for turn in case.plan.turns
            for name in turn.step.attach.items
        }
        for path in (path for path in without_tests if os.path.normpath(path) not in attached):
            # A sheet among tests more likely has an unknown header than another purpose.
            if path.suffix.lower() in SHEETS + OTHER_SHEETS:
                self.found.skipped.append(Skipped(path, path.stem, _why_no_tests(path)))
            else:
                self.found.others.append(path)


def _files_in(folder: Path) -> Iterator[Path]:
    """Yield the files that may hold tests, in the order of their names."""

    def refuse(error: OSError) -> None:
        raise error

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:  # a link has led back to it
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != CRITERIA_FOLDER)
        if "evaluations" in folders and any(f"app{suffix}" in names for suffix in DOCUMENTS):
            folders[:] = ["evaluations"]  # the others define a CES app
            names = [name for name in names if not name.startswith(("app.", "environment."))]
        for name in sorted(names):
            # Excel keeps a ~$ file beside a workbook that is open.
            if name.lower().endswith(SUFFIXES) and not name.startswith((".", "~$")):
                yield Path(parent, name)


def _is_other_toml(path: Path) -> bool:
    """Return whether it is a TOML file with no turns, such as pyproject.toml."""
    if path.suffix.lower() != ".toml":
        return False
    keys = {key.lower() for key in load_toml(path, dict[str, Any])}
    return keys.isdisjoint({"turn", "turns", "say", "expect"})


def _why_no_tests(path: Path) -> str:
    if path.suffix.lower() in OTHER_SHEETS:
        return f"A {path.suffix} file cannot be read. Save it as .xlsx or .csv."
    if path.suffix.lower() in SHEETS:
        return _NO_HEADER
    return "It holds no CES evaluation, scrapi golden or Prism question."
