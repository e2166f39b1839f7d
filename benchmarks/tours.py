"""The features that `wide` times and that are not one reply. Each yields names with costs."""

import csv

from benchmarks import costs, frames, stores, texts
from benchmarks.lab import GREETED, warmed
from benchmarks.screen import F9, F12
from benchmarks.tabs import NEW_TAB
from tests.support.server import APP

FORMATS = "txt", "md", "html", "recording", "scenario"
NEXT_TAB = "\x1bn"


def stored(lab, last_word, more_formats=()):
    """Export, replay and resume the latest session."""
    export = lab.program, "export", "last", "--format"
    for format in FORMATS:
        options = "--traces", "-o", f"export.{format}"
        yield f"export {format}", costs.command(lab, *export, format, *options)
    yield "export html, for an audience", costs.command(lab, *export, "html")
    for format in more_formats:
        yield f"export {format}", costs.command(lab, *export, format, "-o", f"export.{format}")
    replay = lab.program, "replay", "export.recording", "--instant"
    yield "replay", costs.opening(lab, replay, last_word, has_prompt=False)
    yield "resume", costs.opening(lab, lab.callboard("resume"), last_word)


def _long_session(lab, random, scale):
    questions = [texts.words(random, 8) for _ in range(50 * scale - 1)]
    for name in ("left", "right"):  # the same questions, with other answers
        lab.new_home()
        answers = (answer for _, answer in stores.exchanges(random, len(questions)))
        lab.fill([[*zip(questions, answers, strict=True), ("Is that all?", "FINISHED")]])
        lab.run(lab.program, "export", "last", "--format", "recording", "-o", lab.folder / name)
    yield from stored(lab, "FINISHED")
    yield "resume --present", costs.opening(lab, lab.callboard("resume", "--present"), "FINISHED")
    sides = [(lab.folder / name).rename(lab.home / f"{name}.jsonl") for name in ("left", "right")]
    compare = lab.program, "compare", *sides
    for format in ("text", "json", "html"):
        cost = costs.command(lab, *compare, "--format", format, codes=(0, costs.DIFFERS))
        yield f"compare {format}", cost
    summary = f"{len(questions) + 1} turns: "
    yield "compare, on the screen", costs.opening(lab, compare, summary, has_prompt=False)


def _store(lab, random, scale):
    lab.new_home()
    sessions = (stores.exchanges(random, 1) for _ in range(1000 * scale))
    lab.fill([[("The OLDEST needle", "Found.")], *sessions])
    yield "sessions", costs.command(lab, lab.program, "sessions")
    yield "sessions, all", costs.command(lab, lab.program, "sessions", "--limit", "0")
    yield "sessions WORD", costs.command(lab, lab.program, "sessions", "needle")
    with lab.chat() as screen:
        warmed(screen)
        yield "screen: list", costs.press(screen, "\x0f", "1 turn")
        yield "screen: search", costs.press(screen, "needle", "OLDEST")


def _tabs(lab, random, scale):
    lab.serve("go", frames.streamed(texts.marked(texts.mixed(random, 3000))))
    lab.new_home()
    with lab.chat() as screen:
        warmed(screen)
        for _ in range(3 * scale - 1):
            screen.prepare(NEW_TAB)
            screen.ask("go", texts.LAST)
        yield "screen: next tab", costs.step(screen, (), NEXT_TAB, GREETED)
        yield "screen: new tab", costs.step(screen, (), NEW_TAB, frames.ABOUT_AGENT)
        yield "screen: receive", costs.step(screen, ("go",), "\r", texts.LAST)


def _agent(lab, random, scale):
    lab.serve_app(random, 4 * scale, 30 * scale)
    lab.new_home()
    for format in ("text", "json"):
        agent = lab.callboard("agent", APP, "--format", format)
        yield f"agent {format}", costs.command(lab, *agent, codes=(0,))
    yield "screen: introduce", costs.opening(lab, lab.callboard("chat", APP), frames.ABOUT_AGENT)
    with lab.chat() as screen:
        warmed(screen)
        yield "screen: open the pane", costs.step(screen, (), F12, "Description")
        yield "screen: search", costs.step(screen, (F9, "/"), "needle\r", frames.LAST_TOOL)
    lab.serve_app(random)


def _conversations(lab, random, scale):
    logged = [frames.conversation(random, number, 10 * scale) for number in range(50)]
    lab.serve("conversations", [{"conversations": logged}])
    lab.serve("ticket-0", logged[:1])
    lab.new_home()
    with lab.chat() as screen:
        warmed(screen).prepare("/conversations")
        yield "screen: list", costs.press(screen, "\r", "50 conversations")
        yield "screen: open", costs.press(screen, "\r", texts.LAST)
    export = lab.callboard("export", logged[0]["name"], "--format", "html", "--traces")
    yield "export html", costs.command(lab, *export)


def _sheet(lab, random, scale):
    answer = f"{texts.mixed(random, 600)}\n\nYour order has **shipped**, and costs $1,234.50."
    lab.serve("case", frames.streamed(answer))
    lab.new_home()
    expected = "shipped", "$1,234.50", "1234.5", "cancelled"  # a quarter of the cases fail
    with (lab.home / "cases.csv").open("w", encoding="utf-8", newline="") as file:
        cases = ((f"case {number}", expected[number % 4]) for number in range(50 * scale))
        csv.writer(file).writerows([("Question", "Expected answer"), *cases])
    check = lab.callboard("check", APP, "cases.csv", "--jobs", "8")
    yield "check", costs.command(lab, *check, codes=(costs.DIFFERS,))
    reports = "--format", "json", "--report", "report.html", "--junit", "report.xml"
    yield "check, with reports", costs.command(lab, *check, *reports, codes=(costs.DIFFERS,))


TOURS = {
    "session": ("100 messages", _long_session),
    "store": ("1,000 stored sessions", _store),
    "tabs": ("3 tabs", _tabs),
    "agent": ("An app of 4 sub-agents and 30 tools", _agent),
    "conversations": ("50 conversations of 10 turns, on the server", _conversations),
    "sheet": ("A sheet of 50 cases", _sheet),
}
