"""A conversation with every kind of entry, whose remote strings a test can choose."""

import io
import wave

from PIL import Image

from models import events as ev
from models.entries import Reply, Speech, Thinking, ToolExchange, Turn, Utterance
from models.errors import Failure
from models.inputs import Answer, Say, SetVariables, ToolCall
from models.sound import AudioFormat
from models.tables import Column, Table

SPEC = {
    "mark": "bar",
    "data": {"values": [{"plant": "Fern", "sold": 31}, {"plant": "Ivy", "sold": 12}]},
    "encoding": {"x": {"field": "sold", "type": "quantitative"}, "y": {"field": "plant"}},
}
SHOWN = [
    *("Which plants sell?", "Ferns lead", "Price list", "Reading the schema", "lookup_stock"),
    *("in the greenhouse", "check_weather", "Spoken, 0:02", "SELECT", "Open the job", "Maidenhair"),
    *("9007199254740993", "0.123456789", "Boston fern", "Likes shade", "Tall ones", "fern care"),
    *(
        "loyalty",
        "Transferred to Billing",
        "Retrying",
        "escalated",
        "Quota reached",
        "A green square",
    ),
    "Stopped listening",
]
PRIVATE = ["secret-variable", "secret-change", "secret-argument", "secret-span", "secret-metadata"]


def turn(*entries, said=None, **fields):
    utterance = Utterance(at=0, inputs=said) if said else None
    return Turn(1, 0, 0, 1_800_000_000, "done", utterance, list(entries), **fields)


def everything(extra="", url="https://example.com/a"):
    """Every remote string ends in `extra`."""
    call = ToolCall("lookup_stock" + extra, {"plant" + extra: extra})
    table = Table(
        (Column("plant" + extra), Column("id", "INTEGER"), Column("share", "FLOAT")),
        [{"plant" + extra: "Maidenhair" + extra, "id": 9007199254740993, "share": 0.123456789}, {}],
        name="sales" + extra,
        formatted=[{"id": extra}],
    )
    link = ev.Link("Open the job" + extra, url)
    card = ev.Card("Boston fern" + extra, extra, "Likes shade" + extra, (("Price", "$9" + extra),))
    entries = [
        Thinking(thoughts=[ev.Thought("Reading the schema" + extra, extra)]),
        ToolExchange(
            call=call,
            asked_at=0,
            state="answered",
            answer=Answer.result(call, "in the greenhouse" + extra),
        ),
        ev.ServerTool("check_weather" + extra, {"key": "secret-argument"}, extra),
        ev.Code("SQL" + extra, "SELECT 1 -- " + extra, "sql"),
        ev.Code("Output", extra, extra),
        ev.Job(link),
        ev.Result(table),
        ev.Chart({**SPEC, "title": "Plants sold" + extra}, extra),
        Reply(
            pieces=["**Ferns lead** the list.\n\n", extra],
            sources=[ev.CitedSource("Price list" + extra, url)],
            anchors=[ev.Anchor(24, (0,))],
        ),
        Speech(format=AudioFormat(), first=0, last=0, seconds=2),
        ev.Picture(png(), "image/png", "A green square" + extra),
        ev.Cards((card, ev.Card("Ivy", links=(link,)))),
        ev.Choices((ev.Choice("Tall ones" + extra, "tall", extra),)),
        ev.SearchSuggestions((ev.Link("fern care" + extra, url),)),
        ev.Payload("loyalty" + extra, [extra]),
        ev.Transfer("Billing" + extra),
        ev.Notice("Retrying" + extra),
        ev.Failed(Failure("refused", "Quota reached" + extra, extra, extra)),
        ev.Stopped(),
        ev.Ended("escalated" + extra, {"note": "secret-metadata"}),
    ]
    said = (SetVariables({"name": "secret-variable"}), Say("Which plants sell?" + extra))
    traces = [ev.Traced(ev.Span("secret-span" + extra))]
    return [turn(*entries, said=said, traces=traces, changed_variables={"a": "secret-change"})]


def hostile(url):
    return (
        f'"></p></pre></title><img src="{url}/img" onerror="document.title=\'ran\'">\n\n'
        f"<script>document.title='ran'</script><link rel=stylesheet href={url}/css>\n\n"
        f"<iframe src={url}/frame></iframe><meta http-equiv=refresh content='0;{url}/go'>\n\n"
        f"![x]({url}/md) ![r] [j](javascript:alert(1)) <a href='javascript:1'>j</a>"
        "\x1b[2J\ud800\n\n"
        f"[r]: {url}/ref\n\n```\n````\n<style>@import '{url}/import'</style>"
    )


def png():
    file = io.BytesIO()
    Image.new("RGB", (48, 48), "green").save(file, "PNG")
    return file.getvalue()


async def wav(speech):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(int(16000 * speech.seconds)))
    return file.getvalue()
