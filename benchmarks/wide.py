"""Every feature through every interface, at its usual size and at ten times that."""

from functools import partial
from random import Random

from benchmarks import costs, tours
from benchmarks.lab import warmed
from benchmarks.subjects import HUGE, SUBJECTS
from tests.support.server import APP


def survey(lab, name):
    title, tour = SURVEYS[name]
    usual, large = (dict(tour(lab, Random(name), scale)) for scale in (1, 10))
    return [(title, interface, usual[interface], large[interface]) for interface in usual]


def _reply(subject, lab, random, scale):
    """Take one kind of reply through every interface."""
    target = subject.target
    _serve(subject, lab, random, scale)
    yield from _on_screen(subject, lab, "screen", subject.steps)
    if not subject.ask_flags:  # an audience answers no tool
        arrival = subject.steps[0]._replace(word=subject.last_word)
        yield from _on_screen(subject, lab, "--present", [arrival], "--present")
        yield "share", costs.visit(lab, target, "go", subject.word_on_page)
    yield from _asked(subject, lab)
    yield from tours.stored(lab, subject.last_word, subject.more_formats)
    yield "check", costs.command(lab, *lab.callboard("check", target, "export.scenario"))
    compare = "compare", "export.recording", target, "--yes", "--format", "text"
    yield "compare", costs.command(lab, *lab.callboard(*compare, *subject.ask_flags))


def _huge_reply(subject, lab, random, scale):
    _serve(subject, lab, random, scale)
    yield from _on_screen(subject, lab, "screen", subject.steps)
    yield from _asked(subject, lab)
    yield "resume", costs.opening(lab, lab.callboard("resume"), subject.last_word)
    export = "export", "last", "--format", "recording"
    yield "export recording", costs.command(lab, lab.program, *export)


def _serve(subject, lab, random, scale):
    for question, reply in subject.replies(random, subject.size * scale).items():
        lab.serve(question, reply)


def _on_screen(subject, lab, interface, steps, *options):
    lab.new_home()
    with lab.screen(*lab.callboard("chat", subject.target, *options)) as screen:
        warmed(screen, "hello" if subject.target == APP else "greet")
        for name, preparation, keys, word, in_dialog in steps:
            if in_dialog:
                screen.prepare(*preparation)
                cost = costs.press(screen, keys, word)
            else:
                cost = costs.step(screen, preparation, keys, word)
            yield f"{interface}: {name}", cost


def _asked(subject, lab):
    lab.new_home()
    for format in subject.ask_formats:
        ask = lab.callboard("ask", subject.target, "go", "--format", format, *subject.ask_flags)
        yield f"ask {format}", costs.command(lab, *ask)


SURVEYS = {
    **{name: (subject.title, partial(_reply, subject)) for name, subject in SUBJECTS.items()},
    **tours.TOURS,
    **{name: (subject.title, partial(_huge_reply, subject)) for name, subject in HUGE.items()},
}
