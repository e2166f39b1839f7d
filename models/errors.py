"""What can go wrong, in words for the user."""

from typing import Literal

from models.values import Value


class Failure(Value, frozen=True):
    """Why an exchange with a service did not finish."""

    kind: Literal[
        "credentials",
        "network",  # never connected, so nothing ran
        "refused",  # an HTTP status other than 200, or a close code
        "stream",  # an error element after HTTP 200
        "cut",  # the stream stopped, stalled or was empty
        "malformed",  # not JSON, or past a limit
        "internal",  # a fault of Callboard's own
    ]
    cause: str
    advice: str = ""
    server_words: str = ""
    status: int | None = None
    retry_after: float | None = None  # seconds; set only for an HTTP status of 429

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.cause, self.server_words, self.advice)))


def own_fault(error: BaseException) -> Failure:
    """Describe an unexpected exception by its type alone, since its words may quote a secret."""
    cause = f"Callboard met a fault of its own ({type(error).__name__})."
    return Failure("internal", cause, "The turn may have run, so nothing was sent again.")


class CallboardError(Exception):
    """An error whose message is fit to show as it is."""

    exit_code = 1


class InputError(CallboardError):
    """Wrong usage, config or file."""

    exit_code = 2


class UnansweredError(CallboardError):
    """A tool call waits, and nobody is there to answer it."""

    exit_code = 3


class BackEndError(CallboardError):
    """A tool's command or URL failed. `summary` is for the agent, and names no path or address."""

    def __init__(self, subject: str, problem: str, details: str = "") -> None:
        super().__init__(f"{subject} {problem}. {details}".strip())
        self.summary = f"The tool {problem}."


class ServiceError(CallboardError):
    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure))
        self.failure = failure
