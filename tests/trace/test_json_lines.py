from hypothesis import given
from hypothesis import strategies as st

from tests.tables.making import VALUES
from tui.render.json_tree import json_lines
from tui.render.lines import UNBOUNDED, clean, line_width, plain


def text(value, width=40, max_lines=None):
    return [plain(line) for line in json_lines(value, width, max_lines)]


def test_a_tree_shows_exact_values_and_their_kinds():
    value = {"id": 2**64 + 1, "tags": ["1", 1, None], "items": [{"ok": True}, []], "": "a\nb"}
    assert text(value) == [
        "id: 18446744073709551617",
        'tags: ["1", 1, null]',
        "items",
        "  [0]",
        "    ok: true",
        "  [1] []",
        '"": "a',
        '  b"',
    ]


def test_what_lies_past_the_limit_is_not_read():
    value = [1, 2, 3, 4, object()]
    assert text(value, max_lines=3) == ["[0] 1", "[1] 2", "… more"]


def test_nothing_is_cut_without_a_limit():
    assert "".join(text({"key": "x" * 5000})).count("x") == 5000
    assert text({"key": "x " * 5000}, UNBOUNDED) == [f'key: "{"x " * 5000}"']


def test_nesting_deeper_than_the_call_stack():
    value = "end"
    for _ in range(3000):
        value = {"a": value}
    assert text(value)[-1].strip() == 'a: "end"'


@given(VALUES, st.integers(8, 80), st.none() | st.integers(1, 6))
def test_lines_fit_and_are_harmless(value, width, max_lines):
    lines = json_lines(value, width, max_lines)
    assert 0 < len(lines) <= (max_lines or len(lines))
    for line in lines:
        assert line_width(line) <= width
        assert plain(line) == clean(plain(line)).replace("\n", "")
