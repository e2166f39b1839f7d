from tests.support.screen import open_screen
from tests.workbench.agent import burst, editing


def sent(screen):
    return [answer.response for answer in screen.session.conversation.last_sent]


async def ask(screen, question, field):
    await screen.say(question)
    await editing(screen)
    await screen.sees(field)


async def test_a_nested_form_typed_faster_than_it_is_drawn():
    async with open_screen() as screen:
        await ask(screen, "Book a delivery", "street *")
        await burst(screen, "sa", ["tab"], "  ", ["enter"], "1 Elmm", ["backspace", "tab", "tab"])
        await burst(screen, "Rose", ["tab"], "2", ["tab", "enter"], "Fern", ["ctrl+s"])
        await screen.sees("is booked for")
        assert sent(screen) == [
            {
                "slot": {"day": "Saturday", "time": "afternoon"},
                "address": {"street": "1 Elm"},
                "items": [{"name": "Rose", "quantity": 2}, {"name": "Fern"}],
            }
        ]


async def test_parallel_calls_take_json_and_an_error_on_a_small_screen():
    async with open_screen(size=(80, 24)) as screen:
        await ask(screen, "Where are orders 1042 and 1043?", "status *")
        await burst(screen, '{"status": "shipped"}', ["ctrl+s", "ctrl+e"], "No such order")
        await screen.sees("› 2/2")
        await screen.press("alt+up")
        await screen.sees('{"status": "shipped"}')
        await screen.press("alt+down", "ctrl+s")
        await screen.sees("came back with an error")
        assert sent(screen) == [{"status": "shipped"}, {"error": "No such order"}]


async def test_the_mouse_answers_and_the_answer_brings_another_call():
    async with open_screen() as screen:
        await ask(screen, "Where is order 1042?", "space picks")
        x, y = await screen.aim_at("· delivered")
        await screen.pilot.click(offset=(x + 2, y))
        await screen.click("JSON ^d")
        await screen.sees('"status": "delivered"')
        await screen.click("Form ^d")
        await screen.sees("space picks")
        await screen.type("lo")
        await screen.click("Send ^s")
        await screen.sees("new_order_id *")
        assert sent(screen) == [{"status": "lost"}]
