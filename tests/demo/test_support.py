from base64 import b64decode, b64encode
from io import BytesIO

import numpy as np
import pytest
import soundfile
from google.cloud import ces_v1
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from tests.demo.talking import APP, answers, conforms, new_session, run
from tui.demo.agents import AGENTS
from tui.demo.server import DemoServer
from tui.demo.support.spoken import Spoken

DOCTOR = "Why are my tomato leaves yellow?"


def look_up(http, response):
    return run(http, answers(run(http, "Where is order 1042?").calls, response))


def test_the_choices_alone_tour_every_kind_of_output(http):
    agent = AGENTS["support"]
    waiting, turns = list(agent.suggestions), {}
    while waiting:
        if (question := waiting.pop()) in turns:
            continue
        turn = turns[question] = run(http, question, includeProgressUpdate=True)
        assert Spoken.UNKNOWN not in turn.text, question
        assert turn.all("turnCompleted") == [True] and "diagnosticInfo" in turn[-1]
        if turn.calls:
            turn = run(http, answers(turn.calls, *[{"status": "shipped"}] * len(turn.calls)))
        assert turn.choices or turn.all("endSession"), question
        waiting += turn.choices
    outputs = [output for turn in turns.values() for output in turn]
    assert {key for output in outputs for key in output} >= {
        *("text", "toolCalls", "payload", "citations", "googleSearchSuggestions"),
        *("image", "progress", "endSession"),
    }
    assert {output["payload"].get("type") for output in outputs if "payload" in output} == {
        *("quick_actions", "product_detail_carousel", "order_summary", "loyalty_card", None)
    }


def test_the_presentation_runs_in_one_session_and_ends_it(http):
    session = new_session()
    turns = [run(http, line, session=session) for line in AGENTS["support"].lines]
    assert not any(Spoken.UNKNOWN in turn.text for turn in turns)
    assert [turn[0]["turnIndex"] for turn in turns] == list(range(1, len(turns) + 1))
    assert turns[-1].all("endSession") == [{"metadata": {"reason": "customer_said_goodbye"}}]
    refused = http.post(f"{session}:runSession", json={"inputs": [{"text": "Hello"}]})
    assert refused.json()["error"]["status"] == "FAILED_PRECONDITION"


@pytest.mark.parametrize(
    ("question", "orders"),
    [
        ("Where is order 1042?", ["1042"]),
        ("WHERE’S MY ORDER #007", ["007"]),
        ("track order 1,042", ["1042"]),
        ("77", ["77"]),
        ("Where are orders 1042,1043 and 1042?", ["1042", "1043"]),
        ("Where is my order?", []),
    ],
)
def test_order_numbers_become_calls(http, question, orders):
    turn = run(http, question)
    assert [call["args"]["order_id"] for call in turn.calls] == orders
    assert Spoken.UNKNOWN not in turn.text


@pytest.mark.parametrize(
    "question",
    [
        "Cancel order 1042",
        "What is 2 + 2?",
        "Don't book a delivery",
        "Why are my roses yellow?",
        "Show me a picture of a cat",
        "Which plants are toxic?",
        "注文はどこですか",
        "",
        pytest.param("order 1 " * 100_000, id="long"),
    ],
)
def test_a_stray_keyword_gets_an_honest_answer(http, question):
    turn = run(http, question)
    assert turn.text.startswith(Spoken.UNKNOWN) and turn.choices


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (
            {"status": "shipped", "eta": "2027-01-06"},
            "marked **shipped** and is due **2027-01-06**",
        ),
        ({"output": {"status": "on_a_boat"}}, "marked **on_a_boat**"),
        ({"output": [1, None]}, "**1; null**"),
        ({"weight": 12345678901234567890}, "- **weight**: 12345678901234567890"),
        ({"slot": {"time": "morning", "day": "Friday"}}, "booked for **Friday morning**"),
        ({}, "**{}**"),
        ({"error": "no database", "status": "lost"}, "an error: **no database**"),
    ],
)
def test_the_reply_uses_the_answer(http, response, said):
    turn = look_up(http, response)
    assert "Order 1042" in turn.text and said in turn.text and not turn.calls


@given(status=st.text("ab1*_`[]()<>!&;#\\|~-:", min_size=1, max_size=12))
def test_an_answer_is_never_read_as_markdown(http, status):
    text = look_up(http, {"status": status}).text
    tokens = MarkdownIt().enable("strikethrough").parseInline(text)[0].children
    assert "".join(token.content for token in tokens).endswith(f"is marked {status}.")


def test_a_fresh_server_takes_the_answers_and_a_lost_order_brings_another_call(http):
    with DemoServer(pace=0) as earlier:
        body = {"inputs": [{"text": "Where are orders 5 and 6?"}]}
        reply = http.post(f"{earlier.url}/v1/{new_session()}:runSession", json=body).json()
    calls = reply["outputs"][-1]["toolCalls"]["toolCalls"]
    turn = run(http, answers(calls, {"error": "timeout"}, {"status": "lost"}))
    assert "Order 5 came back with an error" in turn.text
    assert [(c["displayName"], c["args"]) for c in turn.calls] == [
        ("send_replacement", {"order_id": "6"})
    ]
    assert "as order **9**" in run(http, answers(turn.calls, {"new_order_id": "9"})).text


@pytest.mark.parametrize("name", ["lookup_order", "send_replacement", "book_delivery"])
def test_tools_describe_themselves_both_ways(http, name):
    tool = conforms(http.get(f"{APP}/tools/{name}").json(), ces_v1.Tool)
    schemas = http.post(f"{APP}:retrieveToolSchema", json={"tool": tool["name"]}).json()
    conforms(schemas, ces_v1.RetrieveToolSchemaResponse)
    assert schemas["outputSchema"] == tool["clientFunction"]["response"]


def test_text_comes_in_deltas_only_when_asked_for_and_streamed(http):
    question = "Plan a vegetable bed"
    [whole] = run(http, question).all("text")
    deltas = run(http, question, enableTextStreaming=True).all("text")
    assert len(deltas) > 20 and "".join(deltas) == whole
    assert run(http, question, method="runSession", enableTextStreaming=True).all("text") == [whole]


def test_citations_count_bytes(http):
    turn = run(http, DOCTOR)
    anchor = turn.all("citations")[0]["inlineCitations"][-1]
    cited = turn.text.encode()[anchor["startIndex"] : anchor["endIndex"]].decode()
    assert cited.startswith("Big varieties") and cited.endswith("week.") and not cited.isascii()


def test_traces_hold_the_transfer_and_the_guardrail(http):
    trace = run(http, DOCTOR)[-1]["diagnosticInfo"]
    kinds = [kind for message in trace["messages"] for kind in message["chunks"][0]]
    assert kinds[:5] == ["text", "agentTransfer", "toolCall", "toolResponse", "updatedVariables"]
    assert trace["messages"][-1]["role"] == "Plant doctor"
    span = run(http, "Can I have a discount?")[-1]["diagnosticInfo"]["rootSpan"]["childSpans"][0]
    assert span["name"] == "Guardrail" and span["attributes"]["triggered"]
    quiet = run(http, DOCTOR, excludeDiagnosticInfo=True)
    assert not quiet.all("diagnosticInfo") and not quiet.all("progress")


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ([{"event": {"event": "session_start"}}], Spoken.WELCOME),
        ([{"variables": {"customer_name": "Zoë"}}, {"event": {"event": "sys.welcome"}}], "Zoë"),
        ([{"event": {"event": "frost"}}], "**frost**"),
        ([{"variables": {"soil": "clay"}}], "**soil**: clay"),
        ([{"dtmf": "42#"}], "**42#**"),
        ([{"dtmf": "1"}], Spoken.LOOK_UP),
        ([{"blob": {"mimeType": "text/csv", "data": b64encode(b"a,b").decode()}}], "csv, 3 bytes"),
    ],
)
def test_every_input_is_acknowledged(http, inputs, said):
    assert said in run(http, *inputs).text


def test_a_history_restores_the_variables_and_the_count(http):
    history = [{"role": "user", "chunks": [{"updatedVariables": {"customer_name": "Zoë"}}]}]
    turn = run(http, "Hello", historicalContexts=history)
    assert "Zoë" in turn.text and turn[0]["turnIndex"] == 2


def test_the_picture_opens(http):
    [image] = run(http, "Show me a sunflower").all("image")
    assert Image.open(BytesIO(b64decode(image["data"]))).format == "PNG" and image["altText"]


def test_each_clip_says_its_sentence_and_all_are_small():
    for sentence in Spoken:
        with soundfile.SoundFile(sentence.clip) as clip:
            assert clip.title == sentence, "run scripts/make-demo-speech"
    assert sum(path.stat().st_size for path in Spoken.MENU.clip.parent.iterdir()) < 1_200_000


@pytest.mark.parametrize(
    ("encoding", "subtype", "rate"),
    [("LINEAR16", "PCM_16", 24_000), ("MULAW", "ULAW", 8_000), ("ALAW", "ALAW", 44_100)],
)
def test_speech_comes_in_the_format_asked_for(http, encoding, subtype, rate):
    audio = {"audioEncoding": encoding, "sampleRateHertz": rate}
    data = b"".join(map(b64decode, run(http, "order 1", outputAudioConfig=audio).all("audio")))
    heard, _ = soundfile.read(
        BytesIO(data), samplerate=rate, channels=1, format="RAW", subtype=subtype
    )
    clip, clip_rate = soundfile.read(Spoken.LOOK_UP.clip)
    assert len(heard) / rate == pytest.approx(len(clip) / clip_rate, abs=0.001)
    expected = np.interp(np.arange(len(heard)) * clip_rate / rate, np.arange(len(clip)), clip)
    assert np.corrcoef(heard, expected)[0, 1] > 0.95
