"""The conversations that a service keeps."""

from models.values import Value


class ServerConversation(Value, frozen=True):
    id: str
    time: float | None = None  # seconds since the epoch
    turns: int | None = None
    title: str = ""  # the first words, or a data agent's own title
    origin: str = ""  # such as live or simulator


class ConversationPage(Value, frozen=True):
    conversations: tuple[ServerConversation, ...]  # newest first
    next_page: str = ""  # opaque; empty on the last page


def newest_first(found: list[ServerConversation]) -> tuple[ServerConversation, ...]:
    return tuple(sorted(found, key=lambda item: item.time or 0, reverse=True))
