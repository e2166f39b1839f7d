"""Tool calls during a voice call, by keys."""

from tests.support.frames import calls
from tests.support.waiting import until
from tests.voice.switchboard import COMPLETED, output
from tests.voice.test_screen import heard, on_call
from tests.workbench.agent import burst, editing

__all__ = ["on_call"]


async def ask_for_stock(screen, line):
    await line.send(heard("Any kettles?"), output(**calls("stock")))
    await editing(screen)


async def test_an_answer_goes_once_over_the_call(on_call):
    async with on_call() as (screen, line):
        await ask_for_stock(screen, line)
        await burst(screen, "41", ["ctrl+s", "ctrl+s"])
        await until(lambda: line.inputs)
        await line.send(output(text="Plenty."), COMPLETED)
        await screen.sees("Plenty.")
        (sent,) = line.inputs
        (answer,) = sent["toolResponses"]["toolResponses"]
        assert (answer["id"], answer["response"]) == ("id-stock", {"output": 41})


async def test_a_message_held_behind_a_call_follows_its_answer(on_call):
    async with on_call() as (screen, line):
        await ask_for_stock(screen, line)
        await screen.press("escape")
        await screen.say("And toasters?")
        await screen.sees("Answer first")
        await screen.press("enter")
        await editing(screen)
        await burst(screen, "41", ["ctrl+s"])
        await until(lambda: line.inputs)
        await line.send(output(text="Plenty."))
        await screen.sees("Plenty.")
        assert len(line.inputs) == 1
        await line.send(COMPLETED)
        await until(lambda: line.inputs[1:] == [{"text": "And toasters?"}])
