"""Each kind of expectation, met and unmet, through `check` against the loopback server."""

import base64
import time

import numpy
import pytest
import soundfile

from tests.scenarios.replies import HI, calls, result, says, traced
from tests.support.server import APP, DATA_AGENT
from tests.transport.frames import output


@pytest.fixture
def passes(check, server):
    def run(expect, *replies, answers=""):
        for reply in replies:
            server.reply(reply)
        target = DATA_AGENT if "systemMessage" in replies[0][0] else APP
        lines = "".join(f"expect.{line}\n" for line in expect.split("\n"))
        done = check(HI + lines + answers, "--no-save", target=target)
        assert done.exit_code in (0, 1), done.output
        return done.exit_code == 0

    return run


def tool(name, **args):
    return {"toolCall": {"displayName": name, "args": args}}


def transfer(name):
    return {"agentTransfer": {"displayName": name}}


def answer(text):
    return [{"systemMessage": {"text": {"parts": [text], "textType": "FINAL_RESPONSE"}}}]


def data(**fields):
    return [{"systemMessage": {"data": fields}}, *result({"n": 1})]


def chart(**spec):
    return [{"systemMessage": {"chart": {"result": {"vegaConfig": spec}}}}]


def ending(**metadata):
    return [output(text="Bye."), output(endSession={"metadata": metadata})]


def card(**fields):
    return [output(payload={"type": "base_product_detail", **fields}, turnCompleted=True)]


VERIFY, REFUND = tool("verify", id=7), tool("refund", id=7, why={"text": "It came broken"})
BOTH = 'calls = [{tool = "verify"}, {tool = "refund"}]'
NORTH, SOUTH = {"region": "North", "total": "1200.456"}, {"region": "South", "total": "90"}
LOOKER = {"model": "shop", "explore": "orders", "fields": ["a", "b"]}


@pytest.mark.parametrize(
    ("expect", "met", "unmet"),
    [
        (
            'contains = "shipped"',
            says("It has <b>shipped</b>."),
            says("[See](https://a.b/shipped)"),
        ),
        ('contains = "shipped"', says("[Shipped](https://a.b)"), says("See https://a.b/shipped")),
        (
            'contains = "a.org/help"',
            says("[See](https://a.org/help)"),
            says("[See](https://a.org)"),
        ),
        ('contains = "Terms & Conditions"', says("Terms &amp; Conditions"), says("Terms")),
        ('contains = "North"', result(NORTH), result(NORTH) + result(SOUTH)),
        ('lacks = "North"', result(SOUTH), result(NORTH) + result(SOUTH)),
        ('lacks = "paid"', says("It is unpaid."), says("It is **paid**.")),
        ('equals = "All done."', says("All *done*."), says("All done. Bye.")),
        ("numbers = 2", says("There are two."), says("1. One\n2. Another")),
        ('numbers = 100\ntolerance = "2%"', says("It is 101.9."), says("It is 102.1.")),
        ("numbers = 1200.46", result(NORTH), answer("It is **1,300.20**.") + result(NORTH)),
        ("calls = []", says("Hello."), traced(VERIFY)),
        (BOTH, traced(REFUND, VERIFY, VERIFY), traced(VERIFY, VERIFY)),
        (f"{BOTH}\nin_order = true", traced(VERIFY, REFUND), traced(REFUND, VERIFY)),
        (f"{BOTH}\nother_calls = false", traced(REFUND, VERIFY), traced(VERIFY, REFUND, REFUND)),
        (
            'calls = [{tool = "verify"}, {tool = "verify", args.id = 7}]',
            traced(VERIFY, tool("verify", id=8)),
            traced(VERIFY),
        ),
        (
            """calls = [{tool = "refund", matches = {"why.text" = 'broken$'}}]""",
            traced(REFUND),
            traced(tool("refund", why="broken")),
        ),
        (
            'calls = [{tool = "verify", result.ok = true}]',
            traced(VERIFY, {"toolResponse": {"displayName": "verify", "response": {"ok": True}}}),
            traced(VERIFY),
        ),
        ('never_calls = [{tool = "refund"}]', traced(VERIFY), traced(VERIFY, REFUND)),
        ("transfer = []", says("Hello."), traced(transfer("Billing"))),
        ('path = "Sales"', traced(transfer("Sales")), traced(transfer("Help"), transfer("Sales"))),
        (
            "variables.cart.size = 2",
            traced({"updatedVariables": {"cart": {"size": 2.0, "id": 1}}}),
            says("Hello."),
        ),
        (
            "variables.form.pending = {}",
            traced({"updatedVariables": {"form": {"pending": {}, "step": 1}}}),
            traced({"updatedVariables": {"form": {"pending": {"size": 15}}}}),
        ),
        (
            'widgets = [{title = "mint", price = 4.75, productId = "m1"}]',
            card(title="Mint", price="$4.75", productId="m1"),
            card(title="Mint", price="$14.75", productId="m1"),
        ),
        ('ending.params.queue = "a"', ending(params={"queue": "a"}), ending(params={"queue": "b"})),
        (
            "first_sound = 20",
            [output(audio=base64.b64encode(bytes(320)).decode()), *says("Hello.")],
            says("Hello."),
        ),
        (
            'sql_tables = "shop.orders"',
            data(generatedSql="SELECT 1 FROM a, `p.shop.orders` AS o"),
            data(generatedSql="WITH orders AS (SELECT 1 FROM `p.shop.orders_old`) FROM orders"),
        ),
        (
            'sql_contains = "year=2024"',
            data(generatedSql="SELECT 1 WHERE\n  YEAR = 2024"),
            data(generatedSql="SELECT 1 WHERE fiscal_year = 2024 -- year = 2024"),
        ),
        ("sql_matches = 'SUM[(]'", data(generatedSql="SELECT SUM(a)"), data(generatedSql="SUM")),
        (
            'looker = [{explore = "orders", fields = "b", filters.a = "x,y z"}]',
            data(generatedLookerQuery=LOOKER | {"filters": [{"field": "a", "value": "y+z,x"}]}),
            data(generatedLookerQuery=LOOKER | {"filters": [{"field": "a", "value": "x"}]}),
        ),
        ('chart = "pie"', chart(layer=[{"mark": {"type": "arc"}}]), chart(mark="bar")),
        ('rows = [[1200.46, "north"]]', result(SOUTH, NORTH), result(NORTH) + result(SOUTH)),
        ('rows = [["North", 90]]', result({"a": "North", "b": 90}), result(NORTH, SOUTH)),
    ],
)
def test_an_expectation_is_met_and_unmet(passes, expect, met, unmet):
    assert (passes(expect, met), passes(expect, unmet)) == (True, False)


def test_calls_to_one_tool_that_come_together_have_no_order(passes):
    expect = 'in_order = true\ncalls = [{tool="lookup", args.n=1}, {tool="lookup", args.n=2}]'
    answers = '[[turn.answer]]\ntool = "lookup"\nresult = {}'
    assert passes(expect, calls({"n": 2}, {"n": 1}), says("Done."), answers=answers)
    assert not passes(expect, calls({"n": 2}), calls({"n": 1}), says("Done."), answers=answers)


def test_a_pattern_cannot_hang_a_run(check, server):
    server.reply(says("a" * 60 + "!"))
    began = time.monotonic()
    stopped = check(HI + "expect.matches = '^(a|aa)+$'")
    assert (stopped.exit_code, "Simplify the pattern" in stopped.stdout) == (1, True)
    refused = check(HI + "expect.matches = '((a{999}){999}){999}'")
    assert (refused.exit_code, "counted repeats" in refused.stderr) == (2, True)
    assert time.monotonic() - began < 20


@pytest.mark.parametrize(
    ("first", "reworded", "changed"),
    [
        ("Invoice 77 is paid.", "You have paid invoice 77.", "Invoice 77 is unpaid."),
        ("The fern is available.", "It's available now.", "The fern is not available."),
        ("Our store opens on Monday.", "Come on Monday.", "Sorry, I can't see our store's hours."),
        ("Our store opens at nine.", "We open at nine.", "Sorry, I know nothing of our store."),
        ("Yes, we deliver.", "We do deliver.", "No, we don't deliver."),
        ("It has been cancelled.", "I cancelled it.", "It couldn't be cancelled."),
        ("It is booked for 4.", "I booked a table for four.", "It isn't booked for 4."),
        ("The fern is in stock.", "We have it in stock.", "The fern is out of stock."),
        ("The branch is in Leeds.", "Leeds has one.", "The branch is in York."),
        ("Hello, this is Sam at Ferns.", "Hi, you have reached Ferns.", "Sorry, we are shut."),
        ("We close at 18:00.", "Closing time is 18:00.", "We close at 18:30."),
        ("Your code is XK-4471.", "Use XK-4471.", "Your code is XP-4471."),
        ("The fee is 5%.", "It's 5 percent.", "The fee is 12.5%."),
    ],
)
def test_an_export_of_words_holds_what_they_state(record, check, server, first, reworded, changed):
    for text in (first, reworded, changed):
        server.reply(says(text))
    scenario = record("Tell me about invoice 77")
    assert [check(scenario).exit_code, check(scenario).exit_code] == [0, 1]


def test_an_export_proposes_no_word_that_any_reply_would_have(record, server):
    server.reply(says("What can I do for you?"))
    assert "contains" not in record("Hi")


def test_an_export_of_a_result_holds_its_headline_and_not_its_shape(record, check, server):
    rows = [{"shop": name, "margin": 0.4541 - n / 10} for n, name in enumerate(["Øst", "B1", "C2"])]
    server.reply(answer("**Øst** leads, at **45.4%**. The top 3 follow:") + result(*rows))
    scenario = record("Which shop did best in 2024?", target=DATA_AGENT)
    later = [
        (answer("The best is Ost.") + result({"name": "Ost", "pct": "45.41", "year": 2024}), 0),
        (answer("Øst leads, at 46.4%.") + result({"shop": "Øst", "margin": 0.464}), 1),
        (answer("Øst leads, at 46.4%.") + result(*rows), 1),
        (answer("Vest leads, at 45.4%.") + result({"shop": "Vest", "margin": 0.454}), 1),
    ]
    for reply, code in later:
        server.reply(reply)
        assert check(scenario, target=DATA_AGENT).exit_code == code


SHIPPED, LOST = 'lookup_order={"status": "shipped"}', 'lookup_order={"status": "lost"}'
REGRESSIONS = {
    "Refund order 1042": "calls in this order",
    "Book a delivery": "no other call",
    "Why are my tomato leaves yellow?": "then to Garden support",
    "Where is order 1042?": "last_order",
    "Buy the lavender": "18.00 USD",
    "Talk to a person": "garden-desk",
}


@pytest.fixture
def demo_export(cli):
    def export(*words):
        answers = "book_delivery={}", 'send_replacement={"new_order_id": "2077"}'
        asked = cli("ask", "demo:support", *words, *(f"--answer={each}" for each in answers))
        assert asked.exit_code == 0
        assert cli("export", "last", "--format", "scenario", "-o", "draft.toml").exit_code == 0
        assert cli("check", "demo:support", "draft.toml").exit_code == 0
        return cli("check", "demo:support-candidate", "draft.toml")

    return export


@pytest.mark.parametrize(("question", "finding"), REGRESSIONS.items())
def test_an_export_from_the_demos_draft_catches_each_regression(demo_export, question, finding):
    checked = demo_export(question, "--answer", SHIPPED)
    assert (checked.exit_code, finding in checked.stdout) == (1, True)


def test_an_export_from_the_demos_draft_passes_its_rewordings(demo_export, cli):
    lines = "Hello", "Order 7", "Show me plants", "Opening hours", "My points", "Plan a bed", "Bye"
    checked = demo_export(*lines, "--answer", LOST)
    assert checked.exit_code == 0, checked.stdout
    assert "You've reached the garden shop" in cli("ask", "demo:support-candidate", "Hi").stdout


@pytest.mark.parametrize(("words", "code"), [("does not recognise", 0), ("hello", 1)])
def test_what_was_heard(cli, folder, words, code):
    soundfile.write(folder / "a.wav", numpy.sin(numpy.arange(6000) / 5) / 2, 22_050)
    (folder / "s.toml").write_text(f'[[turn]]\nwav = "a.wav"\nexpect.heard = "{words}"\n')
    assert cli("check", "demo:support", "s.toml").exit_code == code


@pytest.mark.parametrize(
    ("text", "value", "proposed"),
    [("There were 1,950 orders.", 1950, "[1950]"), ("It was in 2014.", 2014, "[2014]")],
)
def test_an_export_keeps_an_answer_that_looks_like_a_year(record, server, text, value, proposed):
    server.reply(answer(text) + result({"n": value}))
    assert f"expect.numbers = {proposed}" in record("Tell me", target=DATA_AGENT)


def test_an_export_holds_both_parts_of_an_answer_and_a_code_with_its_name(record, server):
    text = "The United Kingdom (UK) leads with **310** orders, of 1,275 in all."
    server.reply(answer(text) + result({"all": 1275}) + result({"code": "UK", "orders": 310}))
    scenario = record("Which country leads, and of how many?", target=DATA_AGENT)
    assert 'expect.contains_any = ["United Kingdom", "UK"]' in scenario
    assert "expect.numbers = [310, 1275]" in scenario
