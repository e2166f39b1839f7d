import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.markdown.strategies import quick
from tui.render.code import code_lines
from tui.render.lines import BOLD, PLAIN, UNBOUNDED, line_width, plain
from tui.render.wrap import wrap

GRAPHEMES = [
    "a",
    "b",
    " ",
    "漢",
    "。",
    "「",
    "e\u0301",
    "か\u3099",
    "👩\u200d💻",
    "🇫🇷",
    "❤\ufe0f",
    "👍🏽",
]


@pytest.mark.parametrize(
    ("text", "width", "lines"),
    [
        ("one two  three", 7, ["one two", "three"]),
        ("a\n\nb", 5, ["a", "", "b"]),
        ("  abcdefgh", 5, ["  abc", "defgh"]),
        ("  ébcdefg漢", 5, ["  ébc", "defg", "漢"]),
        ("漢字漢。「字」", 6, ["漢字", "漢。", "「字」"]),
        ("🇫🇷🇩🇪🇯🇵", 3, ["🇫🇷", "🇩🇪", "🇯🇵"]),
    ],
)
def test_where_lines_break(text, width, lines):
    assert [*map(plain, wrap([(text, PLAIN)], width))] == lines


def test_inks_cross_a_break():
    lines = wrap([("a ", PLAIN), ("b c", BOLD), ("d", PLAIN)], 3)
    assert lines == [[("a ", PLAIN), ("b", BOLD)], [("c", BOLD), ("d", PLAIN)]]


@quick
@given(st.lists(st.sampled_from(GRAPHEMES), max_size=30), st.integers(2, 12))
def test_every_grapheme_survives_whole_and_fits(graphemes, width):
    lines = wrap([(grapheme, PLAIN) for grapheme in graphemes], width)
    assert all(line_width(line) <= width for line in lines)
    kept = [text for line in lines for text, _ in line if text != " "]
    assert kept == [grapheme for grapheme in graphemes if grapheme != " "]


def test_code_is_coloured_by_role_on_a_full_panel():
    (line,) = code_lines("SELECT 'a', 1 -- why\n", "SQL", 30)
    colours = {text.strip(): style.colour for text, style in line if style.colour}
    assert colours == {"SELECT": "primary", "'a'": "success", "1": "accent", "-- why": "muted"}
    assert line_width(line) == 30 and {style.background for _, style in line} == {"surface"}


@pytest.mark.parametrize("language", ["", "no-such-language"])
def test_a_language_is_never_guessed(language):
    lines = code_lines("#!/usr/bin/python\nimport os", language, 30)
    assert {style.colour for line in lines for _, style in line} == {""}


def test_long_code_hangs_under_its_indentation():
    lines = code_lines("  call(first, second, third)", "python", 22)
    assert [plain(line).rstrip() for line in lines] == ["   call(first,", "     second, third)"]


@pytest.mark.parametrize("language", ["python", "console", "json", "robotframework"])
def test_piped_code_is_exact_but_for_controls(language):
    lines = code_lines("$ a  \n\n\tb \x1b[2J", language, UNBOUNDED)
    assert [*map(plain, lines)] == ["$ a  ", "", "    b ␛[2J"]
