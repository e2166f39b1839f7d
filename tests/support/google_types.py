"""Holds a request against Google's own definitions, where an unknown field is an error."""

import copy
import json
from functools import cache
from importlib import import_module
from pathlib import Path

from google.protobuf.json_format import ParseDict

DISCOVERY = Path(__file__).parents[3] / "shared" / "wire" / "ces-discovery.json"

# The service has these fields of SessionConfig, and its Python client does not yet.
NEWER_CONFIG_FIELDS = {
    "excludeDiagnosticInfo": "boolean",
    "includeProgressUpdate": "boolean",
    "includeLlmThoughtSummary": "boolean",
}
_TYPES = {"boolean": bool, "string": str}


def check_request(request):
    """Check a POST that the test server received, as the type that its path calls for."""
    _, version, path = request.path.partition("?")[0].split("/", 2)
    if path.endswith((":runSession", ":streamRunSession")):
        check_ces("RunSessionRequest", request.json, version)
    elif path.endswith(":retrieveToolSchema"):
        check_ces("RetrieveToolSchemaRequest", request.json, version)
    elif path.endswith(":executeTool"):
        check_ces("ExecuteToolRequest", request.json, version)
    elif path.endswith(":retrieveTools"):
        check_ces("RetrieveToolsRequest", request.json, version)
    else:
        name = {"chat": "ChatRequest", "conversations": "Conversation"}
        kind = name[path.replace(":", "/").rpartition("/")[2]]
        _parse(f"geminidataanalytics_{version}", kind, request.json)


def check_ces(type_name, body, version="v1"):
    """For any CES type, such as BidiSessionClientMessage."""
    body = copy.deepcopy(body)
    config = body.get("config", {})
    for name, kind in _newer_config_fields().items():
        if name in config:
            assert isinstance(config.pop(name), _TYPES[kind]), name
    for item in [*body.get("inputs", ()), body.get("realtimeInput", {})]:
        # Only the discovery document has this field.
        assert item.pop("recordingControl", "RECORDING_DISABLED") == "RECORDING_DISABLED"
    _parse(f"ces_{version}", type_name, body)


@cache
def _newer_config_fields():
    if not DISCOVERY.exists():
        return NEWER_CONFIG_FIELDS
    fields = json.loads(DISCOVERY.read_bytes())["schemas"]["SessionConfig"]["properties"]
    return {name: fields[name]["type"] for name in NEWER_CONFIG_FIELDS}


def _parse(package, type_name, body):
    message = getattr(import_module(f"google.cloud.{package}"), type_name)
    ParseDict(body, message.pb()())
