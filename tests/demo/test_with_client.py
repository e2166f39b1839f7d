"""The demo, as Callboard's own client reads it."""

from contextlib import aclosing

import pytest
import soundfile
from msgspec import to_builtins

from models import events as ev
from models.inputs import Say
from models.records import Record
from models.targets import parse_target
from tui.config import Profile
from tui.conversation.log import Log
from tui.core.headless_call import headless_call
from tui.core.session import Session
from tui.demo.agents import AGENTS
from tui.demo.support.spoken import Spoken
from tui.services.connect import connect, new_start
from tui.services.translate import translator


def open_session(demo, agent):
    target, profile = parse_target(agent.target), Profile(target=agent.target, endpoint=demo.url)
    start = new_start(target, profile)
    log = Log([Record(0, "start", to_builtins(start))], translator)
    events = []
    log.listeners.append(events.extend)
    return Session(log, profile, connect(target, profile, start)), events


@pytest.mark.parametrize(("name", "payloads"), [("support", ["Loyalty card"]), ("analytics", [])])
async def test_nothing_but_the_custom_payload_is_left_as_raw_json(demo, name, payloads):
    waiting, asked, seen = list(AGENTS[name].suggestions), set(), []
    while waiting:
        asked.add(question := waiting.pop())
        session, events = open_session(demo, AGENTS[name])
        async with aclosing(session):
            session.send(Say(question))
            await session.idle()
        seen += events
        offered = {c.utterance for e in events if isinstance(e, ev.Choices) for c in e.choices}
        waiting += sorted(offered - asked - set(waiting))
    assert len(asked) > 12
    assert not [event for event in seen if isinstance(event, ev.Failed)]
    assert [event.label for event in seen if isinstance(event, ev.Payload)] == payloads


async def test_real_speech_in_a_call_is_one_utterance_and_gets_a_spoken_reply(demo, tmp_path):
    soundfile.write(tmp_path / "said.wav", *soundfile.read(Spoken.LOOK_UP.clip))
    session, events = open_session(demo, AGENTS["support"])
    async with aclosing(session), headless_call(session) as call:
        await call.say(tmp_path / "said.wav")
        await call.quiet()
    text = "".join(event.text for event in events if isinstance(event, ev.Text))
    assert text == f"{Spoken.FIRST_HEARD}\n\n{Spoken.PLANTS}"
    assert {ev.Heard, ev.Audio, ev.Cards} <= set(map(type, events))
