import pytest

from tests.support.frames import buttons, calls, ces, result, said, sql
from tui.conversation.log import Log
from tui.conversation.outcome import outcome_of
from tui.services.saved import log_from_saved
from tui.services.translate import translator

ASKED = {"userMessage": {"text": "How many?"}}
ERROR = {"systemMessage": {"error": {"text": "Unrecognized name: x"}}}
CHARTING = {"systemMessage": {"chart": {"query": {"dataResultName": "n"}}}}
CHART = {"systemMessage": {"chart": {"result": {"vegaConfig": {"mark": "bar"}}}}}
EXAMPLE = {"systemMessage": {"exampleQueries": {"exampleQueries": [{"sqlQuery": "B"}]}}}
LOOKER = {"systemMessage": {"data": {"generatedLookerQuery": {"model": "shop"}}}}
JOB = {"systemMessage": {"data": {"bigQueryJob": {"projectId": "p", "jobId": "j"}}}}
QUERYING = {"systemMessage": {"data": {"query": {"question": "And by month?"}}}}
ROWS = result("n", [{"n": "4"}], n="INTEGER")
CAPPED = result("n", [{"n": "4"}] * 5000, n="INTEGER")
THOUGHT, FOLLOW_UPS = said("Hm", kind="THOUGHT"), said("More?", kind="FOLLOWUP_QUESTIONS")
HELLO, EVENT = {"inputs": [{"text": "Hello"}]}, {"inputs": [{"event": {"event": "ping"}}]}
SILENCE = ces({"turnCompleted": True})


@pytest.mark.parametrize(
    ("frames", "exit_code"),
    [
        ([ASKED, sql("A"), ROWS], 0),
        ([ASKED, ERROR, said("Four.")], 0),
        ([ASKED, sql("A"), ERROR, sql("B"), ROWS, said("Four.")], 0),
        ([ASKED, sql("A"), ERROR, sql("A"), ROWS], 0),
        ([ASKED, sql("A"), ROWS, CHARTING, ERROR, said("Four.")], 0),
        ([ASKED, sql("A"), ROWS, sql("A again"), CHART], 0),
        ([ASKED, sql("A"), ROWS, EXAMPLE], 0),
        ([ASKED, sql("A"), ROWS, QUERYING, ROWS, said("Four.")], 0),
        ([ASKED, sql("A"), ROWS, QUERYING, sql("A"), JOB, CHARTING, CHART], 0),
        ([ASKED, sql("A"), ROWS, QUERYING, CHART], 0),
        ([ASKED, QUERYING, said("Which year do you mean?")], 0),
        ([ASKED, sql("A"), ROWS, QUERYING, said("Here they are by month.")], 4),
        ([ASKED, sql("A"), ROWS, QUERYING, ERROR, said("Sorry.")], 1),
        ([ASKED, ERROR], 1),
        ([ASKED, ERROR, FOLLOW_UPS], 1),
        ([ASKED, ERROR, said("I couldn’t reach the data."), said("What else can I do?")], 1),
        ([ASKED, ERROR, said("Sorry, one moment."), sql("A"), ROWS, said("Four failed.")], 0),
        ([ASKED, sql("A"), said("That is the SQL.")], 0),
        ([ASKED, sql("A"), said("I was unable to run it.")], 4),
        ([ASKED, sql("A"), ROWS, CHARTING, ERROR, said("Sorry, there is no chart.")], 4),
        ([ASKED, sql("A"), JOB, said("Here are the results.")], 4),
        ([ASKED, THOUGHT], 1),
        ([ASKED, THOUGHT, FOLLOW_UPS], 1),
        ([ASKED, THOUGHT, said(" ")], 1),
        ([ASKED, sql("A"), ERROR, said("Sorry.")], 1),
        ([ASKED, sql("A"), ROWS, sql("B"), ERROR, said("Sorry.")], 1),
        ([ASKED, sql("A"), ERROR, CHARTING, ERROR, said("Sorry.")], 1),
        ([ASKED, sql("A"), ROWS, sql("B"), said("Sorry.")], 4),
        ([ASKED, sql("A"), ROWS, LOOKER, said("Sorry.")], 4),
        ([ASKED, sql("A"), ROWS, CHARTING, ERROR], 4),
        ([ASKED, sql("A"), CAPPED, said("Many.")], 4),
        ([HELLO, *ces(buttons("Yes"))], 0),
        ([HELLO, *ces({"endSession": {}})], 0),
        ([EVENT, *SILENCE], 0),
        ([HELLO, *SILENCE], 1),
        ([EVENT, *ces({"progress": "Thinking"})], 1),
        ([HELLO, *ces("Half"), {"error": {"code": 500}}], 1),
        ([HELLO, *ces(calls("stock"))], 3),
    ],
)
def test_only_a_whole_answer_has_exit_code_0(frames, exit_code):
    turn = Log(log_from_saved(frames), translator).conversation.turn
    outcome = outcome_of([turn])
    assert (outcome.exit_code, bool(outcome.reason)) == (exit_code, bool(exit_code))
