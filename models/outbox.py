"""What the user has written and the agent has not received. It is stored with its session."""

from models.inputs import Input
from models.values import Value


class AnswerText(Value, frozen=True):
    """A tool's answer as it stands in the editor, so perhaps unfinished."""

    text: str
    error: bool = False


class KeptAnswer(Value, frozen=True):
    """What the user wrote for one tool call. It is offered again when that tool is next called."""

    tool: str
    call_key: str  # tells the calls of one session apart, since the server may leave out their ids
    answer: AnswerText
    sent: bool = False


class Outbox(Value, frozen=True):
    draft: str = ""  # the message that is being typed
    queue: tuple[tuple[Input, ...], ...] = ()  # whole messages that wait, oldest first
    staged: tuple[Input, ...] = ()  # variables and attachments that go with the next message
    preset: tuple[Input, ...] = ()  # like `staged`, but from the settings or the history
    answers: tuple[KeptAnswer, ...] = ()  # oldest first

    @property
    def holds_input(self) -> bool:
        """Whether the user has put anything in it that is still to be sent."""
        return bool(self.draft or self.queue or self.staged)
