import asyncio
import sys
from contextlib import closing

import pytest

from models.inputs import Say
from tests.support.frames import ces, said
from tests.support.server import DATA_AGENT
from tests.support.waiting import until
from tests.voice.switchboard import open_session
from tui.cli.ask.printing import Printer
from tui.render.charts import ChartRenderer


async def test_a_terminal_gets_each_paragraph_once_when_groups_interleave(
    server, capsys, monkeypatch
):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    session, printed = open_session(server.url, DATA_AGENT), []

    def shows(word):
        printed.extend(capsys.readouterr().out.split())
        return any(word in piece for piece in printed)

    async def turn():
        session.log.add("sent", session.service.frame([Say("go")]))
        session.log.add("received", said("Alpha", groupId=0))
        session.log.add("received", said("Beta\n\nGamma\n\nDelta", groupId=1))
        await until(lambda: shows("Beta"))
        session.log.add("received", said("Omega", groupId=0))
        session.log.add("done")
        await session.log.flush()

    with closing(ChartRenderer()) as charts:
        await Printer(session, "text", charts).follow(turn())
    shows("Omega")
    assert printed == ["Alpha", "Beta", "Gamma", "Delta", "Omega"]


@pytest.mark.parametrize("first", ["Passing you on.", "Hello.\n\nPassing you on."])
async def test_a_terminal_gets_the_words_of_two_sub_agents_apart(
    server, capsys, monkeypatch, first
):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    session, second = open_session(server.url), "You owe £5.\n\nPay by May.\n\nThanks."
    messages = [
        {"role": "Root", "chunks": [{"text": first}, {"agentTransfer": {"displayName": "Bills"}}]},
        {"role": "Bills", "chunks": [{"text": second}]},
    ]

    async def turn():
        session.log.add("sent", session.service.frame([Say("go")]))
        trace = {"diagnosticInfo": {"messages": messages}, "turnCompleted": True}
        for frame in ces(first, second, trace):
            session.log.add("received", frame)
            await session.log.flush()
            await asyncio.sleep(0)  # the printer runs
        session.log.add("done")
        await session.log.flush()

    with closing(ChartRenderer()) as charts:
        await Printer(session, "text", charts).follow(turn())
    assert capsys.readouterr().out == f"{first}\n\n{second}\n"
