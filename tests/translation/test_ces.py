import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import events as ev
from models.inputs import Attach, Dtmf, Say, SetVariables, Trigger
from tests.translation.reading import Reader, conversation_of, kinds, only

CALL = {"id": "c1", "tool": "apps/a/tools/77", "displayName": "find_shop", "args": {"zip": "1"}}


def calls(*given):
    return {"toolCalls": {"toolCalls": list(given)}}


def trace(*chunks, time="2026-03-01T10:00:00Z"):
    return {"diagnosticInfo": {"messages": [{"role": "A", "eventTime": time, "chunks": [*chunks]}]}}


@pytest.fixture
def reader():
    return Reader("ces")


@pytest.mark.parametrize("deltas", [True, False])
def test_text_is_a_delta_as_the_start_says(deltas):
    events = Reader("ces", text_deltas=deltas).outputs({"text": "<b> a", "turnCompleted": True})
    assert events == [ev.Text("<b> a", deltas)]


def test_inputs_are_decoded(reader):
    image = {"mimeType": "image/png", "data": "YQ==", "altText": "leaf.png"}
    given = [{"variables": {"a": 1}}, {"event": {"event": "hi"}}, {"text": "x"}, {"dtmf": "1#"}]
    inputs = (SetVariables({"a": 1}), Trigger("hi"), Say("x"), Dtmf("1#"))
    assert reader.send(*given, {"image": image}) == [
        ev.Sent((*inputs, Attach("image/png", b"a", "leaf.png")))
    ]
    assert reader.send({"audio": "AAE="}) == [
        ev.Audio(b"\0\1", ev.AudioFormat(rate=16_000), "user")
    ]


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ({"tool": "apps/a/tools/77", "displayName": "find_shop"}, "find_shop"),
        ({"tool": "apps/a/tools/77"}, "77"),
        ({"toolsetTool": {"toolset": "apps/a/toolsets/s", "toolId": "list"}}, "list"),
    ],
)
def test_an_answer_that_echoes_the_address_settles_its_call(reader, address, name):
    ((call,),) = (event.calls for event in reader.outputs(calls({"id": "c", **address})))
    assert (call.name, call.address) == (name, address)
    reader.send({"toolResponses": {"toolResponses": [{"id": "c", **address, "response": {}}]}})
    assert conversation_of(reader.log).turn.entries[0].state == "answered"


def test_text_and_calls_outlive_a_malformed_trace(reader):
    broken = {"diagnosticInfo": {"messages": 5, "rootSpan": {"name": "root"}}}
    events = reader.outputs({"text": "Hm.", **calls(CALL), **broken})
    assert kinds(events) == ["Text", "ToolCalls", "Payload", "Traced"]
    assert events[2] == ev.Payload("Malformed output", {"diagnosticInfo": {"messages": 5}})


def test_unknown_fields_are_shown_at_any_depth_but_in_a_trace(reader):
    output = {"video": {}, **calls(CALL | {"hurry": 1}), "diagnosticInfo": {"executionSteps": [1]}}
    assert [event.value for event in only(ev.Payload, reader.outputs(output))] == [
        {"video": {}, "toolCalls": {"toolCalls": [{"hurry": 1}]}}
    ]


def test_progress_pictures_and_context(reader):
    image = {"data": "YQ==", "mimeType": "image/png", "altText": "A"}
    assert reader.outputs(
        {"progress": "Looking"}, {"image": image, "context": [{"@type": "t"}]}
    ) == [
        ev.Thought("Looking"),
        ev.Picture(b"a", "image/png", "A"),
        ev.Traced(context=({"@type": "t"},)),
    ]


def test_citations_keep_byte_offsets_and_drop_indices_that_lead_nowhere(reader):
    cited = {
        "citedChunks": [{"uri": "https://example.com", "requiresAttribution": True}],
        "inlineCitations": [{"endIndex": 6, "citedChunkIndices": [0, 4, -1]}, {"endIndex": 2}],
    }
    source = ev.CitedSource("https://example.com", "https://example.com", required=True)
    assert reader.outputs({"citations": cited}) == [ev.Citations((source,), (ev.Anchor(6, (0,)),))]


def test_search_suggestions_fall_back_on_the_links_in_their_html(reader):
    html = '<style>a{}</style><a href="https://g.test/?q=a&amp;b">rose <b>care</b></a> more'
    queries = [{"query": "q", "uri": "https://g.test/q"}]
    assert reader.outputs(
        {"googleSearchSuggestions": {"htmls": [html]}},
        {"googleSearchSuggestions": {"htmls": [html], "webSearchQueries": queries}},
        {"googleSearchSuggestions": {"htmls": ["<![odd"]}},
    ) == [
        ev.SearchSuggestions((ev.Link("rose care", "https://g.test/?q=a&b"),)),
        ev.SearchSuggestions((ev.Link("q", "https://g.test/q"),)),
        ev.Payload("Search suggestions", ["<![odd"]),
    ]


def test_a_trace_gives_server_steps_but_no_text(reader):
    first, second = ({"id": key, "displayName": "stock"} for key in "ab")
    assert reader.outputs(
        trace(
            {"text": "Hello"},
            {"toolCall": first | {"args": {"n": 1}}},
            {"toolCall": second | {"args": {"n": 2}}},
            {"toolResponse": second | {"response": {"left": 20}}},
            {"toolResponse": first | {"response": {"left": 10}}},
            {"agentTransfer": {"targetAgent": "apps/a/agents/billing"}},
            {"defaultVariables": {"x": 0}},
            {"updatedVariables": {"x": 1}},
        )
    ) == [
        ev.ServerTool("stock", {"n": 1}, {"left": 10}, replies_after=0),
        ev.ServerTool("stock", {"n": 2}, {"left": 20}, replies_after=0),
        ev.Transfer("billing", replies_after=0),
        ev.VariablesChanged({"x": 0}, defaults=True),
        ev.VariablesChanged({"x": 1}),
        ev.Traced(speakers=("A",)),
    ]


def test_calls_without_ids_pair_up_in_order(reader):
    use = {"displayName": "roll"}
    answers = ({"toolResponse": use | {"response": {"n": n}}} for n in (3, 5))
    events = reader.outputs(trace({"toolCall": use}, {"toolCall": use}, *answers))
    assert [event.response for event in events] == [{"n": 3}, {"n": 5}]


def test_a_client_call_never_shows_as_a_server_tool(reader):
    assert kinds(reader.outputs(trace({"toolCall": CALL}), calls(CALL))) == ["ToolCalls"]
    assert reader.outputs(trace({"toolResponse": {"id": "c1", "response": {}}})) == []


def test_a_trace_that_repeats_the_turn_shows_only_what_is_new(reader):
    steps = ({"agentTransfer": {"displayName": "B"}}, {"toolCall": {"id": "s", "tool": "t"}})
    assert kinds(reader.outputs(trace(*steps))) == ["Transfer", "ServerTool"]
    assert kinds(reader.outputs(trace(*steps, {"updatedVariables": {"a": 1}}))) == [
        "VariablesChanged"
    ]
    reader.send({"text": "again"})
    assert kinds(reader.outputs(trace(*steps))) == ["Transfer", "ServerTool"]


def test_spans(reader):
    times = {"startTime": "1970-01-01T00:00:10.000000001Z", "endTime": "1970-01-01T01:00:12+01:00"}
    root = {"name": "root", **times, "childSpans": [{"duration": "0.25s"}, {"startTime": "soon"}]}
    assert reader.outputs({"diagnosticInfo": {"rootSpan": root}}) == [
        ev.Traced(ev.Span("root", 10, 2, children=(ev.Span("", duration=0.25), ev.Span(""))))
    ]


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ({"endSession": {}}, ""),
        ({"endSession": {"metadata": {"session_escalated": True}}}, "escalated"),
        ({"payload": {"transferToDialogflow": "x"}}, "transferred to Dialogflow"),
        (trace({"payload": {"transferToNga": "x"}}), "transferred to another app"),
        (trace({"toolCall": {"displayName": "end_session", "args": {"reason": "bye"}}}), "bye"),
    ],
)
def test_a_session_ends_once_and_last(reader, output, reason):
    events = reader.outputs(output, {"text": "Bye"}) + reader.outputs(output, {"endSession": {}})
    assert [event.reason for event in only(ev.Ended, events)] == [reason]
    assert kinds(events)[-2:] == ["Text", "Ended"]


def test_a_later_ending_adds_only_its_news(reader):
    reader.outputs({"endSession": {"metadata": {"reason": "bye"}}})
    (more,) = reader.outputs({"endSession": {"metadata": {"reason": "bye", "params": {"a": 1}}}})
    assert more.value == {"params": {"a": 1}}


@given(st.text(st.characters(exclude_categories=()), max_size=8), st.booleans())
def test_bare_text_reads_as_it_does_through_the_model(text, indexed):
    output = {"text": text} | ({"turnIndex": 3} if indexed else {})
    assert Reader("ces").outputs(output) == Reader("ces").outputs(output | {"turnCompleted": False})
