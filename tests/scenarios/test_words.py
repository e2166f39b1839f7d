"""Words match as words, and numbers as numbers."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui.checks.figures import agrees, as_figure
from tui.checks.words import Searchable


@pytest.mark.parametrize(
    ("phrase", "found_in", "not_in"),
    [
        ("available", ["Available!", "next-day available"], ["unavailable", "non-available"]),
        ("Invoice 77 is paid", ["invoice  77 is\npaid."], ["Invoice 77 is unpaid"]),
        ("can", ["I can."], ["I can’t", "cannot", "scan"]),
        ("Doncic", ["Dončić's"], ["Doncics"]),
        ("Soren", ["Søren"], ["Sorensen"]),
        ("返品", ["無料で返品できます"], ["返事と商品"]),
        (
            "42",
            ["$42.00", "42kg", "A-42", "7-42"],
            ["$0.42", "$42.99", "42.1", "A42", "42,5"],
        ),
        ("42", ["41, 42, 43", "(42)."], ["1.42.0", "42.0.1", "142", "42,000", "42 million", ".42"]),
        ("5%", ["5 %", "5.0%", "5 per cent"], ["12.5%", "5", "-5%", "0.5%", "5.4%"]),
        ("1200", ["1,200", "+1200", "1.2k", "- 1200"], ["-1,200", "−1200", "-$1,200", "$-1200"]),
        ("-10.4", ["−10.40", "(-10.4)"], ["10.4", "9-10.4"]),
        ("12.7", ["12.70", "12.699999", "12,7"], ["12.76", "112.7", "13"]),
        ("17.3 points", ["17.299999999999997 points"], ["17.3 assists"]),
        ("$5", ["$5.00"], ["€5", "5"]),
        ("9:30", ["09:30"], ["19:30"]),
        ("30", ["30 minutes", "rooms 10-30"], ["10:30", "2024-11-30"]),
        ("2024-11-30", ["on 2024-11-30."], ["2024-11-03", "2023-11-30"]),
        ("1250.5", ["1\u202f250,50", "1'250.50", "1250,5"], ["250.5"]),
        ("250", ["1, 250"], ["1\u00a0250", "0,250"]),
        ("not paid", ["It isn’t paid", "not paid"], ["It is paid", "note paid"]),
        ("sent", ["Sent, see www.a.com"], ["www.a.com/sent"]),
        ("02134", ["zip 02134"], ["2134"]),
    ],
)
def test_a_phrase(phrase, found_in, not_in):
    assert [text for text in found_in + not_in if Searchable(text).holds(phrase)] == found_in


@pytest.mark.parametrize(
    ("wanted", "same", "other"),
    [
        ("45.4%", ["0.454", "45.43%", "0.4536"], ["45%", "0.45", "45.4", "-45.4%", "45.5%"]),
        ("0.454", ["45.4%"], ["4.54%", "0.5"]),
        ("113.32", ["113.3", "113.317"], ["113", "113.4"]),
        ("1.32 billion", ["1318683096", "1.3187B"], ["1.3 billion", "1.32 million"]),
        ("49357", ["49,357.19"], ["49,358"]),
        ("42", ["42.0"], ["42.3", "0.42"]),
    ],
)
def test_a_number(wanted, same, other):
    assert [text for text in same + other if agrees(as_figure(text), as_figure(wanted))] == same


@given(st.decimals(-(10**15), 10**15, places=2), st.sampled_from(["{:f}", "{:,f}", "{:+,.4f}"]))
def test_a_number_is_found_however_it_is_written_and_no_neighbour_is(number, form):
    text = Searchable(f"The total is {form.format(number)}, as of today.")
    assert text.holds(f"{number:f}")
    assert not text.holds(f"{number + Decimal('0.01'):f}")


@given(st.text("0123456789.,-+%$kM ab", max_size=30))
def test_any_figure_reads_back_from_how_it_is_written(text):
    for figure in Searchable(text).figures:
        assert agrees(as_figure(figure.written), figure)
