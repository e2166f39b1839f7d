"""An export and a comparison agree on what is a regression, and on what is a rewording."""

import json
import time
from datetime import UTC, datetime

import pytest

from tests.scenarios.conftest import check, record  # noqa: F401
from tests.scenarios.replies import calls, result, says, traced
from tests.scenarios.test_verdicts import answer, card, ending, tool
from tests.support.server import APP, DATA_AGENT

ANN, BOB = "0b7e6c1a-52d4-4f0e-9a31-7c5d2e8f4b60", "e41f9d27-8c03-4b5a-b6e2-19a0c7d3f588"
ANSWER = "--answer", f"lookup={json.dumps({'caller': ANN})}"


@pytest.fixture
def verdicts(cli, server, record, check):  # noqa: F811
    """Return the exit codes of an export of the old replies, and of a comparison with the new."""

    def run(old, new, *questions, target=APP):
        for reply in (*old, *new, *new):
            server.reply(reply)
        scenario = record(*questions, *ANSWER * (target == APP), target=target)
        cli("export", "last", "--format", "recording", "-o", "old.jsonl")
        cli("ask", target, *questions, *ANSWER * (target == APP), "--endpoint", server.url)
        compared = cli("compare", "old.jsonl", "last", "--format", "text")
        return check(scenario, target=target).exit_code, compared.exit_code

    return run


def ran(name, **response):
    return tool(name), {"toolResponse": {"displayName": name, "response": response}}


def basket(seats):
    items = [{"sku": sku, "quantity": 1, "note": "as the caller asked"} for sku in "ABC"]
    return [*items, {"sku": "SEAT", "quantity": seats}]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("start", "2031-03-01T10:00:00", "2031-03-02T15:00:00"),
        ("until", "2031-03-01T23:59:59Z", "2031-03-08T23:59:59Z"),
        ("to", "12 High Street, North London", "12 Low Road, West Leeds"),
        ("to", "the flat over the bakery", "the house by the river"),
        ("address", "flat b, rue de la paix", "flat b, rue de la gare"),
        ("queue", "Lost and Delayed Baggage Team", "New Sales and Upgrades Team"),
        ("items", basket(1), basket(2)),
        ("amount", 19.99 * 3, 19.99 * 4),
        ("phone", 2071234567, 2071234568),
    ],
)
def test_another_value_is_a_regression(verdicts, name, old, new):
    replies = ([traced(tool("send", **{name: value}))] for value in (old, new))
    assert verdicts(*replies, "Send it to the flat over the bakery") == (1, 1)


@pytest.mark.parametrize(
    ("question", "before"),
    [
        (f"I am {ANN.upper()}", [says("Hello.")]),
        ("Hi", [calls({}), says("Hello.")]),
        ("Hi", [traced(*ran("find_customer", id=ANN))]),
    ],
)
def test_an_id_that_an_earlier_turn_gave_is_kept(verdicts, question, before):
    replies = ([*before, traced(tool("refund", customer=id))] for id in (ANN, BOB))
    assert verdicts(*replies, question, "Refund me") == (1, 1)


def test_a_source_has_no_answer_for_another_customers_id(cli, agents):
    agents.reply(calls({"customer": ANN}), calls({"customer": BOB}))
    agents.old.reply(says("Done."))
    cli("ask", "old", f"I am {ANN}", "--answer", "lookup={}")
    assert cli("compare", "last", "new", "--format", "text").exit_code == 3


def test_what_the_session_made_anew_is_no_regression(verdicts):
    def replies(id, ticket, late):
        now = datetime.fromtimestamp(time.time() + late, UTC)
        variables = {"at": now.strftime("%FT%R:00Z"), "epoch": now.timestamp(), "ticket": ticket}
        variables["until"] = f"2031-03-01T10:17:{late}.120"
        echo = {"toolResponse": {"displayName": "log", "response": {"key": id}}}
        chunks = [tool("log", key=id), echo, *ran("create_ticket", id=ticket)]
        trace = [{"role": "agent", "chunks": [*chunks, {"updatedVariables": variables}]}]
        return [says(f"Your ticket is {ticket}.", diagnosticInfo={"messages": trace})]

    assert verdicts(replies(ANN, "T-4821", 10), replies(BOB, "T-4822", 51), "Help") == (0, 0)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (ending(query="can i bring my dog"), ending(query="rules for dogs on board"), 0),
        (ending(why="Wants 2 bags on flight 117"), ending(why="Flight 117: asked for 2 bags"), 0),
        (ending(grund="Er will eine Erstattung"), ending(grund="Er bittet um sein Geld"), 0),
        (card(title="Extra Legroom Seat A"), card(title="Standard Middle Seat A"), 1),
        (says("Check-in closes at 18:00."), says("Please be there by 18:00."), 0),
        (says("Check-in closes at 18:00."), says("Please be there by 18:30."), 1),
        (says("We open at 9 am."), says("We open at 9 pm."), 1),
        (says("Go to gate B32."), says("Your gate is B23."), 1),
        (says("The clinic opens on Monday."), says("Come on Friday."), 1),
        (says("Your invoice has been paid."), says("It has not been paid."), 1),
        (says("Yes, pets may fly."), says("No, pets may not fly."), 1),
        (says("The fee is $40."), says("It costs 40 dollars."), 0),
        (says("The fee is $40."), says("The fee is €40."), 1),
    ],
)
def test_words(verdicts, old, new, code):
    assert verdicts([old], [new], "Can I bring my dog") == (code, code)


@pytest.mark.parametrize("new", ["See Dr Shah on Friday", "See Dr Patel on Monday"])
def test_prose_with_another_day_or_name_differs(compare, agents, new):
    agents.reply(*(traced(tool("sms", text=text)) for text in ("See Dr Shah on Monday", new)))
    assert compare("old", "new", "Is it Shah or Patel?")[0] == 1


def told(text, *rows):
    return [answer(text) + result(*rows)]


RATES = [{"kind": "Swim", "rate": 0.151}, {"kind": "Coats", "rate": 0.127}]
MONTHS = [{"month": "July", "sales": 400.5}, {"month": "August", "sales": 830.25}]
DEPOTS = [{"depot": name, "used": 97.5 - n} for n, name in enumerate(["Lyon", "Riga", "Bari"])]


@pytest.mark.parametrize(
    ("question", "old", "figure", "value"),
    [
        ("Returns of coats?", told("Swim: **15.1%**. Coats: 12.7%.", *RATES), "12.7%", 12.7),
        ("Sales in Q3?", told("$1,230.75, most in **August**.", *MONTHS), "$1230.75", 1230.75),
        ("How many are full?", told("Three. **Lyon** is at **97.5%**.", *DEPOTS), "3", 3),
        ("How many came?", told("**412** of **3,870**.", {"a": 412, "b": 3870}), "412", 412),
        ("Late share?", told("40 loads, or 8.25%.", {"a": 40, "b": 8.25}), "8.25%", 8.25),
        ("Wait?", told("Across **612** trips, **34** h.", {"a": 612, "b": 34}), "34 h", 34),
        ("Net cash?", told("An **outflow of $840**.", {"net": -840}), "-$840", -840),
        ("Umsatz?", told("Rund **2,48 Mio.** €", {"a": 2481930}), "2.481.930 €", 2481930),
    ],
)
def test_the_figure_that_was_asked_for_decides(verdicts, question, old, figure, value):
    right = told(f"It is {figure}.", {"it": value})
    wrong = told(f"It is {abs(value) + 20_000}.", {"it": abs(value) + 20_000})
    assert [verdicts(old, new, question, target=DATA_AGENT) for new in (right, wrong)] == [
        (0, 0),
        (1, 1),
    ]


def test_a_list_that_was_asked_for_is_not_replaced_by_its_total(verdicts):
    old, new = told("In all, 1,230.75.", *MONTHS), told("It is 1,230.75.", {"all": 1230.75})
    assert verdicts(old, new, "Sales by month?", target=DATA_AGENT)[1] == 1


def test_a_change_that_the_reply_works_out_is_kept(verdicts):
    rows = {"year": 2024, "margin": 18.4}, {"year": 2025, "margin": 16.1}
    old = told("It fell **2.3** points, from 18.4 to 16.1.", *rows)
    new = told("From 18.4 to 16.1, a fall of **3.2** points.", *rows)
    assert verdicts(old, new, "Margin from 2024 to 2025?", target=DATA_AGENT) == (1, 1)
