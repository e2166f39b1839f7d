"""Reads the CSV that the CES console takes for a batch of goldens."""

from collections.abc import Iterator
from pathlib import Path

from models.errors import InputError
from models.values import JsonObject
from tui.answer_json import parse_answer
from tui.checks.cases import Case, Skipped
from tui.checks.formats.building import reading, texts_of
from tui.checks.formats.golden import Golden, Strictness, golden_case
from tui.checks.formats.rows import Sheet


def is_console_header(names: list[str]) -> bool:
    return {"display_name", "turn_index", "action_type"} <= set(names)


def read_console_csv(path: Path, sheet: Sheet) -> Iterator[Case | Skipped]:
    goldens: list[Golden] = []
    turn_index = 0.0
    for row in sheet.rows:
        with reading(path, row.place):
            cells = row.cells
            name = cells.get("display_name")
            if name and not (goldens and goldens[-1].title == name):  # it may be filled down
                goldens.append(Golden(name, texts_of(cells.get("tags", "").split(";"))))
                turn_index = 0
            if name and "action_type" not in cells:
                continue
            if not goldens:
                raise ValueError("a row with a display_name must come before the steps.")
            step, index = _step(cells), _turn_index(cells)
            if index < turn_index:
                raise ValueError("turn_index is lower than in the row above.")
            if index > turn_index:
                goldens[-1].turns.append([])
            goldens[-1].turns[-1].append(step)
            turn_index = index
    for golden in goldens:
        with reading(path, golden.title):
            yield golden_case(path, golden, Strictness())


def _turn_index(cells: dict[str, str]) -> float:
    text = cells.get("turn_index", "")
    if not text.replace(".", "", 1).isdecimal() or float(text) < 1:
        raise ValueError("turn_index must be a number, from 1 up.")
    return float(text)


def _step(cells: dict[str, str]) -> JsonObject:
    def cell(name: str) -> str:
        if name not in cells:
            raise ValueError(f"this row needs a value under {name}.")
        return cells[name]

    def tool(key: str, column: str) -> JsonObject:
        return {"tool": cell("tool_name"), key: parsed(column) if column in cells else None}

    def parsed(column: str) -> JsonObject:
        try:
            value = parse_answer(cell(column))
        except InputError as error:
            raise ValueError(f"{column}: {error}") from error
        if not isinstance(value, dict):
            raise ValueError(f"{column} must hold a JSON object.")
        return value

    match cell("action_type").upper():
        case "INPUT_TEXT":
            return {"userInput": {"text": cell("text_content")}}
        case "INPUT_IMAGE":
            image = {"mimeType": cell("image_mime_type"), "data": cell("image_content")}
            return {"userInput": {"image": image}}
        case "INPUT_TOOL_RESPONSE":
            responses = [tool("response", "tool_response_json")]
            return {"userInput": {"toolResponses": {"toolResponses": responses}}}
        case "INPUT_UPDATED_VARIABLES":
            return {"userInput": {"variables": parsed("updated_variables_json")}}
        case "EXPECTATION_TEXT":
            return {"expectation": {"agentResponse": {"chunks": [{"text": cell("text_content")}]}}}
        case "EXPECTATION_TOOL_CALL":
            return {"expectation": {"toolCall": tool("args", "tool_call_args_json")}}
        case "EXPECTATION_TOOL_RESPONSE":
            return {"expectation": {"toolResponse": tool("response", "tool_response_json")}}
        case "EXPECTATION_AGENT_TRANSFER":
            return {
                "expectation": {"agentTransfer": {"displayName": cell("agent_transfer_target")}}
            }
        case unknown:
            raise ValueError(f"{unknown} is not an action_type.")
