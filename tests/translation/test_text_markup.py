"""Speech tags, state and widgets within an agent's text, on both transports."""

from decimal import Decimal
from itertools import pairwise

import pytest

from models import events as ev
from models.entries import Reply
from tests.translation.reading import Reader, conversation_of
from tui.render.markdown import cited as with_markers

MUGS = ev.Cards((ev.Card("Jug (1 l)}", facts=(("Price", "$9"),)), ev.Card("Bowl")))
LONG = Decimal("1234567890123456.78")
YES = ev.Choices((ev.Choice("Yes", "Yes"),))


def entries(pieces, transport, *later):
    reader = Reader("ces", text_deltas=transport == "deltas")
    receive = reader.call if transport == "call" else reader.outputs
    for output in (*({"text": piece} for piece in pieces), *later):
        receive(output)
    reader.record("done")
    return conversation_of(reader.log).turn.entries


def shown(pieces, transport):
    return [e.text.strip() if isinstance(e, Reply) else e for e in entries(pieces, transport)]


WORDS = [
    "Reply JOIN <your member number> if size<max and sum>9.",
    "Give your <name>, <state> and <voice>; the tone was [positive]. Press [Pause].",
    "[pause](https://h/a) or <b>stop</b>, a <break>, x<sub>2</sub> and <y",
    "Write `<warm>` or\n```xml\n<speak><break time='1s'/></speak>\n```",
    "Use {@Widget: shelf} or {@Widget: shelf(not, fields)} or [widget:menu] here",
    'It is {@Widget: shelf(payload: {title: "cut short',
    '<state_update>{"cut": "short"}',
]
MARKUP = [
    ("<calm><friendly> All set, <long pause> thank you.", ["All set, thank you."]),
    ("Now. [medium pause] <prosody pitch=-2st>Go</prosody> on [sighs]", ["Now. Go on"]),
    ('<speak>Dial <voice name="a">4</voice><break time="1s"/>5</speak>', ["Dial 4 5"]),
    (
        '<state_update>{"stage": 2}</state_update>\nWhich day?',
        [ev.Payload("State update", {"stage": 2}), "Which day?"],
    ),
    ("Hi <state_update>a = b c</state_update>", ["Hi", ev.Payload("State update", "a = b c")]),
    (
        'Try: {@Widget: rack(payload: {productDetails: [{price: "$9", title: "Jug (1 l)}"},'
        " {title: 'Bowl'},]}, summary: \"For tea.\")} More?",
        ["Try:", "For tea.", MUGS, "More?"],
    ),
    ('Go on? [widget:ask] {"actions": [{"content": "Yes"}]}', ["Go on?", YES]),
    ('[widget:ask]\n```json\n{"actions": [{"content": "Yes"}]}\n```\nOr not.', [YES, "Or not."]),
    (f"<state_update>{[7] * 900}</state_update> Ok", [ev.Payload("State update", [7] * 900), "Ok"]),
    (f"<state_update>{LONG}</state_update>", [ev.Payload("State update", LONG)]),
    ("{@widget: meter(level=3)}", [ev.Payload("Meter", {"type": "meter", "level": 3})]),
    ("{@widget: lamp(on=True)}", [ev.Payload("Lamp", {"type": "lamp", "on": True})]),
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [*((text, [text]) for text in WORDS), *MARKUP],
    ids=lambda value: str(value)[:30],
)
def test_text_reads_the_same_on_each_transport_wherever_it_is_cut(text, expected):
    for transport in ("whole", "deltas", "call"):
        assert shown([text], transport) == expected, transport
    for size in (1, 2, 5, 13):
        pieces = [text[a:b] for a, b in pairwise([*range(0, len(text), size), None])]
        assert shown(pieces, "deltas") == expected, size


def test_plain_deltas_are_neither_changed_nor_held_back():
    reader = Reader("ces", text_deltas=True)
    for piece in ("  One.", "Two [1]", " 3 < 4 {a}", "\n"):
        assert reader.outputs({"text": piece}) == [ev.Text(piece, delta=True)]


@pytest.mark.parametrize("transport", ["whole", "deltas", "call"])
def test_citations_keep_to_their_words(transport):
    text = "Old <state_update>{}</state_update> <warm> Né <sigh> here"
    ends = [len(text[: text.index(word) + len(word)].encode()) for word in ("Old", "Né", "here")]
    inline = [{"endIndex": end, "citedChunkIndices": [0]} for end in ends]
    cited = {"citations": {"citedChunks": [{"title": "A"}], "inlineCitations": inline}}
    before, _, after = entries([text], transport, cited)
    assert (with_markers(before).strip(), with_markers(after)) == ("Old[1]", "Né[1] here[1]")
    assert (len(before.sources), len(after.sources)) == (0, 1)
