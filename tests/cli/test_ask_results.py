import json
import re
from decimal import Decimal
from pathlib import Path

import pytest

from tests.cli.test_outcome import CAPPED, CHART, ERROR, FOLLOW_UPS, QUERYING, ROWS, THOUGHT
from tests.support.command import run
from tests.support.frames import buttons, calls, ces, inputs_of, result, said, sql
from tests.support.server import APP, DATA_AGENT


@pytest.fixture
def ask(server):
    return lambda *arguments: run("ask", "--endpoint", server.url, *arguments)


def turns_in(done):
    return [json.loads(line, parse_float=Decimal) for line in done.stdout.splitlines()]


def holds(turn, **expected):
    assert {key: turn[key] for key in expected} == expected


def test_json_gives_a_data_agents_turns_with_exact_values(server, ask):
    row = {"id": 2**63 + 1, "sum": "BIG", "note": "=1\u2028\x9b"}
    table = result("sales", [row], id="INTEGER", sum="NUMERIC", note="STRING")
    frames = [THOUGHT, sql("SELECT 1"), table, CHART, said("Sales **rose**."), FOLLOW_UPS]
    server.reply(json.dumps(frames).replace('"BIG"', "1234567890123456.78").encode())
    server.reply([said("Half"), {"error": {"code": 500, "message": "Broke"}}])
    done = ask(DATA_AGENT, "Sales?", "More?", "Never sent", "--format", "json")
    first, second = turns_in(done)
    holds(first, input="Sales?", text="Sales rose.", markdown="Sales **rose**.", sql=["SELECT 1"])
    holds(first, whole=True, failure=None, choices=[{"label": "More?", "utterance": "More?"}])
    assert first["charts"][0]["spec"] == {"mark": "bar"}
    (table,) = first["tables"]
    assert table["rows"] == [row | {"sum": Decimal("1234567890123456.78")}]
    assert [column["type"] for column in table["columns"]] == ["integer", "number", "text"]
    assert 0 <= first["timings"]["first_byte"] <= first["timings"]["total"]
    holds(second, text="Half", tables=[], whole=False, state="failed")
    assert (done.returncode, "Broke" in second["failure"]["server_words"]) == (1, True)


def test_json_gives_a_ces_agents_turns_in_the_documented_terms(server, ask):
    chunks = [
        {"agentTransfer": {"displayName": "Returns"}},
        {"toolCall": {"id": "s", "displayName": "find", "args": {}}},
        {"toolResponse": {"id": "s", "displayName": "find", "response": {"ok": True}}},
        {"updatedVariables": {"seen": 1}},
    ]
    server.reply(ces(calls("stock")))
    server.reply(
        ces("Four.", buttons("Buy"), {"diagnosticInfo": {"messages": [{"chunks": chunks}]}})
    )
    server.reply(ces(calls("pay")))
    done = ask(APP, "Hi", "Buy", "--var", "n=3", "--answer", "stock=4", "--format", "json")
    first, second = turns_in(done)
    holds(first, text="Four.", transfers=["Returns"], state="whole")
    holds(first, variables={"n": 3, "seen": 1}, changed_variables={"seen": 1})
    assert first["calls"] == [
        {"tool": "stock", "side": "client", "args": {"n": 7}, "result": {"output": 4}},
        {"tool": "find", "side": "server", "args": {}, "result": {"ok": True}},
    ]
    assert (done.returncode, second["state"], second["calls"][0]["result"]) == (3, "waiting", None)
    page = (Path(__file__).parents[2] / "docs" / "scripts.md").read_text("utf-8")
    documented = re.findall(r"^\| (`.*?) \|", page.partition("## A turn")[2], re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(documented))) == first.keys()


@pytest.mark.parametrize("query", [sql("B"), QUERYING])
@pytest.mark.parametrize("ending", [[ERROR], [ERROR, said("Sorry.")], [said("Sorry.")]])
def test_csv_is_never_the_result_of_an_earlier_query(server, ask, query, ending):
    server.reply([sql("A"), ROWS, query, *ending])
    done = ask(DATA_AGENT, "Hi", "--format", "csv")
    assert (done.returncode, done.stdout) == (1, "")


def test_a_capped_result_is_printed_and_exits_with_4(server, ask):
    server.reply([CAPPED])
    done = ask(DATA_AGENT, "Hi", "--format", "csv")
    assert (done.returncode, done.stdout.count("\n")) == (4, 5001)
    assert "may be incomplete" in done.stderr


def test_a_turn_with_no_answer_decides_the_exit_code_over_later_ones(server, ask):
    server.reply(ces({"progress": "Thinking"}))
    server.reply(ces("Wait.", calls("stock")))
    done = ask(APP, "One", "Two")
    assert (done.returncode, done.stdout) == (1, "Wait.\n")
    assert "no answer" in done.stderr
    assert "--answer stock=JSON" in done.stderr


def test_answers_for_one_tool_are_used_in_order_and_then_the_last_again(server, ask):
    for _ in range(3):
        server.reply(ces(calls("stock")))
    server.reply(ces("Thanks."))
    assert ask(APP, "Hi", "--answer", "stock=1", "--answer", "stock=2").returncode == 0
    answers = [inputs_of(turn)[0]["toolResponses"]["toolResponses"] for turn in server.turns[1:]]
    assert [answer["response"]["output"] for (answer,) in answers] == [1, 2, 2]
