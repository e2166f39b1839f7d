"""The replies that `wide` goes through, and what a user does with each on the screen."""

import base64
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks import frames, texts
from benchmarks.screen import EMPTY_PROMPT, ESCAPE, F2, F4, F9, RIGHT
from tests.support.server import APP, DATA_AGENT

_TO_GRID = "/data show", "\r"
_QUERY = f"/sql SELECT round({frames.AMOUNT}), count(*) FROM orders GROUP BY 1 ORDER BY 2 DESC"


class Step(NamedTuple):
    name: str
    preparation: tuple[str, ...]  # keys that are not timed
    keys: str
    word: str  # it shows once the step is done
    in_dialog: bool = False  # so nothing can be typed in the prompt meanwhile


class Subject(NamedTuple):
    title: str
    size: int
    replies: Callable  # from a random generator and a size, to the frames for each question
    steps: tuple[Step, ...]
    target: str = APP
    last_word: str = texts.LAST
    ask_flags: tuple[str, ...] = ()
    ask_formats: tuple[str, ...] = ("text", "json")
    more_formats: tuple[str, ...] = ()  # of `export`
    word_on_page: str = texts.LAST


def _arrival(word):
    return Step("receive", ("go",), "\r", word)


def _text(title, make, size=20_000):
    def replies(random, size):
        return {"go": frames.streamed(texts.marked(make(random, size)))}

    find = Step("find", ("/find needle",), "\r", texts.FIRST)
    return Subject(title, size, replies, (_arrival(texts.LAST), find))


def _result(title, size, make):
    def replies(random, size):
        return {"go": [*make(random, size), frames.said(texts.LAST)]}

    steps = (
        _arrival(frames.IN_GRID),
        Step("sort", (F9,), "s", frames.LOWEST),
        Step("filter", (*_TO_GRID, "/"), "ingrid", frames.IN_GRID),
        Step("clear the filter", (*_TO_GRID, "/"), ESCAPE, frames.LOWEST),
        Step("filter by a number", (*_TO_GRID, "/"), f"{frames.AMOUNT} < 0", frames.NEGATIVE),
        Step("chart", (*EMPTY_PROMPT, *_TO_GRID, "/", ESCAPE, RIGHT * 3), "v", "▇", in_dialog=True),
        Step("group", (ESCAPE,), "b", "Made by you", in_dialog=True),
        Step("/sql, the first", (ESCAPE, *EMPTY_PROMPT, _QUERY), "\r", "sql_1"),
        Step("/sql", (_QUERY,), "\r", "sql_2"),
    )
    formats = {"ask_formats": ("text", "json", "jsonl", "csv"), "more_formats": ("xlsx",)}
    return Subject(title, size, replies, steps, DATA_AGENT, **formats)


def _chart(title, size):
    def replies(random, size):
        return {"go": frames.chart(random, size)}

    steps = (_arrival(frames.CHARTED),)
    return Subject(title, size, replies, steps, DATA_AGENT, frames.CHARTED, word_on_page="<img")


def _huge(title, make, target=APP):
    def replies(random, size):
        return {"go": make(random, size)}

    steps = (_arrival(texts.LAST),)
    return Subject(title, 6_000_000, replies, steps, target, ask_formats=("text",))


def _huge_text(random, size):
    """Return a text that repeats, since making it all would take longer than showing it."""
    part = texts.mixed(random, 200_000) + "\n\n"
    return [frames.output(text=texts.marked(part * (size // len(part))))]


def _huge_word(_, size):
    return [frames.output(text=texts.marked("x" * size))]


def _huge_result(random, size):
    reply = frames.result(random, 5000)
    reply[0]["systemMessage"]["data"]["result"]["data"] *= size // 1_150_000
    return [*reply, frames.said(texts.LAST)]


def _huge_sound(random, size):
    sound = base64.b64encode(random.randbytes(size * 3 // 4)).decode()
    return [frames.output(audio=sound), frames.output(text=texts.LAST)]


def _tool_replies(random, fields):
    tool, answered = frames.tool(random, fields), frames.streamed(texts.LAST)
    return {"go": frames.tool_call(), "fill_in": tool, "answered": answered}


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
            Step("open", (), F4, frames.ROOT_SPAN),
            Step("search", (F9, "/"), "needle\r", frames.DEEP_SPAN),
        ),
    ),
    "form": Subject(
        "A tool's schema of 20 fields",
        20,
        _tool_replies,
        (
            _arrival(frames.FIELD),
            Step("fill in", (F2,), "TYPED", "TYPED"),
            Step("send", (F2,), "\x13", texts.LAST),
        ),
        ask_flags=("--answer", "fill_in={}"),
    ),
}
HUGE = {
    "huge-text": _huge("6 MB of mixed Markdown", _huge_text),
    "huge-word": _huge("One word of 6 MB", _huge_word),
    "huge-result": _huge("A result of 6 MB", _huge_result, DATA_AGENT),
    "huge-sound": _huge("6 MB of sound", _huge_sound),
}
