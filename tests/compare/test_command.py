"""`compare` with no screen."""

import json
import sys

import pytest

from tests.scenarios.replies import calls, responses, result, says, traced
from tests.scenarios.test_verdicts import answer, card, tool
from tests.support.server import DATA_AGENT
from tests.transport.frames import error, output

LOGGED = "projects/demo/locations/us/apps/garden-support/conversations/ticket-4711"
DEMO_ANSWERS = "--answer", 'lookup_order={"status": "shipped"}', "--answer", "book_delivery={}"


def kinds(report):
    return [[each["kind"] for each in turn["differences"]] for turn in report["turns"]]


def test_the_demos_regressions_are_found_and_its_rewordings_are_not(compare, cli):
    found = {
        "Hello": [],
        "Show me some plants": [],
        "Refund order 1042": ["order"],
        "Book a delivery": ["tools"],
        "Why are my tomato leaves yellow?": ["path"],
        "Where is order 1042?": ["variables"],
        "Buy the lavender": ["widgets"],
        "Talk to a person": ["ending"],
    }
    code, report = compare("demo:support", "demo:support-candidate", *found, *DEMO_ANSWERS)
    assert (code, kinds(report)) == (1, list(found.values()))
    assert report["turns"][0]["summary"].endswith("not checked for meaning: the reply")
    stored = report["left"]["session"], report["right"]["session"]
    assert kinds(compare(*stored)[1]) == kinds(report)
    assert kinds(compare(stored[0], "demo:support-candidate")[1]) == kinds(report)
    assert compare("demo:support", stored[0])[0] == 0
    assert "Refund order 1042" in cli("export", stored[1], "--format", "scenario").stdout


def test_the_demos_staging_context_differs(cli):
    question = "Which countries have the most people?"
    done = cli("compare", "demo:analytics", "demo:analytics@staging", question, "--format", "text")
    assert done.exit_code == 1
    assert "the headline, 1,318,683,096 against 1,280,400,000" in done.stdout
    assert "where year = [was: 2007] [now: 2002] order by" in done.stdout
    assert "[was: Nigeria | Africa | 135,031,164]" in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (traced(tool("pay", to={"id": 7})), traced(tool("pay", to={"id": 8})), ["arguments"]),
        (traced(tool("pay", sure=True)), traced(tool("pay", sure=1)), ["arguments"]),
        (traced(tool("pay", why="it came in late")), traced(tool("pay", why="it was so slow")), []),
        (
            traced(tool("send", to="1 Trowel Lane, Little Sprouting")),
            traced(tool("send", to="2 Trowel Lane, Little Sprouting")),
            ["arguments"],
        ),
        (says("Returns take 30 days."), says("You have **30** days."), []),
        (says("Returns take 30 days."), says("Returns take 14 days."), ["headline"]),
        (
            says("Mint is $2, sage $3, dill $4, bay $6. We have 8 pots."),
            says("Prices: mint is $2, sage $3, dill $4, bay $6. We have 9 pots."),
            ["headline"],
        ),
        (card(title="Mint"), says("Mint"), ["widgets"]),
    ],
)
def test_what_counts_as_behaviour(compare, agents, old, new, found):
    agents.reply(old, new)
    code, report = compare("old", "new", "Hi")
    assert (code, kinds(report)) == (int(bool(found)), [found])


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        (says("It is 30 days."), says("It is 30 days."), ""),
        (says("It is 30 days."), says("You have 30 days."), " and headline"),
        (
            says("You may."),
            says("You may not."),
            ". Reworded, and not checked for meaning: the reply",
        ),
        (
            traced(tool("send", to="the big red house")),
            traced(tool("send", to="the small blue shed")),
            ". Reworded, and not checked for meaning: arguments",
        ),
    ],
)
def test_the_same_claims_only_what_was_checked(compare, agents, old, new, summary):
    agents.reply(old, new)
    assert compare("old", "new", "Hi")[1]["turns"][0]["summary"] == f"Same behaviour{summary}"


def test_a_wrong_figure_is_found_in_two_saved_bodies_with_no_network(compare, folder):
    for name, figure in (("a", 116.268), ("b", 116.3), ("c", 113.32)):
        body = answer(f"It is **{figure:.1f}**.") + result({"team": "Ants", name: figure})
        (folder / f"{name}.json").write_text(json.dumps(body))
    assert compare("a.json", "b.json")[0] == 0
    code, report = compare("a.json", "c.json")
    assert (code, kinds(report)) == (1, [["headline", "rows"]])
    assert report["turns"][0]["rows"]["changed"][0]["right"] == {"team": "Ants", "c": 113.32}


def test_two_sources_are_aligned_by_their_questions(compare, cli):
    cli("ask", "demo:support", "Hello", "Opening hours", "Thanks")
    cli("export", "last", "--format", "recording", "-o", "long.jsonl")
    cli("ask", "demo:support", "Hello", "Thanks")
    assert kinds(compare("long.jsonl", "last")[1]) == [[], ["turn"], []]


def test_one_sides_failure_leaves_the_other_whole(compare, agents):
    agents.old.reply(error(500, "Broken"), status=500)
    agents.new.reply(says("One."))
    agents.new.reply(says("Two."))
    code, report = compare("old", "new", "First", "Second")
    assert (code, report["verdict"], len(agents.old.turns)) == (4, "incomplete", 1)
    assert [turn["right"]["text"] for turn in report["turns"]] == ["One.", "Two."]
    assert [turn["verdict"] for turn in report["turns"]] == ["not compared"] * 2


def test_a_source_runs_again_with_its_answers_and_stops_at_a_call_with_none(compare, cli, agents):
    for reply in (calls({"id": 7}), says("Done."), says("Bye.")):
        agents.old.reply(reply)
    cli("ask", "old", "Hi", "Bye", "--var", "vip=true", "--answer", 'lookup={"ok": 1}')
    cli("export", "last", "--format", "recording", "-o", "old.jsonl")
    for reply in (calls({"id": 7}), says("Done."), says("Bye."), calls({"id": 8})):
        agents.new.reply(reply)
    assert compare("old.jsonl", "new")[0] == 0
    assert agents.new.turns[0].json["inputs"] == agents.old.turns[0].json["inputs"]
    assert responses(agents.new.turns[1]) == [{"ok": 1}]
    assert (compare("old.jsonl", "new")[0], len(agents.new.turns)) == (3, 4)


def test_a_command_answers_only_its_own_side(cli, agents):
    command = json.dumps([sys.executable, "-c", "print('{}')"])
    agents.configure(old=f"tools.lookup = {{ command = {command}, automatic = true }}")
    agents.reply(calls({}), calls({}))
    agents.old.reply(says("Done."))
    done = cli("compare", "old", "new", "Hi", "--format", "text")
    assert (done.exit_code, "--answer lookup=JSON" in done.stderr) == (3, True)
    assert (len(agents.old.turns), len(agents.new.turns)) == (2, 1)


def test_a_logged_conversation_runs_again_only_with_yes(compare, cli, agents):
    cli("export", LOGGED, "--format", "recording", "-o", "copy.jsonl")
    for source in (LOGGED, "copy.jsonl"):
        refused = cli("compare", source, "new", "--format", "text")
        assert (refused.exit_code, "--yes" in refused.stderr, agents.new.requests) == (2, True, [])
    assert compare(LOGGED, "demo:support", "--yes")[0] == 0


def test_a_comparison_is_refused_while_presenting(cli, agents):
    refused = cli("--present", "compare", "old", "new", "Hi", "--format", "html")
    assert (refused.exit_code, "audience" in refused.stderr, agents.old.turns) == (2, True, [])


def test_the_page_and_the_text_keep_remote_text_as_text(cli, agents):
    agents.configure(DATA_AGENT)
    for format in ("html", "text"):
        agents.reply(result({"a": "<script>\x1b[2J", "n": 1}), result({"a": "<img src=x>", "n": 1}))
        done = cli("compare", "old", "new", "<script>Hi", "--format", format)
        assert (done.exit_code, "1 row gone" in done.stdout, "\x1b" in done.stdout) == (
            1,
            True,
            False,
        )
        assert format == "text" or ("<script" not in done.stdout and "<img" not in done.stdout)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("old", "new"), "Give a TEXT"),
        (("old", "nwe", "Hi"), "Did you mean `new`"),
        (("old", LOGGED, "Hi"), "need two targets"),
        (("old", "demo:analytics", "--event", "welcome"), "agent"),
    ],
)
def test_wrong_usage_sends_nothing(cli, agents, words, message):
    refused = cli("compare", *words, "--format", "text")
    assert (refused.exit_code, message in refused.stderr, agents.old.turns) == (2, True, [])


def test_a_call_that_recurs_gets_the_sources_answers_in_order(compare, cli, agents):
    for reply in (calls({}), calls({}), says("Done.")):
        agents.reply(reply, reply)
    cli("ask", "old", "Hi", "--answer", 'lookup={"n": 1}', "--answer", 'lookup={"n": 2}')
    assert compare("last", "new")[0] == 0
    assert list(map(responses, agents.new.turns[1:])) == [[{"n": 1}], [{"n": 2}]]


def test_a_recording_that_is_cut_short_is_never_the_same(compare, cli, folder):
    cli("ask", "demo:support", "Hello", "Thanks")
    whole = cli("export", "last", "--format", "recording").stdout
    (folder / "cut.jsonl").write_text(whole[: whole.index('"Thanks"')])
    code, report = compare("cut.jsonl", "cut.jsonl")
    assert [turn["verdict"] for turn in report["turns"]] == ["same"]
    assert (code, report["verdict"]) == (4, "incomplete")


def test_choices_that_only_one_side_offers_differ(compare, agents):
    chips = {"richContent": [[{"type": "chips", "options": [{"text": "Yes"}]}]]}
    agents.reply([output(payload=chips), *says("Sure?")], says("Sure?"))
    assert compare("old", "new", "Hi")[1]["turns"][0]["summary"] == "Differs: the choices"
