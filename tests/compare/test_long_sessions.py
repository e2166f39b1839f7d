import tracemalloc

from tests.compare.test_one_reading import ran
from tests.support.frames import ces
from tui.checks.behaviour import behaviours_of
from tui.compare.differences import differences
from tui.conversation.log import Log
from tui.services.saved import log_from_saved
from tui.services.translate import translator


def turn(question, reply, made=""):
    chunks = list(ran("create_ticket", id=made))
    trace = [{"diagnosticInfo": {"messages": [{"chunks": chunks}]}}] if made else []
    return [{"inputs": [{"text": question}]}, *ces(reply, *trace)]


def turns_of(*turns):
    frames = [frame for one in turns for frame in one]
    return Log(log_from_saved(frames), translator).conversation.turns


def peak_of_comparing(count):
    turns = turns_of(*(turn(f"Open {n}", "Done.", made=f"T-{n:04}") for n in range(count)))
    tracemalloc.start()
    try:
        left, right = behaviours_of(turns), behaviours_of(turns)
        found = [differences(*pair, False) for pair in zip(left, right, strict=True)]
        assert len(found) > count
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_grows_in_step_with_the_turns():
    assert peak_of_comparing(2000) < 13 * peak_of_comparing(200)


def test_an_id_that_was_made_many_turns_ago_may_still_vary():
    def last_turn(made, told):
        filler = [turn("Hi", "Hello.")] * 20
        turns = turn("Open", "Done.", made), *filler, turn("Again", "Done.", "T-0001"), *filler
        return behaviours_of(turns_of(*turns, turn("Which?", f"It is ticket {told}.")))[-1]

    left = last_turn("48213", told="48213")
    assert not differences(left, last_turn("77120", told="77120"), False).found
    assert differences(left, last_turn("77120", told="90555"), False).found
