import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.entries import Reply
from models.events import Anchor, CitedSource
from tests.markdown.strategies import quick
from tui.render.lines import UNBOUNDED
from tui.render.markdown import cited, markdown_lines

SOURCES = [CitedSource("one"), CitedSource("two")]
ANSWER = """# Title #
Un café **très *bon* ici**, `a b` [label](https://h/a) https://h/b &amp; $\\times$ (so) 漢字!
Underlined
---
1. one _two_ ~~three~~
   - <b>four</b> \\* five

```sql
SELECT 2
```
| a | b |
|---|---|
| c | d |

> quoted
"""


def cite(text, *ends, sources=(0,)):
    anchors = [Anchor(end, sources) for end in ends]
    return cited(Reply(pieces=[text], sources=SOURCES, anchors=anchors))


def characters(text):
    lines = markdown_lines(text, UNBOUNDED)
    return [(c, style) for line in lines for span, style in line for c in span if c not in " ─"]


@pytest.mark.parametrize(
    ("text", "end", "expected"),
    [
        ("漢字。次", 9, "漢字。[1]次"),
        ("漢字。次", 4, "漢字[1]。次"),
        ("cafe\u0301s", 4, "cafe\u0301[1]s"),
        ("👩\u200d💻 x", 7, "👩\u200d💻[1] x"),
        ("One. Two.", 5, "One.[1] Two."),
        ("One.", 99, "One.[1]"),
        ("a *b *c d", 4, "a *b[1] *c d"),
        ("*a\nb* c", 2, "*a[1]\nb* c"),
        ("*" + "a " * 249 + "bc* d", 2, "*" + "a " * 249 + "bc*[1] d"),
        ("*" + "a " * 250 + "b* d", 2, "*a[1] " + "a " * 249 + "b* d"),
        ("a ``b c` d", 5, "a ``b[1] c` d"),
        ("f(x)", 1, "f[1\\](x)"),
        ("```\ncode\n```", 8, "[1]\n\n```\ncode\n```"),
    ],
)
def test_where_the_marker_goes(text, end, expected):
    assert cite(text, end) == expected


def test_sources_are_merged():
    assert cite("One. Two.", 9, 4, 5, sources=(1, 0)) == "One.[1][2] Two.[1][2]"


def test_no_offset_changes_the_markdown_around_it():
    for end in range(len(ANSWER.encode()) + 1):
        found = characters(cite(ANSWER, end))
        at = "".join(c for c, _ in found).index("[1]")
        assert not found[at][1].link
        assert found[:at] + found[at + 3 :] == characters(ANSWER), cite(ANSWER, end)


@quick
@given(st.text("ab é漢\n*`(\ud800"), st.lists(st.integers(-3, 40)))
def test_the_text_itself_is_kept(text, ends):
    marked = cite(text, *ends).replace("[1\\]", "[1]")
    assert text in (marked.replace("[1]", ""), marked.removeprefix("[1]\n\n").replace("[1]", ""))
