"""Short phrases that the screen and every export share."""

from models.entries import Entry, Speech, ToolExchange, Utterance
from models.events import Ended
from models.inputs import Answer, Attach, Dtmf, Input, Say, SetVariables, Trigger, words_in
from models.values import JsonObject, to_json
from tui.render.lines import one_line, shorten

STOPPED = "Stopped listening. The service cannot cancel a turn, so it may still run."


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02}"


def elapsed(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def signature(name: str, args: JsonObject) -> str:
    return f"{name}({assignments(args)})"


def assignments(values: JsonObject) -> str:
    return ", ".join(f"{name}={to_json(value)}" for name, value in values.items())


def call_state(exchange: ToolExchange) -> str:
    if exchange.state == "answered" and exchange.answer and exchange.answer.failed:
        return "error"
    return "not answered" if exchange.state == "dropped" else exchange.state


def spoken(speech: Speech) -> str:
    cut = "" if speech.cut_at is None else f", cut at {clock(speech.cut_at)}"
    return f"Spoken, {clock(max(speech.seconds, 1))}{cut}"


def ending(ended: Ended) -> str:
    return f"The session ended: {ended.reason}" if ended.reason else "The session ended."


def said(utterance: Utterance) -> str:
    """Return the user's words, typed or spoken."""
    return words_in(utterance.inputs) or utterance.heard.strip()


def describe(item: Input) -> str:
    match item:
        case Say(text):
            return text
        case SetVariables(values):
            return f"Variables: {assignments(values)}"
        case Trigger(event):
            return f"Event: {event}"
        case Dtmf(digits):
            return f"Keypad: {digits}"
        case Attach(mime_type, data, name):
            return f"Attached: {name or mime_type}, {count(len(data), 'byte')}"
        case Answer(call):
            return f"Answer to {call.name}"


def gist(entry: Entry) -> str:
    """Return the message or tool answer that the user gave at this entry, if any."""
    if isinstance(entry, ToolExchange) and entry.answer:
        call = shorten(one_line(signature(entry.call.name, entry.call.args)), 40)
        return f"  {call} → {to_json(entry.answer.response)}"
    if isinstance(entry, Utterance):
        return said(entry) or ", ".join(map(describe, entry.inputs))
    return ""
