"""What one browser may send, and how often. The config holds the limits of a whole link."""

import time

from models.errors import CallboardError

MESSAGE_CHARACTERS = 4000
COMMENT_CHARACTERS = 2000
FRAME_BYTES = 32 << 10  # room for the longest message, with every character escaped
ACTIONS_A_MINUTE = 30  # a visitor's messages, voice calls and feedback together
FRAMES_IN_TEN_SECONDS = 400  # speech takes 125; a socket that sends more is dropped
FEEDBACK_A_SESSION = 500
CALL_SECONDS = 600
AWAY_SECONDS = 600  # after this, a visitor who has gone makes room for a new one


class RefusalError(CallboardError):
    """A refusal in words that a browser may be sent, unlike those of any other error."""


class Allowance:
    """An amount that is used up, and grows back at a steady rate."""

    def __init__(self, amount: float, seconds: float) -> None:
        self._most = self._left = amount
        self._rate = amount / seconds
        self._counted_at = time.monotonic()

    def take(self, amount: float = 1) -> bool:
        """Use so much and return True, or return False if less is left."""
        now = time.monotonic()
        self._left = min(self._left + (now - self._counted_at) * self._rate, self._most)
        self._counted_at = now
        if self._left < amount:
            return False
        self._left -= amount
        return True
