"""Formatting never changes a fact, on the screen, in a pipe, in an export or for a check."""

import json
import re
from collections import Counter
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from models.entries import Reply
from tests.markdown.strategies import quick
from tui.export.page.prose import prose
from tui.render.lines import UNBOUNDED, plain
from tui.render.markdown import Document, markdown_lines, visible_text
from tui.render.markdown.document import whole_blocks
from tui.render.markdown.rewriting import rewritten
from tui.render.text import TextRenderer

OTHER_READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SPEC = {"data": {"values": [{"k": "a*b", "v": 3}]}, "mark": "bar", "encoding": {}}


class Browser(HTMLParser):
    """Reads HTML into the text that a browser shows, with the numbers of its lists."""

    def __init__(self, html):
        super().__init__()
        self.text, self._next = "", []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        if tag in ("ol", "ul"):
            self._next.append(int(dict(attrs).get("start", 1)) if tag == "ol" else None)
        elif tag == "li" and self._next[-1] is not None:
            number = int(dict(attrs).get("value", self._next[-1]))
            self.text, self._next[-1] = f"{self.text} {number}. ", number + 1
        elif tag in ("p", "br", "li", "td", "th", "pre") or re.fullmatch(r"h\d", tag):
            self.text += " "

    def handle_endtag(self, tag):
        if tag in ("ol", "ul"):
            self._next.pop()

    def handle_data(self, data):
        self.text += data


def streamed(text, size):
    """The blocks at the end, which must begin with all that was ever called settled."""
    document, settled = Document(), []
    for start in range(0, len(text), size):
        document.append(text[start : start + size])
        settled += document.settled[len(settled) :]
    early, late = (lines_of(blocks, 60) for blocks in (settled, document.blocks[: len(settled)]))
    assert early == late
    return document.blocks


def lines_of(blocks, width):
    return [line for block in blocks for line in block.lines(width)]


def readings(text, size=7, width=200):
    """The words that each front end shows, apart from what it draws around them."""
    texts = {
        "screen": " ".join(map(plain, lines_of(streamed(text, size), width))),
        "pipe": " ".join(map(plain, markdown_lines(text, UNBOUNDED))),
        "check": re.sub(r"(?<![0-9])~~|~~(?![0-9])", "", visible_text(text)).replace(" | ", " "),
        "page": Browser(prose(whole_blocks(text), lambda spec: "")).text,
        "markdown": Browser(OTHER_READER.render(rewritten(text, demote=0))).text,
    }
    return {name: " ".join(re.sub("[•◦│─▎]", "", seen).split()) for name, seen in texts.items()}


def assert_reads(text, expected, **options):
    seen = readings(text, **options)
    assert seen == dict.fromkeys(seen, expected)


def styled(text, flag, width=UNBOUNDED):
    spans = (span for line in markdown_lines(text, width) for span in line)
    return [words for words, style in spans if getattr(style, flag)]


FACTS = [
    *("PP*BOOK NOOK and SP*TEA HUT", "***-***-7731", "***-**-4410 or ***-**-9902", "**** 4242"),
    *("**/**/1984", "**/05/**", "***.456.789-**", "***.168.1.***", "j***n@x.test, m***a@x.test"),
    *("***@a.test and k***@b.test", "4111****1111", "홍*동, 김*수", "単価*数量*税率", "********"),
    *("2*3*4", "2**10 + 3**2", "(a+b)*(c+d)*(e+f)", "5 * 3 * 2", "5%*$10*2", "x[i]*y[j]*z"),
    *("COUNT(*) and SUM(*)", "a.*, b.*", "*.csv,*.json", "src/**/*.py, lib/**/*.js", '"*" or "*"'),
    *("*123*4#", "*100*#", "__init__ and __main__", "order_id_2", "1~~2 and 3~~4", "~5 to ~9"),
    *("$100 (about 2^10 cents) or R$ 500", "$5 and $6", "US$3^2 or US$ 4", "$9, or 2^3 in A$"),
    *(r"C:\data\*.csv", r"C:\_old\.cfg", r"\\files\share\_x", "prices[0](x)", "[Smith](2020)"),
    *("STOP <your number>", "age<limit and total>5", "reply <code> to us", "List<U>", "<b>"),
    *(">= 18", ">5 years", "> $50", "007. Bond", "-5.5", "+3", "1,204.50", "[Note]: important"),
    *("*RIDE SUN*", "LYFT *Ride 8pm* $12", "SQ *TEA HUT, then TST* DELI", "*New: IC* MARKET"),
    *("高さ*幅*奥行", "さ*う、た*か", "+ 44 20 7946 0000", "+ $3 tax"),
    *("- 5", "- $40.00", "- 3.2%", "# of orders", r"\d+\.\d+"),
]


@pytest.mark.parametrize("text", FACTS)
def test_characters_stay_where_markup_is_in_doubt(text):
    assert_reads(text, text)


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("Price $50\n+ $3 tax\n- $5 discount\n= $48", None),
        ("_PARTITIONTIME in events_* or _id in class_", None),
        ("$20 (*plus tax), and $5* more", None),
        ("- Change\n  - 4.5%\n- 7", "Change - 4.5% - 7"),
        ("Stock:\n- 5 mugs\n- 2019", "Stock: 5 mugs 2019"),
    ],
)
def test_a_sign_is_told_from_a_bullet_or_emphasis(text, seen):
    assert_reads(text, seen or " ".join(text.split()))


@pytest.mark.parametrize(
    ("text", "seen", "bold"),
    [
        ("合計は**¥800（税別）**です", "合計は¥800（税別）です", ["¥800（税別）"]),
        ("**「椅子」**が人気", "「椅子」が人気", ["「椅子」"]),
        ("**注意：**请先登录", "注意：请先登录", ["注意："]),
        ("**50%**입니다", "50%입니다", ["50%"]),
        ("**SQ*CAFE** and **-5%**.", "SQ*CAFE and -5%.", ["SQ*CAFE", "-5%"]),
        ("**Phone: ***-***-0142**", "Phone: ***-***-0142", ["Phone: ***-***-0142"]),
        ("**Card ***1234**", "Card ***1234", ["Card ***1234"]),
        ("**Note:**Bring **H**yper", "Note:Bring Hyper", ["Note:", "H"]),
        ("***a** b* **c *d***", "a b c d", ["a", "c ", "d"]),
        ("**`*a*`** __b c__", "*a* b c", ["*a*", "b c"]),
    ],
)
def test_plain_emphasis_is_read(text, seen, bold):
    assert_reads(text, seen)
    assert styled(text, "bold") == bold


@pytest.mark.parametrize(
    ("text", "italic"),
    [("これは*重要*です", "重要"), ("Do *NOT* pay", "NOT"), ("I *Really* do", "Really")],
)
def test_a_single_star_is_read_where_it_is_plainly_emphasis(text, italic):
    assert_reads(text, text.replace("*", ""))
    assert styled(text, "italic") == [italic]


@pytest.mark.parametrize(
    ("formula", "seen"),
    [
        (r"$2\frac{1}{2}$", "2½"),
        (r"$100 \div \frac{1}{2}$", "100 ÷ (1/2)"),
        (r"$e^{2x}$", "e^(2x)"),
        (r"$e^{x}y$", "e^(x)y"),
        (r"$\frac{3}{4}^2$", "(3/4)²"),
        (r"$\frac{1}{2}\frac{3}{4}$", "(1/2)(3/4)"),
        (r"$\frac{1}{2x} + \frac{a-b}{\frac{c}{d}}$", "1/(2x) + (a-b)/(c/d)"),
        (r"$\sqrt{2}x = \sqrt{ab}$", "√(2)x = √(ab)"),
        (r"\(\frac{\text{Sales}}{\text{Net cost}} \times 100\%\)", "(Sales/(Net cost)) × 100%"),
        (r"$1{,}200 \approx 10^{3}$, $90^\circ$", "1,200 ≈ 10³, 90°"),
        *((source, None) for source in (r"$3\frac{7}{11}$", "$2^10$", r"$\sqrt[3]{8}$")),
        *((source, None) for source in (r"${a+b}^2$", r"$\bar{x}_1 \, \{a*b*c\}$", r"$\not= 1$")),
    ],
)
def test_a_formula_keeps_its_value_or_its_source(formula, seen):
    assert_reads(formula, seen or formula)


TERMS = st.recursive(
    st.integers(1, 30).map(lambda n: (str(n), n)),
    lambda inner: st.builds(
        lambda form, a, b: (form[0].replace("A", a[0]).replace("B", b[0]), form[1](a[1], b[1])),
        st.sampled_from(
            [
                (r"\frac{A}{B}", lambda a, b: a / b),
                (r"(A + B)", lambda a, b: a + b),
                (r"(A \div B)", lambda a, b: a / b),
                (r"(A \times B)", lambda a, b: a * b),
                (r"(\frac{A}{B}^2)", lambda a, b: (a / b) ** 2),
                (r"(2^{\frac{A}{A + B}})", lambda a, b: 2 ** (a / (a + b))),
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=4,
)


@quick
@given(TERMS)
def test_python_finds_the_same_value_in_a_formula(term):
    source, value = term
    text = visible_text(f"${source} \\times 1$")
    python = text.translate(str.maketrans({"×": "*", "÷": "/", "²": "**2", "^": "**"}))
    assert text.startswith("$") or eval(python) == pytest.approx(value)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ([2019, 2021], None),
        ([1, 2, 2, 4], None),
        ([1, 1, 3], None),
        ([3, 2, 1, 0], None),
        ([2020, 2020], None),
        ([1, 1, 1], [1, 2, 3]),
    ],
)
@pytest.mark.parametrize("between", ["\n", "\n\n", "\n      more\n"])
def test_a_list_is_numbered_as_written_unless_all_are_the_same(written, shown, between):
    text = between.join(f"{number}. item" for number in written)
    for name, seen in readings(text, size=1).items():
        assert [*map(int, re.findall(r"\d+", seen))] == (shown or written), name


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ('<ol start="7"><li>a<li value=9>b</ol>', "7. a 9. b"),
        ("## Then press #", "Then press #"),
        ("```SELECT 1\nFROM t\n```", "SELECT 1 FROM t"),
        ("It is $5[1](https://h/a)", "It is $5[1]"),
    ],
)
def test_other_markup_loses_nothing(text, seen):
    assert " ".join(visible_text(text).split()) == seen


@pytest.mark.parametrize("words", ["many words here. ", "a line\n", "長い文です。"])
def test_emphasis_of_any_length_is_read(words):
    words *= 900
    text = f"Before **{words}end** after *it*."
    for name, seen in readings(text, size=501).items():
        assert "*" not in seen, name
    assert "".join("".join(styled(text, "bold", 80)).split()) == "".join(f"{words}end".split())


def test_a_reference_is_a_link_wherever_it_is_defined():
    text = (
        "[top]: https://h/t\n\nSee [the Guide][g], [Top] and `[top]`, 5[1] or [a][none].\n\n"
        "|[Top][]|\n|-|\n\n[G]: <https://h/g> 'Read me'\n[1]: https://h/1\n"
    )
    lines = lines_of(streamed(text, 3), UNBOUNDED)
    assert [line for line in map(plain, lines) if line.strip("─")] == [
        'See the Guide (https://h/g) "Read me", Top (https://h/t) and [top], 5[1] or [a][none].',
        "Top (https://h/t)",
        "[1]: https://h/1",
    ]
    assert "[the Guide](https://h/g)" in rewritten(text, demote=0)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("rows", [1, 400])
def test_a_spec_in_prose_is_a_chart(indent, rows):
    spec = SPEC | {"data": {"values": SPEC["data"]["values"] * rows}}
    text = f'- **North** leads {{"a": 1}}: {json.dumps(spec, indent=indent)}\nAnything else?'
    assert [block.chart for block in streamed(text, 997)] == [None, spec, None]
    assert visible_text(text) == 'North leads {"a": 1}:\nAnything else?'


@pytest.mark.parametrize("text", ['{"mark": 7}', json.dumps(SPEC)[:-1], f"`{json.dumps(SPEC)}`"])
def test_other_json_in_prose_is_text(text):
    assert visible_text(text) == text.strip("`")


async def test_a_pipe_shows_what_is_struck_out():
    assert await TextRenderer(None).entry(Reply(["~~$50~~ **$40**"])) == "~~$50~~ $40\n"


def test_a_narrow_table_does_not_break_a_figure():
    table = "|what it is|sum|\n|-|-|\n|a rather long name|-1,234,567.89|"
    assert "-1,234,567.89" in "\n".join(map(plain, markdown_lines(table, 23)))


# Each strategy below makes a pair: some Markdown, and the words that it must show.
def joined(pairs, between=" "):
    return between.join(source for source, _ in pairs), " ".join(seen for _, seen in pairs)


def wrapped(forms, inner):
    return st.builds(lambda form, pair: (form % pair[0], pair[1]), st.sampled_from(forms), inner)


def table(rows):
    header, *body = (f"| {joined(row, ' | ')[0]} |" for row in rows)
    return "\n".join([header, "|---|--:|", *body]), joined([joined(row) for row in rows])[1]


def numbered(items):
    return joined([(f"{n}. {source}", f"{n}. {seen}") for n, (source, seen) in items], "\n")


# A lone dollar sign or backslash could pair with one in another fact.
FACT = st.sampled_from([fact for fact in FACTS if "$" not in fact and "<" not in fact])
WORD = st.one_of(FACT, st.from_regex(r"[-+]?[0-9]{1,4}(\.[0-9]{1,2})?%?", fullmatch=True))
PHRASE = WORD.map(lambda word: (f"x {word} y",) * 2)
INLINE = st.one_of(
    wrapped(["%s", "**%s**", "_%s_", "~~%s~~", "`%s`", "<em>%s</em>"], PHRASE),
    # Within single stars, no reader could tell which star is meant to close them.
    wrapped(["*%s*"], PHRASE.filter(lambda pair: "*" not in pair[0])),
)
LINE = st.lists(INLINE, min_size=1, max_size=3).map(joined)
BLOCK = st.one_of(
    wrapped(["%s", "## %s", "> %s", "- %s", "* - %s"], LINE),
    wrapped(["```\n%s\n```"], PHRASE),
    st.lists(st.tuples(INLINE, INLINE), min_size=1, max_size=3).map(table),
    st.lists(
        st.tuples(st.integers(0, 2030), LINE), min_size=2, max_size=3, unique_by=lambda i: i[0]
    ).map(numbered),
)


@settings(quick, max_examples=150)
@given(st.lists(BLOCK, min_size=1, max_size=3), st.integers(1, 40))
def test_digits_signs_and_words_survive(blocks, size):
    text, seen = joined(blocks, "\n\n")
    assert_reads(text, seen, size=size)
    # A narrow screen wraps cells side by side, which changes the order of the characters.
    narrow = "".join(map(plain, markdown_lines(text, 40)))
    assert not Counter(seen.replace(" ", "")) - Counter(narrow)


NESTED = st.recursive(
    st.sampled_from(["one", "Two words", "3.5", "(a)", "b,"]),
    lambda inner: st.builds(
        lambda mark, words: f"{mark}{' '.join(words)}{mark}" if mark not in "".join(words) else "c",
        st.sampled_from(["**", "_", "~~"]),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=5,
)


@quick
@given(NESTED)
def test_well_formed_emphasis_reads_as_in_commonmark(text):
    assert (
        visible_text(f"a {text} z").replace("~~", "")
        == Browser(OTHER_READER.renderInline(f"a {text} z")).text
    )
