import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.inputs import Say
from models.records import Start, latest_start
from models.sound import AudioFormat
from tests.translation.reading import conversation_of, json_with, kinds
from tui.services.analytics.logged import log_from_messages
from tui.services.ces.logged import log_from_conversation
from tui.services.saved import log_from_saved

ERROR = {"error": {"code": 403, "status": "PERMISSION_DENIED", "message": "No."}}
CALL = {"id": "1", "tool": "tools/find", "args": {}}


def at(second):
    return f"1970-01-01T00:00:{second:02}Z"


def asked(text, second):
    return {"timestamp": at(second), "userMessage": {"text": text}}


def answered(text, second):
    return {"timestamp": at(second), "systemMessage": {"text": {"parts": [text]}}}


def body(text, **more):
    return {"outputs": [{"text": text, **more}]}


def told(log):
    """Each turn's question and replies."""
    return [
        (
            turn.utterance and turn.utterance.inputs[0].text,
            [entry.text for entry in turn.entries if hasattr(entry, "pieces")],
        )
        for turn in conversation_of(log).turns
        if turn.utterance or turn.entries
    ]


MESSAGES = [asked("a", 1), answered("A", 4), asked("b", 9), answered("B", 9)]
STORY = [("a", ["A"]), ("b", ["B"])]


def test_stored_messages_become_timed_turns():
    log = log_from_messages(Start("analytics"), [{"message": message} for message in MESSAGES])
    assert told(log) == STORY
    assert [record.kind for record in log] == ["start", *["sent", "received", "done"] * 2]
    assert [record.at for record in log] == [1, 1, 4, 4, 9, 9, 9]


def test_saved_pages_are_read_oldest_first():
    newest_first = [{"messageId": "m", "message": message} for message in reversed(MESSAGES)]
    pages = [{"messages": newest_first[:3], "nextPageToken": "t"}, {"messages": newest_first[3:]}]
    assert told(log_from_saved(pages)) == STORY
    assert told(log_from_saved([newest_first[::-1]])) == STORY


def test_a_saved_request_gives_its_messages_and_no_secret():
    log = log_from_saved([{"messages": MESSAGES, "credentials": {"secret": "hush"}}])
    assert told(log) == STORY
    assert "hush" not in repr(log)


def test_text_is_a_delta_in_a_stream_unless_told_otherwise():
    stream = [[body("He"), body("y", turnCompleted=True)]]
    assert told(log_from_saved(stream)) == [(None, ["Hey"])]
    assert told(log_from_saved(stream, text_deltas=False)) == [(None, ["He", "y"])]
    assert told(log_from_saved([{"outputs": [{"text": "A"}, {"text": "B"}]}])) == [
        (None, ["A", "B"])
    ]


def test_the_audio_format_comes_from_the_argument_the_request_or_the_default():
    config = {"config": {"outputAudioConfig": {"audioEncoding": "MULAW", "sampleRateHertz": 8000}}}
    frames, chosen = [config, {"sessionOutput": {"audio": "AAAA"}}], AudioFormat("ALAW")
    assert latest_start(log_from_saved(frames[1:])).output_audio == AudioFormat("LINEAR16", 24_000)
    assert latest_start(log_from_saved(frames)).output_audio == AudioFormat("MULAW", 8000)
    assert latest_start(log_from_saved(frames, output_audio=chosen)).output_audio == chosen


def test_questions_come_from_the_requests_or_else_the_traces():
    def response(question):
        trace = {"messages": [{"role": "user", "chunks": [{"text": question}]}]}
        return body(question.upper(), turnCompleted=True, diagnosticInfo=trace)

    assert told(log_from_saved([response("a"), response("b")])) == STORY
    requests = [{"inputs": [{"text": "a"}]}, {"realtimeInput": {"text": "b"}}]
    assert told(log_from_saved([requests[0], response("a"), requests[1], response("b")])) == STORY


def test_a_bare_call_and_a_bare_answer_are_shown():
    assert conversation_of(log_from_saved([CALL])).pending[0].call.name == "find"
    answer = {"toolResponses": {"toolResponses": [{"tool": "tools/find", "response": {"n": 1}}]}}
    (note,) = conversation_of(log_from_saved([{"inputs": [answer]}])).turn.entries
    assert note.text == 'find was answered with {"n":1}'


@pytest.mark.parametrize(
    ("values", "cut", "kind"),
    [
        ([ERROR], False, "refused"),
        ([[MESSAGES[1], ERROR]], False, "stream"),
        (MESSAGES, True, "cut"),
    ],
)
def test_failures(values, cut, kind):
    turn = conversation_of(log_from_saved(values, cut=cut)).turn
    assert (turn.state, turn.entries[-1].failure.kind) == ("failed", kind)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([[]], "no messages"),
        ([{"name": "x", "version": 1}], "found the keys name, version"),
        ([7], "found 7"),
        ([body("a"), MESSAGES[0]], "mixes"),
    ],
)
def test_anything_else_is_refused_with_the_cause(values, cause):
    with pytest.raises(InputError, match=cause):
        log_from_saved(values)


LOGGED = [
    {"role": "user", "eventTime": at(1), "chunks": [{"transcript": " Where?"}]},
    {"role": "Shop", "chunks": [{"toolCall": CALL}]},
    {"role": "user", "chunks": [{"toolResponse": {"id": "1", "response": {"n": 1}}}]},
    {"role": "Shop", "eventTime": at(3), "chunks": [{"text": "Here."}, {"transcript": "Here."}]},
    {"role": "Shop", "eventTime": at(3), "chunks": [{"text": "More?"}]},
]


@pytest.mark.parametrize(
    "logged", [{"turns": [{"messages": LOGGED}] * 2}, {"messages": LOGGED * 2}]
)
def test_a_logged_conversation_shows_its_calls_as_answered(logged):
    for log in (log_from_conversation(Start("ces"), logged), log_from_saved([logged])):
        conversation = conversation_of(log)
        assert told(log) == [("Where?", ["Here.", "More?"])] * 2
        assert conversation.turn.utterance.inputs == (Say("Where?"),)
        assert kinds(conversation.turn.entries) == ["ToolExchange", "Reply", "Reply"]
        assert (conversation.pending, conversation.turns[1].seconds) == ([], 2)


KEYS = "outputs inputs messages message turns chunks role text error code config userMessage"
KEYS += " realtimeInput sessionOutput diagnosticInfo rootSpan timestamp tool args"


@given(st.lists(json_with(KEYS.split()), max_size=3), st.sampled_from([body("a"), MESSAGES[0]]))
def test_any_json_opens_or_is_refused(values, known):
    try:
        log = log_from_saved([known, *values])
    except InputError as error:
        assert "mixes" in str(error)
    else:
        assert conversation_of(log).turn.state != "running"
        assert [record.at for record in log] == sorted(record.at for record in log)
