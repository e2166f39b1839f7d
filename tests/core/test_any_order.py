"""Drives the core through sends, answers, stops, faults, kills and resumes, in any order."""

import asyncio
import json
import os
import tempfile
import threading
from collections import Counter
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from unittest.mock import patch

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from models.inputs import Answer, Say, SetVariables, words_in
from tests.support.frames import ces, paused
from tests.support.server import APP, Response, Server
from tui.core import outbox
from tui.core.flags import Flags
from tui.core.opening import SessionOpener
from tui.core.workspace import Workspace

REPLIES = st.sampled_from(["text", "by hand", "by command", "both", "refusal", "cut", "stall"])
PAUSES = st.sampled_from([0, 0.001, 0.004, 0.03])  # these vary where the next step strikes


def words_of(inputs):
    return " ".join(item.get("text", "") for item in inputs).split()


class Driver(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        home = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.stack.enter_context(patch.dict(os.environ, CALLBOARD_HOME=str(home)))
        self.stack.enter_context(patch.object(outbox, "TYPING_PAUSE_SECONDS", 0))
        self.server = self.stack.enter_context(Server())
        self.server.routes[":streamRunSession"] = self.respond
        self.runs = home / "runs"
        self.runs.touch()
        command = ["sh", "-c", f"cat >> {self.runs}; echo 1"]
        (home / "config.toml").write_text(
            f'[profiles.shop]\ntarget = "{APP}"\nendpoint = "{self.server.url}"\n'
            f"[profiles.shop.tools.auto]\nautomatic = true\ncommand = {json.dumps(command)}",
            "utf-8",
        )
        self.opener = SessionOpener(self.stack.enter_context(closing(Workspace(Flags(), True))))
        self.runner = self.stack.enter_context(asyncio.Runner())
        self.replies, self.gate, self.ids = [], threading.Event(), count()
        self.typed, self.staged, self.abandoned = [], [], []
        self.begin(self.opener.open("shop"))
        self.type_a_word()

    def respond(self, _):
        kind = self.replies.pop(0) if self.replies else "text"
        tools = {"by hand": ["manual"], "by command": ["auto"], "both": ["auto", "manual"]}
        if kind in tools:
            calls = [{"id": f"c{next(self.ids)}", "displayName": name} for name in tools[kind]]
            return Response(ces({"toolCalls": {"toolCalls": calls}}))
        if kind == "refusal":
            return Response({"error": {"code": 500, "message": "No."}}, 500)
        if kind == "stall":
            return Response(paused(ces("Wait"), self.gate))
        return Response(b'[{"outputs":' if kind == "cut" else ces("Fine."), cut=kind == "cut")

    def begin(self, session):
        """Note each record as it is added, since waiting for its commit would hide races."""
        self.session, self.records, extend = session, session.log.recent(), session.log.extend
        session.log.extend = lambda records: (self.records.extend(records), extend(records))
        self.runner.run(session.begin())

    def act(self, intent, pause=0):
        async def run():
            if asyncio.iscoroutine(result := intent()):
                await result
            if pause:
                await asyncio.sleep(pause)

        self.runner.run(run())

    def abandon(self):
        """Note the request under way: the server may read it after a later one."""
        if self.session.busy:
            latest = next(record for record in reversed(self.records) if record.kind == "sent")
            self.abandoned += words_of(latest.data["inputs"])

    @rule()
    def type_a_word(self):
        self.typed.append(word := f"w{len(self.typed)}")
        self.act(lambda: self.session.set_draft(f"{self.session.outbox.draft} {word}"), 0.001)
        self.act(self.session.log.flush)

    @rule()
    def stage_a_variable(self):
        self.staged.append(name := f"v{len(self.staged)}")
        self.act(lambda: self.session.stage(SetVariables({name: 1})))
        self.act(self.session.log.flush)

    @rule(replies=st.lists(REPLIES, min_size=1, max_size=2), pause=PAUSES, on=st.booleans())
    def send_the_draft(self, replies, pause, on):
        def send():
            draft = self.session.outbox.draft
            self.session.set_draft("")
            self.session.send(Say(draft))

        self.replies += replies
        self.type_a_word()
        self.act(send, pause)
        if on:
            self.type_a_word()

    @rule(how=st.sampled_from(["answer", "decline", "skip", "take back"]), pause=PAUSES)
    def deal_with_the_calls(self, how, pause):
        if not self.session.tools.unanswered:  # a precondition may not depend on timing
            return
        session, pending = self.session, self.session.tools.unanswered[-1]
        intents = {
            "answer": lambda: session.tools.answer(pending, Answer.result(pending.call, 1)),
            "decline": lambda: session.tools.decline("No."),
            "skip": session.skip_calls,
            "take back": lambda: session.take_back(1),
        }
        if not pending.exchange.answer:  # sending a failed answer again is the user's own choice
            self.act(intents[how], pause)

    @rule(pause=PAUSES)
    def let_the_server_go_on(self, pause):
        gate, self.gate = self.gate, threading.Event()
        self.act(gate.set, pause)

    @rule()
    def stop(self):
        self.act(lambda: self.abandon() or self.session.stop())

    @rule()
    def quit_and_resume(self):
        self.act(lambda: self.abandon() or self.session.aclose())
        self.begin(self.opener.resume(self.session.id))

    @rule()
    def kill_and_resume(self):
        """Nothing that the old session does from here on reaches the store or the server."""

        async def end_every_task():
            while others := asyncio.all_tasks() - {asyncio.current_task()}:
                for task in others:
                    if "subprocess" not in repr(task.get_coro()).lower():  # asyncio would hang
                        task.cancel()
                await asyncio.wait(others, timeout=0.05)
            await self.session.service.aclose()

        self.abandon()
        archive, self.session.log.archive = self.session.log.archive, None
        self.session.log.listeners.clear()
        self.runner.run(end_every_task())
        archive.append = lambda *_: None
        archive.release()
        self.begin(self.opener.resume(archive.id))

    @invariant()
    def every_word_stands_once_and_in_order(self):
        frames = [record.data for record in self.records if record.kind == "sent"]
        logged = [item for frame in frames for item in frame["inputs"]]
        box = self.session.outbox
        unsent = [item for message in (*box.queue, box.staged, box.preset) for item in message]
        assert [*words_of(logged), *words_in(unsent).split(), *box.draft.split()] == self.typed
        variables = [item.get("variables", {}) for item in logged]
        variables += [item.values for item in unsent if isinstance(item, SetVariables)]
        assert {name for values in variables for name in values} == set(self.staged)

    @invariant()
    def nothing_is_sent_or_run_twice_or_out_of_order(self):
        whole = (request for request in self.server.turns if request.body)  # a stop can cut one
        inputs = [item for request in whole for item in request.json["inputs"]]
        words = words_of(inputs)
        assert len(words) == len(set(words))
        words = [word for word in words if word not in self.abandoned]
        assert words == [word for word in self.typed if word in words]
        answered = Counter(
            answer["id"]
            for item in inputs
            for answer in item.get("toolResponses", {}).get("toolResponses", [])
        )
        ran = Counter(self.runs.read_text("utf-8").splitlines())
        assert max([*answered.values(), *ran.values()], default=1) == 1

    def teardown(self):
        self.gate.set()
        self.act(self.session.aclose)
        self.stack.close()


TestAnyOrder = Driver.TestCase
TestAnyOrder.settings = settings(
    max_examples=int(os.environ.get("ANY_ORDER_RUNS", "60")),
    stateful_step_count=25,
    phases=[Phase.generate],  # a race does not repeat on demand, so it cannot be shrunk
)
