"""Short ways to write what a service sends."""

import json

from tests.support.server import APP


def ces(*outputs):
    """A streamed body with one output in each frame."""
    return [{"outputs": [{"text": o} if isinstance(o, str) else o]} for o in outputs]


def calls(*names):
    listed = [
        {"id": f"id-{name}", "displayName": name, "tool": f"{APP}/tools/{name}", "args": {"n": 7}}
        for name in names
    ]
    return {"toolCalls": {"toolCalls": listed}, "turnCompleted": True}


def buttons(*labels):
    return {"payload": {"type": "quick_actions", "actions": [{"content": x} for x in labels]}}


def said(*parts, kind="FINAL_RESPONSE", **more):
    return {"systemMessage": {"text": {"parts": list(parts), "textType": kind}, **more}}


def sql(text, **more):
    return {"systemMessage": {"data": {"generatedSql": text}, **more}}


def result(name, rows, **types):
    fields = [{"name": key, "type": kind} for key, kind in types.items()]
    table = {"name": name, "schema": {"fields": fields}, "data": rows}
    return {"systemMessage": {"data": {"result": table}}}


def paused(before, gate, after=()):
    """A body that waits for the gate between two lists of frames."""
    yield json.dumps(before)[:-1].encode()
    yield gate
    yield "".join(f",{json.dumps(frame)}" for frame in after).encode() + b"]"


def inputs_of(request):
    return request.json["inputs"]
