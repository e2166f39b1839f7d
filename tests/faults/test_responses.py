"""A server that misbehaves, seen through both front ends."""

import itertools
import json
import sys

import pytest

from models.errors import CallboardError
from models.inputs import Say
from models.records_in_json import tables_of
from tests.faults.outputs import ANALYTICS, CES, nested, picture, with_each_part
from tests.faults.running import CONTROLS, command
from tests.support.command import run
from tests.support.frames import calls, ces, inputs_of, result, said
from tests.support.screen import open_screen
from tests.support.sending import send
from tests.support.server import APP, DATA_AGENT, Response
from tests.support.waiting import until
from tui.cli.export import FORMATS
from tui.core.typed_inputs import LARGEST_ATTACHMENT
from tui.render.entries import Look, entry_lines
from tui.render.lines import plain
from tui.services.transport.framing import MAX_NESTING
from tui.services.transport.shared_reads import READS_AT_ONCE

HOSTILE = "\x1b]0;title\x07\x9b2J[/b]\ud800\x00"
ODD_VALUES = [HOSTILE, 10**4000, "NaN", "9999-12-31T23:59:59-23:59"]
DEEPEST = nested(MAX_NESTING - 11)  # with the most that any of the outputs has around it


def faults(gate):
    """The words that name each fault, and its response. Most begin with a part of an answer."""
    begun = json.dumps(ces("So far"))[:-1].encode()
    yield "stopped before its end", Response(begun + b',{"outputs":[{"te')
    yield "connection broke", Response(begun + b',{"outputs":[{"text":"\xe8\xaa', cut=True)
    yield "silent for", Response(iter([begun, gate]))
    yield "Lost", Response([*ces("So far"), {"error": {"message": f"Lost{HOSTILE}"}}])
    yield "not UTF-8", Response(begun + b",\xff")
    yield "128 levels", Response(itertools.chain([begun, b","], itertools.repeat(b"[" * 99)))
    yield "too many digits", Response(begun + b',{"n":' + b"9" * 5000 + b"}]")
    yield "was empty", Response()
    yield "redirected", Response(status=307, headers={"Location": "/elsewhere:chat"})


def answer_with(server, response):
    server.routes[":streamRunSession"] = response


async def test_ask_keeps_the_partial_answer_names_the_fault_and_sends_no_more(
    server, configure, gate
):
    configure(APP, "timeout = 1")
    for number, (words, response) in enumerate(faults(gate), 1):
        answer_with(server, response)
        done = await command("ask", "agent", "one", "two")
        assert (done.exit_code, done.stdout) == (1, "So far\n" * bool(response.body))
        assert words in done.stderr
        assert not CONTROLS.search(done.stderr)
        assert len(server.turns) == number


async def test_the_screen_keeps_the_partial_answer_and_the_draft_and_goes_on(
    server, configure, gate
):
    configure(APP, "timeout = 1")
    async with open_screen("agent") as screen:
        prompt = screen.app.main.prompt
        await screen.type("a draft")
        for number, (words, response) in enumerate(faults(gate), 1):
            answer_with(server, response)
            prompt.submitted.append(text := f"turn {number}")
            screen.app.main._submit(text)
            await screen.settled(number)
            await screen.sees(words)
            assert ("So far" in screen.text.rpartition(f"turn {number}")[2]) == bool(response.body)
        answer_with(server, Response(ces("Back again")))
        await screen.press("enter")
        await screen.sees("Back again")
    sent = [inputs_of(request)[0]["text"] for request in server.turns]
    assert sent == [*(f"turn {n}" for n in range(1, number + 1)), "a draft"]


@pytest.mark.parametrize(("target", "outputs"), [(APP, CES), (DATA_AGENT, ANALYTICS)])
async def test_an_odd_value_anywhere_passes_through_ask_the_store_the_panes_and_the_exports(
    server, configure, monkeypatch, target, outputs
):
    configure(target)
    monkeypatch.setattr("tui.render.charts.ChartRenderer.run", refuse_to_draw)
    spoilt = [new for odd in ODD_VALUES for old in outputs for new in with_each_part(old, odd)]
    spoilt += [new for old in outputs for new in list(with_each_part(old, DEEPEST))[-1:]]
    server.reply(ces(*spoilt, "The end") if target == APP else [*spoilt, said("The end")])

    done = await command("ask", "agent", "Hi")
    assert done.stdout.endswith("The end\n")
    assert not CONTROLS.search(done.output)
    for format in FORMATS:
        where = ("-o", format) if format in ("xlsx", "folder") else ()
        done = await command("export", "last", "--format", format, "--traces", *where)
        assert done.exit_code == (4 if "was not saved" in done.output else 0), done.output
        assert format == "recording" or not CONTROLS.search(done.stdout)

    async with open_screen(opener=lambda opener: opener.resume("last")) as screen:
        await screen.settled(1)
        entries = screen.session.conversation.turn.entries
        for entry, unfolded in itertools.product(entries, (False, True)):
            lines = entry_lines(entry, Look(70, unfolded))
            assert not CONTROLS.search("".join(map(plain, lines)))
        for name, keys in (("tools", ["ctrl+down"]), ("trace", ["e", "pagedown"]), ("data", "s")):
            await screen.view.show_pane(name)
            await screen.press(*keys)
            assert not CONTROLS.search(screen.text)
        for table in (table for entry in entries for table in tables_of(entry)):
            if "title" in str(table):
                screen.view.side.panes["data"].show(table)
                await screen.pilot.pause(0)
                assert not CONTROLS.search(screen.text)


async def refuse_to_draw(*_):
    raise CallboardError("this test draws nothing.")


async def test_a_control_sequence_split_over_frames_is_text(server, configure):
    configure(APP)
    server.reply(ces(*"a\x1b]0;b\x07"), chunk_size=1)
    assert (await command("ask", "agent", "Hi")).stdout == "a␛]0;b␇\n"


async def test_a_number_past_any_float_stays_exact_and_the_history_stays_json(server, configure):
    configure(DATA_AGENT)
    body = json.dumps([result("t", [{"x": "?"}, {"x": float("nan")}], x="FLOAT64")])
    server.reply(body.replace('"?"', "1e999").encode())
    server.reply([said("Yes")])
    assert (await command("ask", "agent", "one", "two")).exit_code == 0
    assert b'[{"x":"1e999"},{"x":"NaN"}]' in server.turns[1].body


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_a_frame_with_no_end_is_refused_under_a_cap_on_memory_and_time(server):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    server.reply(itertools.chain([b'[{"outputs":[{"text":"'], itertools.repeat(b"x" * (1 << 16))))
    done = run("ask", APP, "Hi", "--endpoint", server.url, preexec_fn=cap)
    assert done.returncode == 1
    assert "above the limit of 64 MB" in done.stderr


async def test_a_picture_and_an_attachment_past_their_limits(server, configure, tmp_path):
    configure(APP)
    server.reply(ces({"image": picture((8000, 8000))}))
    with (tmp_path / "large.png").open("wb") as file:
        file.truncate(LARGEST_ATTACHMENT + 1)
    async with open_screen("agent") as screen:
        screen.app.main.prompt.replace_text(f"/image {file.name}")
        await screen.press("enter")
        await screen.sees("20 MB")
        assert screen.app.main.prompt.text == f"/image {file.name}"
        screen.app.main.prompt.replace_text("Hi")
        await screen.press("enter")
        screen.app.clear_notifications()
        await screen.sees("more than 50 million pixels")
    assert inputs_of(server.turns[0]) == [{"text": "Hi"}]


async def test_stalled_lookups_of_many_tools_do_not_hold_up_the_next_turn(server, configure, gate):
    configure(APP)
    server.reply(ces(calls(*(f"{n}-slow" for n in range(120)))))
    server.reply(ces("Moving on"))
    server.routes["-slow"] = Response(iter([gate] * 120))
    async with open_screen("agent") as screen:
        await screen.say("Hi")
        await until(lambda: len(server.requests) > 1 + READS_AT_ONCE)
        await screen.settled(1)
        send(screen.session, Say("Never mind"))
        await screen.sees("Moving on")
    assert len(server.requests) == 3 + READS_AT_ONCE  # two turns, and the app
