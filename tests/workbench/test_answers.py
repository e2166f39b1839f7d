import datetime
import json
import sys

import psutil
import pytest
from hypothesis import given

from models.errors import CallboardError, InputError
from models.inputs import Answer, ToolCall
from models.outbox import AnswerText
from models.records import Start
from tests.support.processes import has_child
from tests.support.waiting import until
from tests.workbench.test_form import VALUES, same
from tui.answer_json import answer_text, parse_answer
from tui.config import Tool
from tui.conversation.state import Conversation
from tui.core.prepared_answers import PreparedAnswers, parsed_answer
from tui.core.tool_command import run_back_end
from tui.render.lines import clean
from tui.storage.saved_answers import NamedAnswers

CONVERSATION = Conversation(Start("ces", remote_id="s-1"))
CALL = ToolCall("lookup", {"id": "$(echo 1); é"}, "c1")


async def run(code, **settings):
    tool = Tool(command=[sys.executable, "-c", code], automatic=True, **settings)
    return parsed_answer(CALL, await run_back_end(tool, CALL, CONVERSATION), "The output")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{\r\n  "a": shipped}', "line 2, column 8"),
        ('{"a": 1,}', "line 1, column [89]"),
        ('["NaN", NaN]', "column 9: JSON has no NaN"),
        ("-Infinity", "JSON has no -Infinity"),
        ("[0.1234567890123456789]", "column 2: this number would lose digits"),
        ("1e999", "would lose digits"),
        ("1e-" + "9" * 30, "would lose digits"),
        ("9" * 5000, "would lose digits"),
        ('{"a": {"a": 1}, "\\u0061": 2}', "column 17: this name is given twice"),
        ("[" * 100_000, "column 65: nested deeper"),
        ("1" + " " * (1 << 20), "limit of 1 MB"),
        ("", "line 1, column 1"),
    ],
    ids=range(12),
)
def test_bad_json_is_pointed_at(text, words):
    with pytest.raises(InputError, match=words):
        parse_answer(text)


def test_json_as_people_save_it():
    text = '\ufeff{\r\n"id": 12345678901234567890123, "price": 19.90, "big": 1E3}\r\n\r\n'
    assert parse_answer(text) == {"id": 12345678901234567890123, "price": 19.9, "big": 1000}


@given(VALUES)
def test_text_for_the_editor_is_harmless_and_exact(value):
    value = [value, "\x1b\x9b\u202e\u2028\ud800"]
    text = answer_text(value)
    assert clean(text) == text and same(parse_answer(text), value)


def test_given_answers_outrank_automatic_ones_and_others_need_a_person():
    answers = {"ok": {"eta": datetime.date(2027, 1, 6)}}
    tools = {"lookup": Tool(answers=answers, automatic="ok")}
    assert PreparedAnswers(tools).take(CALL).response == {"eta": "2027-01-06"}
    assert PreparedAnswers(tools, {"lookup": [None]}).take(CALL).response == {"output": None}
    assert not PreparedAnswers({"lookup": Tool(answers=answers, command=["x"])}).has(CALL)


async def test_a_command_reads_the_call_and_gets_no_token(monkeypatch):
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", "secret")
    answer = await run(
        "import json, os, sys; call = json.load(sys.stdin.buffer)\n"
        "print(json.dumps([call, os.environ.get('CALLBOARD_ACCESS_TOKEN')]))"
    )
    call = {"name": "lookup", "id": "c1", "args": CALL.args, "session": "s-1", "variables": {}}
    assert answer == Answer(CALL, {"output": [call, None]})


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("raise SystemExit('no database')", "status 1. no database"),
        ("print('fine')", "line 1, column 1"),
        ("import os; os.write(1, bytes([255]))", "UTF-8"),
        ("while True: print('1' * 9999)", "more than 1 MB"),
    ],
)
async def test_a_failing_command_says_why(code, words):
    with pytest.raises(CallboardError, match=words):
        await run(code)


async def test_a_missing_command_says_so(tmp_path):
    tool = Tool(command=[str(tmp_path / "absent")], automatic=True)
    with pytest.raises(CallboardError, match="did not start"):
        await run_back_end(tool, CALL, CONVERSATION)


async def test_a_slow_command_is_stopped():
    with pytest.raises(CallboardError, match=r"stopped after 0\.2 s"):
        await run("import time; time.sleep(59)", timeout=0.2)
    await until(lambda: not has_child(psutil.Process(), "sleep(59)"))


def test_saved_answers_are_private_and_a_damaged_file_is_not_written_over(home):
    saved, path = NamedAnswers("shop"), home / "answers.json"
    saved.save("lookup", "lost", AnswerText("{}"))
    assert saved.read("lookup") == {"lost": AnswerText("{}")}
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0
    path.write_text(json.dumps({"lookup": 3}), encoding="utf-8")
    with pytest.raises(InputError, match="damaged"):
        saved.save("lookup", "other", AnswerText("{}"))
    assert path.read_text(encoding="utf-8") == '{"lookup": 3}'
