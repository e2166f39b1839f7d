"""How a command or a URL from the config can fail."""

from models.errors import CallboardError


class BackEndError(CallboardError):
    """The message is for the user. `summary` is for the agent, and names no path or address."""

    def __init__(self, subject: str, problem: str, details: str = "") -> None:
        super().__init__(f"{subject} {problem}. {details}".strip())
        self.summary = f"The tool {problem}."
