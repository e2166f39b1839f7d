"""What one browser may send, and how often. The config holds the limits of a whole link."""

import time
from collections.abc import Hashable

from models.errors import CallboardError

MESSAGE_CHARACTERS = 4000
COMMENT_CHARACTERS = 2000
FRAME_BYTES = 32 << 10  # room for the longest message, with every character escaped
ACTIONS_A_MINUTE = 30  # a visitor's messages, voice calls and feedback together
FRAMES_IN_TEN_SECONDS = 400  # speech takes 125; a socket that sends more is dropped
REQUESTS_A_SECOND = 200  # from one address for one link; a page takes 9, counting its socket
LONGEST_REQUEST_WAIT = 2  # seconds; a request that would have to wait longer is refused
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
        """Use up an amount and return True, or return False if less than that is left."""
        now = time.monotonic()
        self._left = min(self._left + (now - self._counted_at) * self._rate, self._most)
        self._counted_at = now
        if self._left < amount:
            return False
        self._left -= amount
        return True


class RequestSchedule:
    """Spaces out each client's requests, once it has made a second's worth at once."""

    def __init__(self) -> None:
        self._booked_until: dict[Hashable, float] = {}

    def book(self, client: Hashable) -> float | None:
        """Return the seconds that a client's request must wait, or None if it is refused."""
        now = time.monotonic()
        self._booked_until = {one: end for one, end in self._booked_until.items() if end > now}
        end = self._booked_until.get(client, now) + 1 / REQUESTS_A_SECOND
        wait = max(end - now - 1, 0)
        if wait > LONGEST_REQUEST_WAIT:
            return None
        self._booked_until[client] = end
        return wait
