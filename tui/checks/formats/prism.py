"""Reads a test suite of Prism, Looker's tool for evaluating data agents."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from models.values import Json, JsonObject
from tui.checks.cases import Case, Skipped
from tui.checks.formats.building import make_case, reading, substring, text_of, typed

LOOKER_SHARE = 0.75  # of a Looker query's keys, as many as Prism asks to be met


class _Filter(Struct):
    field: str
    value: Json = None


class _Assertion(Struct, forbid_unknown_fields=True):
    type: str
    value: Json = None
    mode: Literal["contains", "regex"] = "contains"
    columns: JsonObject = {}
    params: JsonObject = {}
    weight: float = 1
    id: Json = None


class _Example(Struct):
    question: Json
    assertions: list[_Assertion] | None = None


def is_prism(document: Json) -> bool:
    return isinstance(document, list) and any(
        isinstance(item, dict) and "question" in item for item in document
    )


def read_prism(path: Path, document: list[Json]) -> Iterator[Case | Skipped]:
    for number, item in enumerate(document, 1):
        with reading(path, f"question {number}"):
            example = typed(item, _Example)
            expect: JsonObject = {}
            for assertion in example.assertions or []:
                if assertion.weight:  # Prism leaves a weight of 0 out of the score
                    _add(assertion, expect)
            question = text_of(example.question)
            yield make_case(
                path, {"title": question, "turn": [{"say": question, "expect": expect}]}
            )


def _add(assertion: _Assertion, expect: JsonObject) -> None:
    def once(key: str, wanted: Json) -> None:
        if expect.setdefault(key, wanted) != wanted:
            raise ValueError(f"two {assertion.type} assertions contradict each other")

    value = assertion.value
    match assertion.type:
        case "text-contains":
            expect.setdefault("matches", []).append(_pattern(assertion))
        case "query-contains":
            expect.setdefault("sql_matches", []).append(_pattern(assertion))
        case "data-check-row-count":
            once("row_count", typed(value, int))
        case "data-check-row":
            expect.setdefault("rows", []).append(assertion.columns)
        case "chart-check-type":
            once("chart", text_of(value))
        case "duration-max-ms" | "latency-max-ms":
            seconds = typed(value, float) / 1000
            expect["within"] = min(seconds, expect.get("within", seconds))
        case "looker-query-match":
            query = {key: item for key, item in assertion.params.items() if item is not None}
            filters = typed(query.get("filters", []), list[_Filter])
            query["filters"] = {each.field: text_of(each.value) for each in filters}
            if "limit" in query:
                query["limit"] = typed(query["limit"], int)
            expect.setdefault("looker", []).append(query | {"share": LOOKER_SHARE})
        case "ai-judge":
            expect.setdefault("meaning", []).append(text_of(value))
        case unknown:
            raise ValueError(f"{unknown} is not a type of assertion")


def _pattern(assertion: _Assertion) -> str:
    """Return a pattern, because Prism finds a text inside longer words too."""
    if not (text := text_of(assertion.value)):
        raise ValueError(f"{assertion.type} needs a value")
    return "(?i)" + (text if assertion.mode == "regex" else substring(text))
