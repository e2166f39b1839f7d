import pytest
from hypothesis import given, settings
from markdown_it import MarkdownIt

from models.entries import Reply
from models.inputs import Say
from tests.markdown.strategies import markdown, quick, soup
from tests.page.conversation import PRIVATE, SHOWN, everything, hostile, turn
from tui.export.markdown import to_markdown
from tui.render.lines import UNBOUNDED
from tui.render.markdown import markdown_lines
from tui.render.markdown.rewriting import rewritten

READERS = [MarkdownIt("commonmark"), MarkdownIt("commonmark").enable(["table", "strikethrough"])]


def live_parts(text):
    return [
        (token.type, token.content, token.attrs)
        for reader in READERS
        for block in reader.parse(text)
        for token in [block, *(block.children or [])]
        if token.type in ("html_block", "image")
        or (token.type == "html_inline" and token.content != "<br>")
        or not token.attrs.get("href", "http").lower().startswith("http")
    ]


def test_every_kind_of_entry_appears():
    text = to_markdown("Plants", everything(), traces=False)
    assert [words for words in SHOWN if words not in text] == []
    assert "## Agent" in text and "**Ferns lead** the list.[1]" in text
    assert "1. [Price list](https://example.com/a)" in text
    assert "| Fern | 31 |" in text


@pytest.mark.parametrize("traces", [False, True])
def test_traces_and_variables_only_when_asked(traces):
    text = to_markdown("Plants", everything(), traces)
    assert [words in text for words in PRIVATE] == [traces] * len(PRIVATE)


@pytest.mark.parametrize("url", ["javascript:alert(1)", 'http://h/)<img/src="x">![a](b)'])
def test_no_remote_string_is_live(url):
    attack = hostile("http://127.0.0.1:9")
    text = to_markdown(attack, everything(attack, url), traces=True)
    assert live_parts(text) == []
    assert b"\x1b" not in text.encode()


@settings(quick, max_examples=300)
@given(markdown, soup)
def test_no_random_answer_is_live(answer, question):
    turns = [turn(Reply(pieces=[answer]), Reply(pieces=[answer]), said=(Say(question),))]
    assert live_parts(to_markdown(question, turns, traces=False)) == []


def test_an_answer_keeps_its_form():
    answer = (
        "## Title\n\nSome **bold `<code>`**, *italic*, ~~gone~~, [a link](https://h/a), $5 and 2*3."
        "\nNext https://h/b"
        "\n\n3. one\n   - deep\n4. two\n\n   ```sql\n   SELECT '<b>'\n   ```\n\n> quoted"
        "\n\n| a | b |\n|---|--:|\n| x \\| y | 2 |\n\n---\n\n1984\\. A year"
    )
    again = rewritten(answer, demote=0)
    assert markdown_lines(again, UNBOUNDED) == markdown_lines(answer, UNBOUNDED)
