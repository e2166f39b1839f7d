"""The replies that `wide` goes through, and what a user does with each on the screen."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks import frames, texts
from benchmarks.screen import F2, F4, F9
from tests.support.server import APP, DATA_AGENT


class Step(NamedTuple):
    name: str
    preparation: tuple[str, ...]  # keys that are not timed
    keys: str
    word: str  # it shows once the step is done


class Subject(NamedTuple):
    title: str
    size: int
    replies: Callable  # from a random generator and a size, to the frames for each question
    steps: tuple[Step, ...]
    target: str = APP
    last_word: str = texts.LAST
    ask_flags: tuple[str, ...] = ()
    ask_formats: tuple[str, ...] = ("text",)


def _arrival(word):
    return Step("screen: receive", ("go",), "\r", word)


def _text(title, make, size=20_000):
    def replies(random, size):
        return {"go": frames.streamed(texts.marked(make(random, size)))}

    find = Step("screen: find", ("/find needle",), "\r", texts.FIRST)
    return Subject(title, size, replies, (_arrival(texts.LAST), find))


def _result(title, size, make):
    def replies(random, size):
        return {"go": [*make(random, size), frames.said(texts.LAST)]}

    steps = (
        _arrival(frames.IN_GRID),
        Step("screen: sort", (F9,), "s", frames.LOWEST),
        Step("screen: filter", ("/data show", "\r", "/"), "ingrid", frames.IN_GRID),
    )
    return Subject(title, size, replies, steps, DATA_AGENT, ask_formats=("text", "jsonl", "csv"))


def _chart(title, size):
    def replies(random, size):
        return {"go": frames.chart(random, size)}

    return Subject(title, size, replies, (_arrival(frames.CHARTED),), DATA_AGENT, frames.CHARTED)


def _tool_replies(random, fields):
    tool, answered = frames.tool(random, fields), frames.streamed(texts.LAST)
    return {"go": frames.tool_call(), "tool": tool, "answered": answered}


SUBJECTS = {
    "line": Subject(
        "One line, at both sizes",
        1,
        lambda *_: {"go": frames.streamed(texts.LAST)},
        (_arrival(texts.LAST),),
    ),
    "markdown": _text("20 KB of mixed Markdown", texts.mixed),
    "paragraph": _text("One paragraph of 20 KB", texts.paragraph),
    "code": _text("One code block of 20 KB", texts.code),
    "list": _text("One list of 20 KB", texts.listing),
    "table": _text("A 30-column Markdown table of 20 KB", partial(texts.table, columns=30)),
    "cjk": _text("10,000 CJK characters", texts.cjk, 10_000),
    "rows": _result("A result of 5,000 rows x 10", 5000, frames.result),
    "columns": _result(
        "A result of 30 columns x 500", 30, lambda random, size: frames.result(random, 500, size)
    ),
    "chart": _chart("A scatter chart of 500 points", 500),
    "trace": Subject(
        "A trace of 500 spans",
        500,
        lambda random, size: {"go": frames.trace(random, size)},
        (
            _arrival(texts.LAST),
            Step("screen: open", (), F4, frames.ROOT_SPAN),
            Step("screen: search", (F9, "/"), "needle\r", frames.DEEP_SPAN),
        ),
    ),
    "form": Subject(
        "A tool's schema of 20 fields",
        20,
        _tool_replies,
        (
            _arrival(frames.FIELD),
            Step("screen: fill in", (F2,), "TYPED", "TYPED"),
            Step("screen: send", (F2,), "\x13", texts.LAST),
        ),
        ask_flags=("--answer", "fill_in={}"),
    ),
}
