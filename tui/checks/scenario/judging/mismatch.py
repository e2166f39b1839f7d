"""A way in which a turn was not as expected."""

from models.values import Value


class Mismatch(Value, frozen=True):
    expected: str
    actual: str
