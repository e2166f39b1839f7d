"""The files in made_by_0_1_0 were written by that release, talking to its demo agents.

They are its store, answers.json and config, and each session's recording, scenario and text.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from models.outbox import AnswerText, Outbox
from tests.support.command import run
from tests.support.screen import open_screen
from tui.storage.saved_answers import NamedAnswers

MADE = Path(__file__).with_name("made_by_0_1_0")
LISTED = json.loads((MADE / "sessions.json").read_bytes())
IDS = {"support": LISTED[0]["id"], "analytics": LISTED[1]["id"]}
SHIPPED, UNSENT = AnswerText('{\n  "status": "shipped"\n}'), AnswerText('{"status": "lo')


@pytest.fixture(autouse=True)
def old_home(home):
    for name in ("sessions.db", "answers.json", "config.toml"):
        shutil.copy(MADE / name, home)


def words(text):
    return set(re.findall(r"\w+", text))


def test_the_store_lists_and_finds_what_it_did(store):
    listed = json.loads(run("sessions", "--format", "json").stdout)
    assert [{key: now[key] for key in LISTED[0]} for now in listed] == LISTED
    assert [summary.id for summary in store.search("bangla")] == [IDS["analytics"]]
    assert store.prompts("demo:support") == ["Show me some plants", "Where is order 1043?"]
    assert store.open(IDS["support"]).outbox() == Outbox("/etc is where I left it")


@pytest.mark.parametrize("name", IDS)
def test_a_session_and_its_recording_export_as_they_did(name):
    recording = MADE / f"{name}.jsonl"
    assert run("export", IDS[name], "--format", "recording").stdout == recording.read_text("utf-8")
    text = run("export", recording, "--format", "txt").stdout
    assert words((MADE / f"{name}.txt").read_text("utf-8")) - words(text) == set()


@pytest.mark.parametrize(
    ("target", "name"), [("garden", "support"), ("demo:analytics", "analytics")]
)
def test_the_config_loads_and_a_scenario_passes(target, name):
    done = run("check", target, MADE / f"{name}.toml")
    assert done.returncode == 0, done.stdout + done.stderr


async def test_resume_brings_back_the_draft_and_the_waiting_call():
    async with open_screen(opener=lambda host: host.resume(IDS["support"])) as screen:
        await screen.sees("//etc is where I left it")
        await screen.sees("f2 answer")
        await screen.press("f2")
        await screen.sees("ctrl+s send")
        await screen.press("ctrl+y")
        await screen.sees(UNSENT.text)


def test_the_answers_are_offered_to_every_agent_until_forgotten():
    one, other = NamedAnswers("one"), NamedAnswers("other")
    one.save("lookup_order", "mine", AnswerText("1"))
    offered = {"on its way": SHIPPED, "Last given": SHIPPED, "Typed, never sent": UNSENT}
    assert (other.read("lookup_order"), other.earlier("lookup_order")) == (offered, UNSENT)
    for name in offered:
        other.forget("lookup_order", name)
    assert one.read("lookup_order") == {"mine": AnswerText("1")}
    assert one.earlier("lookup_order") is None
