"""Responses for the loopback server, and what it was sent."""

from tests.support.server import APP
from tests.transport.frames import output

HI = '[[turn]]\nsay = "Hi"\n'
GREETED = HI + 'expect.contains = "hello"\n'


def says(text, **fields):
    return [output(text=text, turnCompleted=True, **fields)]


def calls(*arguments, tool="lookup"):
    made = [
        {"id": f"c{n}", "tool": f"{APP}/tools/{tool}", "displayName": tool, "args": args}
        for n, args in enumerate(arguments)
    ]
    return [output(toolCalls={"toolCalls": made})]


def traced(*chunks):
    return says("Done.", diagnosticInfo={"messages": [{"role": "agent", "chunks": list(chunks)}]})


def ends(reason):
    return [output(text="Bye."), output(endSession={"metadata": {"reason": reason}})]


def result(*rows):
    schema = {"fields": [{"name": name} for name in rows[0]]}
    return [{"systemMessage": {"data": {"result": {"schema": schema, "data": list(rows)}}}}]


def responses(request):
    (given,) = request.json["inputs"]
    return [each["response"] for each in given["toolResponses"]["toolResponses"]]
