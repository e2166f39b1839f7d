import pytest

from tui.render.markdown import visible_text


@pytest.mark.parametrize(
    ("markdown", "seen"),
    [
        ("It has <b>shipped</b>: **Terms &amp; Conditions**", "It has shipped: Terms & Conditions"),
        ("[Track](https://h/shipped) or <a href='/shipped'>ask</a>", "Track or ask"),
        ("~~$5~~ <del>$4</del> $3", "~~$5~~ ~~$4~~ $3"),
        ("See https://h/a", "See https://h/a"),
        ("# Top\n2019. a\n- b\n\n```py\nx = 1\n```\n---", "Top\n2019. a\nb\nx = 1"),
        ("|a|b|\n|-|-|\n|1|`2`<br>3|", "a | b\n1 | 2 3"),
        ('```vega-lite\n{"mark": "bar"}\n```', ""),
    ],
)
def test_what_a_reader_sees(markdown, seen):
    assert visible_text(markdown) == seen
