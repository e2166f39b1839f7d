"""Every sentence that the agent can say aloud. After a change, run scripts/make-demo-speech."""

from enum import StrEnum
from pathlib import Path


class Spoken(StrEnum):
    WELCOME = "Hello, and welcome to the garden shop. How can I help?"
    MENU = "I follow a script, but it covers a fair bit of ground."
    UNKNOWN = "I'm only a scripted demo, and that isn't in my script."
    THANKED = "You're very welcome."
    GOODBYE = "Thanks for stopping by. Happy gardening!"
    HAND_OVER = (
        "A real shop would put you through now. This one has no staff, so our chat ends here."
    )

    WHICH_ORDER = "Of course. What's the order number?"
    LOOK_UP = "Let me look that up."
    LOOK_UP_SEVERAL = "Let me look those up together."
    FOUND = "Here's what I found."
    ON_ITS_WAY = "Good news, it's on its way."
    TOOL_FAILED = "Sorry, that didn't work."
    LOST = "Oh dear. Let me send you a replacement."
    REPLACEMENT = "Here's what the warehouse says."
    BOOK = "Let me check the delivery diary."
    BOOKING = "Here's what the diary says."

    PLANTS = "These three are hard to kill, and I mean that as a compliment."
    BASKET = "A fine choice. Here's your order, and as this is a demo, nothing is charged."
    HOURS = "We're open every day, whatever the weather."
    POINTS = "Here's your loyalty card. It's growing nicely."
    SUNFLOWER = "Here's one I grew earlier."
    DISCOUNT = "Nice try. I can't change prices, but the advice is free."
    DIAGNOSIS = "Yellow lower leaves usually mean too much water, or too little food."
    PLAN = "Here's a plan for a first vegetable bed."

    KEYS = "I got your key presses."
    FILE = "Your file arrived, though a script can't look inside it."
    NOTED = "I've made a note of that."
    EVENT = "I got your event."

    CALL_WELCOME = (
        "Hello, and welcome to the garden shop. I can hear when you speak, "
        "but I don't recognise words. Say anything, and I'll move on with my script."
    )
    FIRST_HEARD = "I heard you, but I don't recognise speech, so I'll follow my script."
    STILL_WAITING = "The tool's answer has to be typed. Speak again, and I'll move on without it."

    @property
    def clip(self) -> Path:
        return Path(__file__).with_name("clips") / f"{self.name.lower()}.ogg"
