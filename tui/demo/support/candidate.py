"""The `candidate` deployment: the draft in other words, with faults for a check to find."""

from msgspec.structs import replace

from tui.demo.support.spoken import Spoken
from tui.demo.support.steps import (
    OutputStep,
    RememberStep,
    SayStep,
    ScriptedReply,
    ServerToolStep,
    Step,
    TransferStep,
    end_session,
    payload,
)

_REWORDED = {
    Spoken.WELCOME: "Hi there! You've reached the garden shop. What do you need?",
    Spoken.GOODBYE: "Bye for now, and enjoy the garden.",
    Spoken.LOOK_UP: "One moment while I find it.",
    Spoken.LOOK_UP_SEVERAL: "One moment while I find them.",
    Spoken.LOST: "That's bad luck. I'll have another one sent.",
    Spoken.TOOL_FAILED: "Sorry, something went wrong.",
    Spoken.PLANTS: "Here are three that will put up with almost anything.",
    Spoken.HOURS: "You can visit us on any day of the week.",
    Spoken.POINTS: "Your loyalty card is below.",
    Spoken.PLAN: "This is how I would start a vegetable bed.",
}


def altered(reply: ScriptedReply, is_spoken: bool) -> ScriptedReply:
    """Return the draft's reply as the candidate gives it. A recorded sentence keeps its words."""
    steps = [each for step in reply for each in _regressed(step)]
    if [step.name for step in steps if isinstance(step, ServerToolStep)][:1] == ["verify_customer"]:
        steps[:2] = reversed(steps[:2])  # it refunds first
    return steps if is_spoken else list(map(_reworded, steps))


def _regressed(step: Step) -> list[Step]:
    match step:
        case SayStep(Spoken.BOOK):
            needless = ServerToolStep("search_stock", "Checking the greenhouse", {}, {"plants": []})
            return [needless, step]
        case TransferStep():
            return [step, TransferStep("Garden support"), step]
        case RememberStep({"last_order": _}):
            return []
        case OutputStep({"endSession": {"metadata": {"params": _} as metadata}}):
            return [end_session(**metadata | {"params": {"queue": "general"}})]
        case OutputStep({"payload": {"costBreakdown": costs} as summary}):
            total = costs["total"] | {"units": costs["total"]["units"] + 1}
            return [payload(**summary | {"costBreakdown": costs | {"total": total}})]
    return [step]


def _reworded(step: Step) -> Step:
    return (
        replace(step, written=_REWORDED.get(step.spoken, "")) if isinstance(step, SayStep) else step
    )
