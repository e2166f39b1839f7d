"""Reads a CES evaluation, with the criteria and thresholds of the app that it belongs to."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from models.values import Json, JsonObject
from models.wire.raw import object_at, resource_id, text_at
from tui.checks.cases import Case, Judgement, Skipped
from tui.checks.formats.building import reading, text_of, texts_of, typed
from tui.checks.formats.golden import Golden, Strictness, golden_case

SIMULATED_USER = "It needs a simulated user: a model that plays the user's part."

# The names under these keys are the app's own, and are never respelled.
_DATA_KEYS = ("args", "params", "response", "variables", "updatedVariables", "payload")


class App:
    """What an evaluation takes from the other files of its app."""

    def __init__(self, documents: Iterable[Json] = ()) -> None:
        self.criteria: dict[str, str] = {}  # by display name, and by id
        self.strictness = Strictness()
        for document in map(_camel_case, documents):
            if prompt := _prompt_of(document):
                for key in ("name", "displayName"):
                    self.criteria[resource_id(document.get(key))] = prompt
            thresholds = object_at(document, "evaluationMetricsThresholds")
            self.strictness = _with_thresholds(self.strictness, thresholds)


class _Turn(Struct):
    steps: list[JsonObject]


class _Golden(Struct, rename="camel"):
    turns: list[_Turn]
    evaluation_expectations: list[str | JsonObject] = []


def is_evaluation(document: Json) -> bool:
    return bool(object_at(document, "golden") or object_at(document, "scenario"))


def read_evaluation(path: Path, document: Json, app: App) -> Case | Skipped:
    with reading(path, "the evaluation"):
        document = typed(_camel_case(document), JsonObject)
        title, tags = text_of(document.get("displayName")), texts_of(document.get("tags"))
        golden = Golden(title or path.stem, tags)
        if not document.get("golden"):
            return Skipped(path, golden.title, SIMULATED_USER, tags)
        written = typed(document["golden"], _Golden)
        golden.turns = [turn.steps for turn in written.turns]
        for given in written.evaluation_expectations:
            name = given if isinstance(given, str) else text_at(given, "displayName")
            if prompt := _prompt_of(given) or app.criteria.get(resource_id(name)):
                golden.criteria.append(prompt)
            else:
                reason = "This criterion is missing from the app's evaluationExpectations folder."
                golden.unjudged.append(Judgement(name, None, reason))
        own = object_at(document, "evaluationMetricsThresholdOverride")
        return golden_case(path, golden, _with_thresholds(app.strictness, own))


def _prompt_of(criterion: Json) -> str:
    return text_at(object_at(criterion, "llmCriteria"), "prompt").strip()


def _with_thresholds(strictness: Strictness, thresholds: JsonObject) -> Strictness:
    golden = object_at(thresholds, "goldenEvaluationMetricsThresholds")
    extra = text_at(object_at(golden, "toolMatchingSettings"), "extraToolCallBehavior")
    least = object_at(golden, "turnLevelMetricsThresholds").get(
        "semanticSimilaritySuccessThreshold"
    )
    return Strictness(
        other_calls=extra == "ALLOW" if extra else strictness.other_calls,
        replies=strictness.replies if least is None else least != 0,
    )


def _camel_case(value: Json) -> Json:
    """Respell `user_input` as `userInput`. Google's parsers take either."""
    if isinstance(value, list):
        return list(map(_camel_case, value))
    if not isinstance(value, dict):
        return value
    named = {re.sub(r"_(.)", lambda m: m[1].upper(), str(k)): item for k, item in value.items()}
    return {key: item if key in _DATA_KEYS else _camel_case(item) for key, item in named.items()}
