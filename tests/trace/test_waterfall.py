from hypothesis import given
from hypothesis import strategies as st

from models.entries import Turn
from models.events import Span, Traced
from tests.tables.making import TEXT, VALUES
from tui.render.lines import clean, line_width, plain
from tui.render.waterfall import waterfall_lines


def turn_of(*spans, **facts):
    return Turn(1, 0, 0, 0, "done", traces=[Traced(span) for span in spans], **facts)


def text(turn, width=40):
    return [plain(line) for line in waterfall_lines(turn, width)]


def test_bars_stand_in_proportion_and_the_wait_between_roots_takes_no_room():
    first = Span("root", 100, 2, {}, (Span("Callback", 100, 0.5), Span("Tool", 101, 1)))
    assert text(turn_of(first, Span("root", 500, 1), first_byte=0.25, seconds=3.5), 50) == [
        "Client  first byte 250 ms · whole turn 3.50 s",
        "Server  3.00 s",
        "root                        2.00 s ━━━━━━━━━━",
        "  Callback                  500 ms ━━╸",
        "  Tool                      1.00 s      ━━━━━",
        "root                        1.00 s           ━━━━━",
    ]


def test_a_step_lasts_until_the_next_begins():
    assert text(turn_of(Span("Thought", 10), Span("SQL", 13), Span("Answer", 14)))[1:] == [
        "Thought              3.00 s ━━━━━━━━━",
        "SQL                  1.00 s          ━━━",
        "Answer                                 ╸",
    ]


def test_tokens_are_summed_and_attributes_context_and_variables_are_kept():
    calls = [{"input token count": 1200, "output token count": "80"}, {"input token count": 34.0}]
    root = Span("root", children=tuple(Span("LLM", attributes=call) for call in calls))
    turn = turn_of(root, changed_variables={"tier": "gold"})
    turn.traces.append(Traced(context=({"score": 0.5},)))
    lines = [line.strip() for line in text(turn, 80)]
    assert lines[0] == "Server  tokens 1,234 in, 80 out"
    assert {"LLM 1,200 in 80 out", "input token count: 1200", "score: 0.5"} < set(lines)
    assert lines[-2:] == ["Changed variables", 'tier: "gold"']


TIMES = st.none() | st.floats(-1e12, 1e12)
ATTRIBUTES = st.dictionaries(st.sampled_from(["name", "input token count"]), VALUES)
SPANS = st.recursive(
    st.builds(Span, TEXT, TIMES, TIMES, ATTRIBUTES, st.just(())),
    lambda inner: st.builds(Span, TEXT, TIMES, TIMES, ATTRIBUTES, st.tuples(inner, inner)),
    max_leaves=4,
)


@given(st.lists(SPANS, max_size=3), st.integers(20, 140))
def test_any_spans_fit_and_are_harmless(spans, width):
    for line in waterfall_lines(turn_of(*spans), width):
        assert line_width(line) <= width
        assert plain(line) == clean(plain(line)).replace("\n", "")
