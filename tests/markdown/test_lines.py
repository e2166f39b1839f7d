import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.markdown.strategies import markdown, quick
from tui.render.lines import BOLD, PLAIN, UNBOUNDED, clean, line_width, plain, web_url
from tui.render.markdown import Document, markdown_lines
from tui.render.markdown.emphasis import find_emphasis
from tui.render.markdown.inline import passages
from tui.render.markdown.long_lines import PIECE
from tui.render.markdown.styling import styled

SPEC = {"mark": "bar", "encoding": {}, "data": {"values": [{"n": n} for n in range(400)]}}
LONG = {
    "paragraph": "Some **bold** words and `code` go here. " * 400,
    "lines": "a line\n" * 1500,
    "code": "```python\n" + "x = 1  # note\n" * 1000,
    "code line": "```\n" + "{1, 2}, " * 1500 + "\n```",
    "list": "- outer\n" + "  - item\n" * 1000,
    "table": "|a|b|\n|-|-|\n" + "|1|two|\n" * 1000,
    "row": "|a|\n|-|\n" + "| cell " * 2000,
    "cjk": "日本語の文章は空白なしで続きます。" * 800,
    "brackets": "[" * 9000 + "](",
    "nesting": "> - " * 3000,
}


def shown(text, width=40):
    return [plain(line).rstrip() for line in markdown_lines(text, width)]


def ink_of(words, text):
    return next(style for line in markdown_lines(text, 80) for span, style in line if words in span)


def streamed(text, size, width):
    document = Document()
    for start in range(0, len(text), size):
        document.append(text[start : start + size])
        assert all(block.estimate(width) > 0 for block in document.blocks[-2:])
    return [line for block in document.blocks for line in block.lines(width)]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("# Title\none\r\ntwo\n\n\nthree", ["Title", "", "one", "two", "", "three"]),
        ("Intro:\n* a\n\t* b\n* c", ["Intro:", "", "• a", "  ◦ b", "• c"]),
        ("1. a\n\n1. b", ["1. a", "", "2. b"]),
        ("- " + "word " * 9, ["• " + "word " * 6 + "word", "  word word"]),
        ("> a\n>\n> - b", ["│ a", "│", "│ • b"]),
        ("a|n\n-|-:\nxyz|10\ny|2|3", ["a      n", "───  ───", "xyz   10", "y    2|3"]),
        ("[a](https://h/x) <https://h/y>", ["a (https://h/x) https://h/y"]),
        ("![cat](https://h/c.png)", ["Image: cat (https://h/c.png)"]),
        ("[1]: https://h/a\n\n[1]", ["[1]: https://h/a", "", "[1]"]),
        (r"a $\times$ b, $R^2 \ge \frac{1}{n+1}$", ["a × b, R² ≥ 1/(n+1)"]),
        (r"$5 and $6, $5-$6, US$ 3, $\odd{x}$", [r"$5 and $6, $5-$6, US$ 3, $\odd{x}$"]),
        ("<p>a<br/>b</p><p>c &amp; d</p>", ["a", "b", "", "c & d"]),
        ("a<ol>\n<li>b<ul><li>c</li></ul></li><li>d</ol>", ["a", "", "1. b", "   ◦ c", "2. d"]),
        ("List<T> <script>x</script> <!-- c -->", ["List<T> <script>x</script> <!-- c -->"]),
        ("if a <b and c> d </i>", ["if a <b and c> d </i>"]),
        ("snake_case_name [bold]x[/bold]", ["snake_case_name [bold]x[/bold]"]),
    ],
)
def test_how_it_reads(text, lines):
    assert shown(text) == lines


def test_html_reads_as_its_markdown():
    html = "<b>a</b> <EM>b</EM> <del>c</del> <code>d</code> <a href='https://h/?a&amp;b'>e</a>"
    assert markdown_lines(html, 80) == markdown_lines("**a** *b* ~~c~~ `d` [e](https://h/?a&b)", 80)
    assert ink_of("a", html).bold and ink_of("b", html).italic and ink_of("c", html).strike


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("(see https://h/_a_/b_(c)).", "https://h/_a_/b_(c)"),
        ("**https://h/a**, then", "https://h/a"),
        ("见https://h/a。好", "https://h/a"),
        ("[https://bank/](https://h/a)", "https://h/a"),
        ("[https://h/](javascript:alert(1))", ""),
        ("`https://h/a`", ""),
    ],
)
def test_where_a_link_leads(text, url):
    assert ink_of("https://", text).link == url


def test_a_table_wraps_its_widest_cells():
    assert shown("|id|note|\n|-|-|\n|1|one two three four|\n|2|five|", 14) == [
        *("id  note", "──  ──────────", "1   one two", "    three four", "", "2   five")
    ]


def test_a_table_with_too_many_columns_becomes_lists():
    table = "|name|town|job|\n|-|-|-|\n|Rosalind|Aberdeen|Engineer|"
    assert shown(table, 20) == ["name: Rosalind", "town: Aberdeen", "job: Engineer"]


def test_a_long_table_keeps_its_columns():
    lines = shown("|a|b|\n|-|-|\n|wide cell|x|\n" + "|1|x|\n" * 500)
    assert {line.index("x") for line in lines[2:]} == {11} and len(lines) == 503


def test_a_pipe_gets_long_lines_unbroken_and_unpadded():
    words, code = "A sentence here. " * 600 + "End", "[1,  2]," * 2000
    lines = markdown_lines(f"- {words}\n\n```json\n{code}\n```\n---", UNBOUNDED)
    assert [*map(plain, lines)] == [f"• {words}", "", code, "", "───"]


@quick
@given(markdown, st.integers(1, 9), st.sampled_from([12, 40, UNBOUNDED]))
def test_streamed_is_whole_and_harmless_and_fits(text, size, width):
    lines = markdown_lines(text, width)
    assert streamed(text, size, width) == lines
    for line in lines:
        assert line_width(line) <= width
        assert clean(plain(line)) == plain(line) and "\n" not in plain(line)
        assert all(style.link == web_url(style.link) for _, style in line)


@pytest.mark.parametrize("name", LONG)
def test_long_blocks_stream_in_bounded_pieces(name):
    document = Document()
    document.append(LONG[name])
    assert max(len(block.text) for block in document.blocks) <= PIECE * 2
    assert streamed(LONG[name], 37, 60) == markdown_lines(LONG[name], 60)


def test_cutting_a_paragraph_spares_its_markup():
    text = " ".join(shown(LONG["paragraph"]))
    assert text == ("Some bold words and code go here. " * 400).strip()


def test_cutting_code_spares_its_strings():
    code = "```python\n" + 'x = """\nif inside\nif inside\n"""\n' * 200
    spans = [span for line in markdown_lines(code, 40) for span in line]
    assert [style.colour for text, style in spans if "inside" in text] == ["success"] * 400


def test_unchanged_blocks_keep_their_identity():
    document = Document()
    document.append("one\n\ntwo")
    one, two = document.blocks
    document.append("\n\n" + LONG["code"])
    before = document.blocks
    document.append("more")
    assert before[:2] == [one, two]
    assert document.blocks[:-1] == before[:-1] and document.blocks[-1] is not before[-1]


def test_a_spec_is_a_chart_once_its_fence_closes():
    document = Document()
    document.append(f"```json\n{json.dumps(SPEC, indent=1)}\n")
    assert not any(block.chart for block in document.blocks)
    document.append('```\n```json\n{"mark": 7}\n```')
    assert [block.chart for block in document.blocks] == [SPEC, None]


def test_text_without_inline_markup_loads_no_parser():
    program = (
        "import sys; from tui.render.markdown import markdown_lines;"
        "markdown_lines('# Hi\\n- It costs $5 [1], order_id 7', 80);"
        "print([name for name in ('markdown_it', 'pygments') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


WORDS = ["**", "**", " **", "** ", "a", "b c", " ", ".", ":", "(", ")", "é", "。", "\xa0", "\nd"]


@settings(quick, max_examples=600)
@given(st.lists(st.sampled_from(WORDS), max_size=9).map("".join), st.sampled_from([PLAIN, BOLD]))
def test_the_short_cut_for_emphasis_agrees_with_the_parser(text, style):
    text = f"a {text} z"

    def letters(parts):
        return [
            [(letter, style) for text, style in part.spans for letter in text] for part in parts
        ]

    assert letters(passages(text, style)) == letters(styled(text, style, find_emphasis(text).marks))
