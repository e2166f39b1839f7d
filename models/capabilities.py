"""What a service can do. Each service declares its own, so that no other code asks which it is."""

from models.values import Value


class Capabilities(Value, frozen=True, kw_only=True):
    starters: tuple[str, ...]  # first messages, for an agent that suggests none
    client_tools: bool = False
    server_tools: bool = False  # they can be run by hand
    voice: bool = False
    structured_inputs: bool = False  # variables, events, keypad digits and attachments
    data_results: bool = False  # its answers are mostly tables and charts
    resends_on_quota: bool = False  # a request that was refused with 429 cannot have run
    session_lifetime: float | None = None  # seconds for which the server keeps an idle session
    continues_conversations: bool = False  # one that the server keeps can be taken further
