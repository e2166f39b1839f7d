"""The inputs and the config of a CES session."""

import base64
import re
from collections.abc import Sequence

from msgspec import to_builtins

from models.errors import InputError
from models.inputs import Answer, Attach, Dtmf, Input, Say, SetVariables, Trigger
from models.records import Start
from models.sound import AudioFormat
from models.targets import Target
from models.values import JsonObject
from tui.config import Profile

MAX_ATTACHMENT_BYTES = 20 << 20
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/webp")


def session_inputs(inputs: Sequence[Input]) -> list[JsonObject]:
    """Return the inputs as CES takes them.

    All tool answers go in one input, because the agent expects as many as it made tool calls.
    """
    if not inputs:
        raise InputError("There is nothing to send.")
    written: list[JsonObject] = []
    responses: list[JsonObject] = []
    for item in inputs:
        if not isinstance(item, Answer):
            written.append(_session_input(item))
            continue
        if not responses:
            written.append({"toolResponses": {"toolResponses": responses}})
        identity = {"id": item.call.id} if item.call.id else {}
        responses.append(identity | item.call.address | {"response": to_builtins(item.response)})
    return written


def session_config(target: Target, profile: Profile, start: Start) -> JsonObject:
    app, entry_agent = target.name, profile.entry_agent
    if entry_agent and "/" not in entry_agent:
        entry_agent = f"{app}/agents/{entry_agent}"
    config = {
        "session": f"{app}/sessions/{start.remote_id}",
        "deployment": target.deployment and f"{app}/deployments/{target.deployment}",
        "entryAgent": entry_agent,
        "timeZone": profile.time_zone,
        "enableTextStreaming": start.text_deltas,
        "useToolFakes": profile.tool_fakes,
        "excludeDiagnosticInfo": not profile.traces,
        "includeProgressUpdate": profile.progress_updates,
        "includeLlmThoughtSummary": profile.thought_summaries,
        "remoteDialogflowQueryParameters": to_builtins(profile.dialogflow),
        "outputAudioConfig": profile.http_audio and audio_config(start.output_audio),
    }
    return {key: value for key, value in config.items() if value}


def audio_config(format: AudioFormat) -> JsonObject:
    return {"audioEncoding": format.encoding, "sampleRateHertz": format.rate}


def _session_input(item: Say | SetVariables | Trigger | Dtmf | Attach) -> JsonObject:
    match item:
        case Say(text):
            if not text.strip():
                raise InputError("The message is empty.")
            return {"text": text}
        case SetVariables(values):
            return {"variables": to_builtins(values)}  # TOML has dates, and JSON has none
        case Trigger(event):
            if not event.strip():
                raise InputError("An event needs a name.")
            return {"event": {"event": event}}
        case Dtmf(digits):
            if not re.fullmatch(r"[0-9A-D*#]+", digits.upper()):
                raise InputError("A keypad has only 0 to 9, A to D, * and #.")
            return {"dtmf": digits.upper()}
        case Attach(mime_type, data):
            if not 0 < len(data) <= MAX_ATTACHMENT_BYTES:
                limit = MAX_ATTACHMENT_BYTES >> 20
                raise InputError(f"An attachment cannot be empty or larger than {limit} MB.")
            content = {"mimeType": mime_type, "data": base64.b64encode(data).decode()}
            return {"image" if mime_type in _IMAGE_TYPES else "blob": content}
