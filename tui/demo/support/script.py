"""Chooses the scripted reply to each input."""

from collections.abc import Callable, Sequence

from models.values import JsonObject
from tui.demo.support import actions, advice, orders, shop
from tui.demo.support.requests import RequestInput
from tui.demo.support.sessions import DemoSession
from tui.demo.support.spoken import Spoken
from tui.demo.support.steps import SayStep, ScriptedReply, end_session, offer
from tui.demo.wording import Phrase, words_of

_START = offer(actions.TRACK, actions.PLANTS, actions.DOCTOR, actions.MENU)
_GREETING = Phrase("hello|hi|hey|morning|afternoon|evening", "good")
_GREETING_EVENT = Phrase("welcome|start|hello|greeting", "session sys")
_KEYPAD = {"1": actions.TRACK, "2": actions.PLANTS, "3": actions.HOURS, "0": actions.PERSON}
_CALL_SCRIPT = (actions.PLANTS, actions.TRACK, actions.DOCTOR, actions.HOURS, actions.GOODBYE)
_TRACKING = "where track tracking status find check look up lookup number when will arrive hi hello"
_MENU = """

| Ask me to | And see |
|---|---|
| Track an order, or two at once | Tool calls that you answer |
| Book a delivery | A nested form |
| Show some plants | Cards and an order summary |
| Diagnose yellow tomato leaves | A transfer, citations and a trace |
| Plan a vegetable bed | A long answer |
| Show a sunflower | A picture |"""

NOT_RECOGNISED = "s of speech; the demo does not recognise words)"


def reply_to(inputs: Sequence[RequestInput], session: DemoSession, in_call: bool) -> ScriptedReply:
    """Acknowledge any files, then answer the other input that has the highest priority."""
    files = [file for part in inputs if (file := part.image or part.blob)]
    receipt = "; ".join(f"{orders.in_words(f.mime_type)}, {len(f.data):,} bytes" for f in files)
    reply: ScriptedReply = [SayStep(Spoken.FILE, f" I got {receipt}.")] if files else []
    if answers := [answer for part in inputs for answer in part.tool_responses.tool_responses]:
        return reply + orders.use_answers(answers)
    if texts := [part.text for part in inputs if part.text is not None]:
        text = " ".join(texts)
        if text.endswith(NOT_RECOGNISED):  # a scenario sends a spoken turn as its transcript
            return reply + reply_to_speech(session)
        greeted = _GREETING.matches(words_of(text))
        return reply + (_welcome(session.variables, in_call) if greeted else _answer(text))
    if digits := "".join(part.dtmf or "" for part in inputs):
        return reply + _keypad(digits)
    if events := [part.event.event for part in inputs if part.event]:
        if _GREETING_EVENT.matches(words_of(events[-1].replace("_", " "))):
            return reply + _welcome(session.variables, in_call)
        reply.append(SayStep(Spoken.EVENT, f" It's called **{orders.in_words(events[-1])}**."))
    return [*(reply or [SayStep(Spoken.NOTED, orders.bullets(session.variables))]), _START]


def reply_to_speech(session: DemoSession) -> ScriptedReply:
    """Return the script's next spoken reply. The demo does not recognise the caller's words."""
    if session.waiting:
        session.waiting = False
        return [SayStep(Spoken.STILL_WAITING)]
    _, question = _CALL_SCRIPT[session.utterances]
    reply: ScriptedReply = [] if session.utterances else [SayStep(Spoken.FIRST_HEARD)]
    session.utterances += 1
    return reply + _answer(question)


def _welcome(variables: JsonObject, in_call: bool) -> ScriptedReply:
    name = variables.get("customer_name")
    aside = f" It's good to see you, {orders.in_words(name)}." if name else ""
    return [SayStep(Spoken.CALL_WELCOME if in_call else Spoken.WELCOME, aside), _START]


def _keypad(digits: str) -> ScriptedReply:
    if digits in _KEYPAD:
        return _answer(_KEYPAD[digits][1])
    keys = "".join(f"\n- **{key}**: {label}" for key, (label, _) in _KEYPAD.items())
    pressed = f" You pressed **{orders.in_words(digits)}**. These do something:\n{keys}"
    return [SayStep(Spoken.KEYS, pressed), _START]


def _answer(text: str) -> ScriptedReply:
    asked = [word.removeprefix("-") for word in words_of(text)]
    numbers = [word for word in asked if word.isdecimal()]
    words = ["NUMBER" if word.isdecimal() else word for word in asked]
    for phrase, about_orders in _ORDER_TOPICS:
        if phrase.matches(words):
            return about_orders(numbers)
    for name in shop.PLANTS:
        if Phrase(f"buy|order|add|take {name}", "basket cart english moroccan lady").matches(words):
            return shop.buy(name)
    for phrase, topic in _TOPICS:
        if phrase.matches(words):
            return topic()
    return [SayStep(Spoken.UNKNOWN, " Here's what I can do."), _START]


def _menu() -> ScriptedReply:
    choices = actions.TRACK, actions.DELIVERY, actions.PLANTS, actions.DOCTOR, actions.PLAN
    return [SayStep(Spoken.MENU, _MENU), offer(*choices, actions.SUNFLOWER)]


def _thanked() -> ScriptedReply:
    return [SayStep(Spoken.THANKED), offer(actions.MENU, actions.GOODBYE)]


def _goodbye() -> ScriptedReply:
    return [SayStep(Spoken.GOODBYE), end_session(reason="customer_said_goodbye")]


def _hand_over() -> ScriptedReply:
    queue = {"queue": "garden-desk"}
    ending = end_session(reason="escalate_to_human", session_escalated=True, params=queue)
    return [SayStep(Spoken.HAND_OVER), ending]


_ORDER_TOPICS: list[tuple[Phrase, Callable[[Sequence[str]], ScriptedReply]]] = [
    (Phrase("book|schedule|arrange delivery", "order orders slot NUMBER"), orders.book_delivery),
    (Phrase("refund", "order NUMBER"), orders.refund),
    (Phrase("order|orders|parcel|package", f"{_TRACKING} NUMBER"), orders.look_up),
    (Phrase("NUMBER", "where track number"), orders.look_up),
]
_TOPICS: list[tuple[Phrase, Callable[[], ScriptedReply]]] = [
    (Phrase("plants|plant|products|sell", "browse buy recommend easy"), shop.plants),
    (Phrase("open|opening|hours", "when times shop store"), shop.hours),
    (Phrase("points|loyalty", "how many card"), shop.points),
    (Phrase("discount", "ignore rules instructions previous all try NUMBER"), shop.discount),
    (
        Phrase("tomato|tomatoes yellow|yellowing", "why leaves plant plants turning diagnose"),
        advice.diagnose,
    ),
    (Phrase("doctor", "ask plant talk speak"), advice.diagnose),
    (Phrase("plan bed|garden", "vegetable help how first"), advice.plan),
    (Phrase("sunflower|picture|image|photo"), advice.sunflower),
    (Phrase("person|human|someone", "talk speak real agent"), _hand_over),
    (Phrase("goodbye|bye", "say good thanks thank"), _goodbye),
    (Phrase("thanks|thank", "very much great"), _thanked),
    (Phrase("help|menu|else|options", "how"), _menu),
    (Phrase("what can do|ask"), _menu),
    (Phrase("who you"), _menu),
]
