"""A CES agent on the test server that calls tools, and the screen opened on it."""

import json
import sys
from contextlib import asynccontextmanager

from textual.events import Key

from tests.support.screen import open_screen
from tests.support.server import APP, Response
from tests.support.waiting import until

STATUS = {"type": "OBJECT", "properties": {"status": {"type": "STRING"}}, "required": ["status"]}


def outputs(*items):
    return [{"outputs": [*items[:-1], items[-1] | {"turnCompleted": True}]}]


def calls(*names, **args):
    listed = [
        {"id": f"c{number}", "tool": f"{APP}/tools/{name}", "displayName": name, "args": args}
        for number, name in enumerate(names)
    ]
    return outputs({"toolCalls": {"toolCalls": listed}})


def says(text):
    return outputs({"text": text})


def describe(server, name, schema, gate=None):
    """With a gate, the description arrives only once it is set."""
    function = {"description": "Finds [/it] by number.", "response": schema}
    body = json.dumps({"clientFunction": function}).encode()
    server.routes[f"/tools/{name}"] = Response(iter([gate, body]) if gate else body)


def responses(request):
    (item,) = request.json["inputs"]
    return [answer["response"] for answer in item["toolResponses"]["toolResponses"]]


async def answered(server, number=1):
    """The responses in the request of this number, counting from 0."""
    await until(lambda: len(server.turns) > number)
    return responses(server.turns[number])


def command(code):
    return f"command = {json.dumps([sys.executable, '-c', code])}\n"


def write_profile(home, server, tools="", target=APP):
    profile = f'[profiles.shop]\ntarget = "{target}"\nendpoint = "{server.url}"\n{tools}'
    (home / "config.toml").write_text(profile, encoding="utf-8")


@asynccontextmanager
async def asked(home, server, tools="", target=APP, size=(120, 36), waits=True):
    """The screen after a first message. `waits` says that its calls will need the user."""
    write_profile(home, server, tools, target)
    async with open_screen("shop", size) as screen:
        await screen.say("Hello")
        if waits:
            await editing(screen)
        yield screen


async def editing(screen, response_open=False):
    await until(lambda: type(screen.app.focused).__name__ == "Editor", explain=lambda: screen.text)
    await screen.sees("More ^k")
    await until(lambda: response_open or not screen.session.busy)  # calls show before its end


async def burst(screen, *keys):
    """Keys with no pause between them. Those in a list are named; a string is typed."""
    for part in keys:
        for key in part:
            event = Key(key, key if isinstance(part, str) else None)
            event.set_sender(screen.app)
            screen.app.post_message(event)
    await screen.pilot.pause()
