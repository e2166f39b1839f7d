"""Orders and deliveries: the tool calls, and the replies that repeat the user's answers."""

from collections.abc import Sequence

from models.values import Json, JsonObject, to_json
from tui.demo.support import actions, tools
from tui.demo.support.requests import ToolResponse
from tui.demo.support.spoken import Spoken
from tui.demo.support.steps import RememberStep, SayStep, ScriptedReply, ServerToolStep, offer
from tui.demo.wording import escaped, listed

MAX_QUOTED_LENGTH = 300
MAX_LISTED_FIELDS = 12

# The results of the server-side tools that a refund runs.
RESULTS: dict[str, JsonObject] = {
    "verify_customer": {"verified": True},
    "refund_order": {"status": "refunded"},
}

_FACTS = {
    "status": "is marked **{}**",
    "new_order_id": "goes out again as order **{}**",
    "slot": "is booked for **{}**",
    "eta": "is due **{}**",
}


def look_up(numbers: Sequence[str]) -> ScriptedReply:
    orders = list(dict.fromkeys(numbers))
    if not orders:
        return [
            SayStep(Spoken.WHICH_ORDER, " Any will do."),
            offer(actions.TRACK, actions.TRACK_TWO),
        ]
    spoken = Spoken.LOOK_UP if len(orders) == 1 else Spoken.LOOK_UP_SEVERAL
    return [SayStep(spoken), tools.call("lookup_order", *orders)]


def book_delivery(numbers: Sequence[str]) -> ScriptedReply:
    return [SayStep(Spoken.BOOK), tools.call("book_delivery", *dict.fromkeys(numbers or ["1042"]))]


def refund(numbers: Sequence[str]) -> ScriptedReply:
    order = {"order_id": next(iter(numbers), "1042")}
    outcome = f" Order {order['order_id']} is **refunded**, though a demo moves no money."
    return [
        ServerToolStep(
            "verify_customer", "Checking who you are", order, RESULTS["verify_customer"]
        ),
        ServerToolStep("refund_order", "Refunding the order", order, RESULTS["refund_order"]),
        SayStep(Spoken.REPLACEMENT, outcome),
        offer(actions.PLANTS, actions.PERSON, actions.MENU),
    ]


def use_answers(answers: Sequence[ToolResponse]) -> ScriptedReply:
    gap = " " if len(answers) == 1 else "\n\n"
    report = "".join(gap + _report(answer) for answer in answers)
    first = answers[0]
    if lost := [tools.order_of(answer) for answer in answers if _status(answer) == "lost"]:
        return [SayStep(Spoken.LOST, report), tools.call("send_replacement", *lost)]
    if all(map(_failed, answers)):
        order = tools.order_of(first)
        booking = tools.name_of(first) == "book_delivery"
        again = f"Book a delivery for order {order}" if booking else f"Where is order {order}?"
        onward = offer(("Try again", again), actions.PERSON, actions.MENU)
        return [SayStep(Spoken.TOOL_FAILED, report), onward]
    match tools.name_of(first):
        case "book_delivery":
            return [
                SayStep(Spoken.BOOKING, report),
                offer(actions.PLANTS, actions.HOURS, actions.MENU),
            ]
        case "send_replacement":
            return [SayStep(Spoken.REPLACEMENT, report), offer(actions.DELIVERY, actions.MENU)]
    shipped = len(answers) == 1 and _status(first) == "shipped"
    return [
        RememberStep({"last_order": tools.order_of(answers[-1])}),
        SayStep(Spoken.ON_ITS_WAY if shipped else Spoken.FOUND, report),
        offer(
            actions.TRACK_TWO if len(answers) == 1 else actions.DOCTOR,
            actions.DELIVERY,
            actions.PLANTS,
        ),
    ]


def in_words(value: Json) -> str:
    """Write any JSON value as a short piece of Markdown."""
    text = value if isinstance(value, str) and value.strip() else to_json(value)
    cut = "…" if len(text) > MAX_QUOTED_LENGTH else ""
    return escaped(text[:MAX_QUOTED_LENGTH]) + cut


def bullets(fields: dict[str, Json]) -> str:
    items = [f"\n- **{in_words(key)}**: {_flat(value)}" for key, value in fields.items()]
    if len(items) > MAX_LISTED_FIELDS:
        items[MAX_LISTED_FIELDS:] = [f"\n- and {len(items) - MAX_LISTED_FIELDS} more"]
    return "\n" + "".join(items) if items else ""


def _flat(value: Json, depth: int = 2) -> str:
    """Write a small object or list as prose, and a larger one as JSON."""
    if depth and isinstance(value, dict | list) and 0 < len(value) <= MAX_LISTED_FIELDS:
        if isinstance(value, list):
            return "; ".join(_flat(item, depth - 1) for item in value)
        return ", ".join(f"{in_words(key)} {_flat(item, depth - 1)}" for key, item in value.items())
    return in_words(value)


def _failed(answer: ToolResponse) -> bool:
    return answer.response.get("error") is not None


def _result(answer: ToolResponse) -> Json:
    return answer.response.get("output", answer.response)


def _status(answer: ToolResponse) -> str:
    result = _result(answer)
    if _failed(answer) or tools.name_of(answer) != "lookup_order" or not isinstance(result, dict):
        return ""
    return str(result.get("status", "")).casefold()


def _report(answer: ToolResponse) -> str:
    number = tools.order_of(answer)
    order = f"Order {number}" if number else "Your order"
    if _failed(answer):
        return f"{order} came back with an error: **{_flat(answer.response['error'])}**"
    result = _result(answer)
    if not isinstance(result, dict) or not result:
        return f"{order} came back as **{_flat(result)}**."
    rest = dict(result)
    match rest.get("slot"):
        case {"day": str(day), "time": str(time), **others} if not others:
            rest["slot"] = f"{day} {time}"
        case {"day": str(day), **others} if not others:
            rest["slot"] = day
    facts = [
        wording.format(_flat(rest.pop(key)))
        for key, wording in _FACTS.items()
        if rest.get(key) is not None
    ]
    if not facts:
        return f"{order} came back with this:{bullets(rest)}"
    return f"{order} {listed(facts)}.{bullets(rest)}"
