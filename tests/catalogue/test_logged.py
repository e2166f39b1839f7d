"""A conversation that an app has logged, wherever its calls and responses lie."""

import pytest

from models.entries import Reply, ToolExchange
from models.events import ServerTool
from models.inputs import Say, SetVariables, Trigger
from models.records import Start
from tests.catalogue.apps import LOOKUP, REFUND, by, call, logged, response, serve_app, user
from tests.support.server import Response
from tests.translation.reading import conversation_of
from tui.services.ces.logged import log_from_conversation


def story(log):
    def told(entry):
        match entry:
            case Reply():
                return entry.text
            case ToolExchange():
                return "client", entry.call.name, entry.answer and entry.answer.response
            case ServerTool():
                return "server", entry.name, entry.response

    return [[*map(told, turn.entries)] for turn in conversation_of(log).turns if turn.utterance]


def layouts(tool):
    asked = [user("Where?"), by("Shop", "Looking.", call(tool, n=1))]
    for role in ("user", "Shop"):
        answered = [by(role, response(tool, ok=1)), by("Shop", "Here.")]
        yield logged(asked + answered)
        yield logged(asked, answered)
        yield logged(asked, [by("Shop", call(tool, n=1)), *answered])
        yield {"messages": asked + answered}


async def fetched(server, service, conversation):
    serve_app(server)
    server.routes["/conversations/c"] = Response(conversation)
    return story(await service().catalogue.conversation("c", Start("ces")))


@pytest.mark.parametrize("conversation", [*layouts(LOOKUP)])
async def test_a_client_tool_shows_once_with_its_answer(server, service, conversation):
    told = ["Looking.", ("client", "lookup", {"ok": 1}), "Here."]
    assert await fetched(server, service, conversation) == [told]


@pytest.mark.parametrize("conversation", [*layouts(REFUND)])
async def test_a_server_tool_shows_once_with_its_response(server, service, conversation):
    told = ["Looking.", ("server", "refund", {"ok": 1}), "Here."]
    assert await fetched(server, service, conversation) == [told]


def test_a_span_shows_that_the_server_ran_a_tool_that_cannot_be_read():
    conversation = next(layouts(REFUND))
    assert story(log_from_conversation(Start("ces"), conversation))[0][1][0] == "client"
    spans = [{"name": "Tool", "attributes": {"name": "refund"}}]
    conversation["turns"][0]["rootSpan"] = {"name": "root", "childSpans": spans}
    assert story(log_from_conversation(Start("ces"), conversation))[0][1][0] == "server"


async def test_a_late_response_stays_with_its_call(server, service):
    conversation = logged(
        [user("One"), by("Shop", call(LOOKUP), call(REFUND, "c2"))],
        [user("Two"), by("Shop", "Wait.")],
        [user(response(LOOKUP, a=1), response(REFUND, "c2", b=2))],
    )
    assert await fetched(server, service, conversation) == [
        [("server", "refund", {"b": 2}), ("client", "lookup", {"a": 1})],
        ["Wait."],
    ]


def test_the_starting_variables_and_event_are_the_first_inputs():
    first = [
        user({"defaultVariables": {"tier": "basic", "n": 0}}),
        user({"updatedVariables": {"tier": "gold"}}, "<event>welcome</event>"),
        by("Shop", {"updatedVariables": {"seen": True}}, "Hello."),
    ]
    log = log_from_conversation(Start("ces"), logged(first, [user("Hi"), by("Shop", "Yes?")]))
    assert [turn.utterance.inputs for turn in conversation_of(log).turns if turn.utterance] == [
        (SetVariables({"tier": "gold", "n": 0}), Trigger("welcome")),
        (Say("Hi"),),
    ]


def test_replies_and_spans_name_their_sub_agent():
    def at(second):
        return f"2027-01-01T00:00:0{second}Z"

    transfer = {"agentTransfer": {"displayName": "Billing"}}
    said = [user("Hi"), by("Desk", "One moment.", transfer), by("Billing", "Paid.")]
    conversation = logged(message | {"eventTime": at(2 * n)} for n, message in enumerate(said))
    spans = [{"name": "LLM", "startTime": at(second)} for second in (1, 3)]
    conversation["turns"][0]["rootSpan"] = {"name": "root", "childSpans": spans}
    turn = conversation_of(log_from_conversation(Start("ces"), conversation)).turn
    assert turn.speakers == ["Desk", "Billing"]
    assert [span.agent for span in turn.traces[0].span.children] == ["Desk", "Billing"]


def test_only_the_variables_that_came_with_a_message_are_its_inputs():
    def setting(**values):
        return {"updatedVariables": values}

    first = [user("One"), by("Shop", call(REFUND)), user(response(REFUND), setting(by_tool=1))]
    second = [user(setting(by_user=2)), user("Two"), by("Shop", "Yes.")]
    conversation = logged([*first, by("Shop", "Done.")], second)
    log = log_from_conversation(Start("ces"), conversation, {REFUND["name"]: False})
    assert [turn.utterance.inputs for turn in conversation_of(log).turns if turn.utterance] == [
        (Say("One"),),
        (SetVariables({"by_user": 2}), Say("Two")),
    ]


def test_an_answer_with_no_id_finds_its_call():
    answer = {"toolResponse": {"displayName": "lookup", "response": {"ok": 1}}}
    conversation = logged([user("One"), by("Shop", call(LOOKUP))], [user(answer)])
    log = log_from_conversation(Start("ces"), conversation)
    assert story(log) == [[("client", "lookup", {"ok": 1})]]
