"""The signals and errors of a voice call's socket."""

from typing import Literal, TypeAlias

from models.errors import Failure, ServiceError

Signal: TypeAlias = Literal["interruption", "going away"]


class Disconnected(ServiceError):
    """A socket closed or never opened. Whether that is a failure depends on the conversation."""

    def __init__(self, failure: Failure, how: Literal["hung up", "dropped", "refused"]) -> None:
        super().__init__(failure)
        self.how = how
