"""Translates the steps of a CES golden. The console's CSV and scrapi's YAML have the same steps."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct, field

from models.values import Json, JsonObject, Value, to_json
from models.wire.raw import resource_id
from tui.checks.cases import Case, Judgement, Skipped
from tui.checks.formats.building import make_case, substring, text_of, typed

_NOT_CHECKS = ("note", "comparisonType", "skipEvaluation")


class Strictness(Value, frozen=True):
    """CES's defaults, which an app or an evaluation can relax."""

    other_calls: bool = False
    replies: bool = True  # whether they are compared by meaning


class Golden(Struct):
    title: str
    tags: list[str] = []
    turns: list[list[JsonObject]] = []  # each is a list of steps, as CES writes them in JSON
    criteria: list[str] = []
    unjudged: list[Judgement] = []


class _Wire(Struct, rename="camel"):
    pass


class _ToolsetTool(_Wire):
    tool_id: str = ""
    toolset: str = ""


class _ToolUse(_Wire):
    tool: str = ""
    display_name: str = ""
    toolset_tool: _ToolsetTool = field(default_factory=_ToolsetTool)
    args: JsonObject | None = None
    params: JsonObject | None = None  # hand-written files say this for `args`
    response: JsonObject | None = None

    @property
    def name(self) -> str:
        member = self.toolset_tool
        if name := self.display_name or resource_id(self.tool or member.tool_id or member.toolset):
            return name
        raise ValueError("a tool call or response names no tool")


class _Transfer(_Wire):
    target_agent: str = ""
    display_name: str = ""


class _Message(_Wire):
    chunks: list[JsonObject] = []


class _Blob(_Wire):
    mime_type: str
    data: str


class _CannotRunError(Exception):
    pass


def golden_case(path: Path, golden: Golden, strictness: Strictness) -> Case | Skipped:
    """Translate a golden into a case. Raises ValueError if a step is malformed."""
    reader = _StepReader(strictness)
    for number, steps in enumerate(golden.turns, 1):
        try:
            reader.read_turn(steps)
        except _CannotRunError as error:
            return Skipped(path, golden.title, f"Turn {number} {error}", golden.tags)
        except ValueError as error:
            raise ValueError(f"turn {number}: {error}") from error
    keys = {
        "title": golden.title,
        "tags": golden.tags,
        "meaning": golden.criteria,
        "turn": reader.turns,
        "embedded": reader.embedded,
    }
    return make_case(path, keys, golden.unjudged + reader.unjudged, reader.mocked)


class _StepReader:
    def __init__(self, strictness: Strictness) -> None:
        self._strictness = strictness
        self.turns: list[JsonObject] = []
        self.embedded: JsonObject = {}
        self.unjudged: list[Judgement] = []
        self.mocked: list[str] = []

    def read_turn(self, steps: Sequence[JsonObject]) -> None:
        others = {str(kind) for step in steps for kind in step} - {"userInput", "expectation"}
        if "agentTransfer" in others:
            raise _CannotRunError("forces a transfer, which a session cannot do.")
        if others:
            raise ValueError(f"a step holds `{min(others)}`, not `userInput` or `expectation`")
        inputs = [typed(step["userInput"], JsonObject) for step in steps if "userInput" in step]
        # Tool responses have a turn of their own in CES. Here they go on with the turn that asked.
        if any(given.keys() - {"toolResponses"} for given in inputs):
            self.turns.append({"expect": {}})
        elif not self.turns:
            raise _CannotRunError("has no input from the user.")
        for given in inputs:
            for kind, value in given.items():
                self._read_input(kind, value)
        for step in steps:
            expectation = typed(step.get("expectation", {}), JsonObject)
            for kind, value in expectation.items():
                is_check = kind not in _NOT_CHECKS and not kind.endswith("Override")
                if is_check and not expectation.get("skipEvaluation"):
                    self._read_expectation(kind, value, expectation.get("comparisonType"))

    def _read_input(self, kind: str, value: Json) -> None:
        turn = self.turns[-1]
        match kind:
            case "text":
                turn["say"] = f"{turn.get('say', '')}\n{text_of(value)}".strip()
            case "dtmf":
                turn["dtmf"] = turn.get("dtmf", "") + text_of(value)
            case "event":
                turn["event"] = text_of(value.get("event") if isinstance(value, dict) else value)
            case "variables":
                turn["variables"] = turn.get("variables", {}) | typed(value, JsonObject)
            case "image" | "blob":
                blob, name = typed(value, _Blob), f"{kind} {len(self.embedded) + 1}"
                self.embedded[name] = {"type": blob.mime_type, "base64": blob.data}
                turn.setdefault("attach", []).append(name)
            case "toolResponses":
                for use in typed(value, dict[str, list[_ToolUse]]).get("toolResponses", []):
                    self._answer(use)
            case "willContinue":
                pass
            case _:
                raise _CannotRunError(f"sends `{kind}`, which a scenario cannot.")

    def _read_expectation(self, kind: str, value: Json, comparison: str | None) -> None:
        expect = self.turns[-1]["expect"]
        match kind:
            case "agentResponse":
                self._expect_reply(typed(value, _Message), comparison)
            case "toolCall":
                expect.setdefault("calls", []).append(_expected_call(typed(value, _ToolUse)))
                expect["other_calls"] = self._strictness.other_calls
            case "toolResponse":
                self._expect_response(typed(value, _ToolUse))
            case "mockToolResponse":
                self._answer(use := typed(value, _ToolUse))
                self.mocked.append(use.name)
            case "agentTransfer":
                transfer = typed(value, _Transfer)
                agent = transfer.display_name or resource_id(transfer.target_agent)
                expect.setdefault("transfer", []).append(agent)
            case "updatedVariables":
                expect["variables"] = _merged(expect.get("variables"), typed(value, JsonObject))
            case "noToolCalls":
                if value:
                    expect.setdefault("calls", [])
            case _:
                self._cannot_check({kind: value})

    def _expect_reply(self, message: _Message, comparison: str | None) -> None:
        expect = self.turns[-1]["expect"]
        for chunk in message.chunks:
            if not chunk.keys() & {"text", "transcript"}:
                self._cannot_check(chunk)
        said = (text_of(chunk.get("text") or chunk.get("transcript")) for chunk in message.chunks)
        if not (text := " ".join(filter(None, said))):
            return
        if comparison == "EQUALS":
            expect["equals"] = f"{expect.get('equals', '')} {text}".strip()
        elif comparison == "CONTAINS":
            expect.setdefault("contains", []).append(text)
        elif self._strictness.replies:
            expect.setdefault("reply", []).append(text)

    def _expect_response(self, use: _ToolUse) -> None:
        """Expect a response of the call before it. If that is the client's, it is the answer."""
        calls = self.turns[-1]["expect"].setdefault("calls", [])
        call = next((c for c in calls if c["tool"] == use.name and "result" not in c), None)
        if not call:
            calls.append(call := {"tool": use.name})
        call["result"] = use.response
        if use.response is not None:
            self._answer(use)

    def _answer(self, use: _ToolUse) -> None:
        answer = {"tool": use.name, "result": use.response or {}}
        self.turns[-1].setdefault("answer", []).append(answer)

    def _cannot_check(self, expectation: JsonObject) -> None:
        reason = "Callboard does not know this kind of expectation."
        self.unjudged.append(Judgement(to_json(expectation), None, reason))


def _expected_call(use: _ToolUse) -> JsonObject:
    call: JsonObject = {"tool": use.name, "matches": {}, "meaning": {}}

    def literals(args: JsonObject, prefix: str) -> Iterator[tuple[str, Json]]:
        """Yield the arguments that must be equal, and note how the others are compared."""
        for name, value in args.items():
            if not isinstance(value, dict):
                yield name, value
                continue
            given = (value.get(key) for key in ("$matchValue", "value", "$originalValue"))
            wanted = next((each for each in given if each not in (None, "")), "")
            match value.get("$matchType"):
                case None:
                    yield name, dict(literals(value, f"{prefix}{name}."))
                case "exact":
                    yield name, wanted
                case "contains":
                    call["matches"][prefix + name] = substring(text_of(wanted))
                case "regexp":
                    call["matches"][prefix + name] = text_of(wanted)
                case "semantic" if wanted:
                    call["meaning"][prefix + name] = str(wanted)
                case "ignore" | "semantic":
                    pass
                case unknown:
                    raise ValueError(f"{name} has an unknown $matchType, {unknown}")

    call["args"] = dict(literals(use.args or use.params or {}, ""))
    return call


def _merged(earlier: Json, later: Json) -> Json:
    """Merge two values, since several expectations may each give a part of one variable."""
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | {name: _merged(earlier.get(name), item) for name, item in later.items()}
    return later
