"""Chooses the reader for a file, by what it holds."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from models.errors import InputError
from models.values import Json
from models.wire.raw import list_at
from tui.checks.cases import Case, Skipped
from tui.checks.formats.console_csv import is_console_header, read_console_csv
from tui.checks.formats.evaluation import App, is_evaluation, read_evaluation
from tui.checks.formats.prism import is_prism, read_prism
from tui.checks.formats.questions import is_question_header, read_questions
from tui.checks.formats.rows import open_zip, read_sheets
from tui.checks.formats.scrapi import is_scrapi, read_scrapi
from tui.files import read_text

DOCUMENTS = (".json", ".yaml", ".yml")
SHEETS = (".csv", ".tsv", ".xlsx")
CRITERIA_FOLDER = "evaluationExpectations"  # in a CES app


class Reader:
    """Reads test files, and each CES app around them only once."""

    def __init__(self) -> None:
        self._apps: dict[Path, App] = {}  # by folder

    def read(self, path: Path) -> list[Case | Skipped]:
        """Return the tests in a file that is not a scenario. Raises InputError."""
        suffix = path.suffix.lower()
        if suffix in DOCUMENTS:
            return list(_in_document(path, _load(path), partial(self._app_around, path)))
        if suffix in SHEETS:
            return list(_in_sheets(path))
        return list(_in_zip(path)) if suffix == ".zip" else []

    def _app_around(self, evaluation: Path) -> App:
        near = evaluation.absolute().parents[:2]
        folder = next((each.parent for each in near if each.name == "evaluations"), near[0])
        if folder not in self._apps:
            files = [*folder.glob("app.*"), *folder.glob(f"{CRITERIA_FOLDER}/**/*")]
            self._apps[folder] = App(_load(f) for f in files if f.suffix.lower() in DOCUMENTS)
        return self._apps[folder]


def _load(path: Path, text: str | None = None) -> Json:
    from tui.checks.formats.documents import parse_document  # a run of sheets needs no YAML

    return parse_document(path, read_text(path) if text is None else text)


def _in_document(path: Path, document: Json, app: Callable[[], App]) -> Iterator[Case | Skipped]:
    # The API lists evaluations under one key.
    listed = document if isinstance(document, list) else list_at(document, "evaluations")
    if any(map(is_evaluation, evaluations := listed or [document])):
        yield from (read_evaluation(path, each, app()) for each in evaluations)
    elif is_scrapi(document):
        yield from read_scrapi(path, document)
    elif is_prism(document):
        yield from read_prism(path, document)


def _in_sheets(path: Path) -> Iterator[Case | Skipped]:
    sheets = read_sheets(path, lambda row: is_console_header(row) or is_question_header(row))
    if sheets and not any(sheet.rows for sheet in sheets):
        raise InputError(f"{path} has a header, but no rows under it.")
    for sheet in sheets:
        read = read_console_csv if is_console_header(sheet.header) else read_questions
        yield from read(path, sheet)


def _in_zip(path: Path) -> Iterator[Case | Skipped]:
    """Read the evaluations that the CES console exports, alone or with their app."""
    documents = {}
    with open_zip(path) as archive:
        for name in sorted(archive.namelist()):
            member = Path(f"{path}/{name}")
            if member.suffix.lower() in DOCUMENTS and not member.name.startswith("."):
                try:
                    text = archive.read(name).decode("utf-8-sig")
                except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError) as error:
                    raise InputError(f"Cannot read {member}: {error}") from error
                documents[member] = _load(member, text)
    app = App(documents.values())
    for member, document in documents.items():
        yield from _in_document(member, document, lambda: app)
