"""Feeds records to a translator, as a log does."""

from hypothesis import strategies as st
from msgspec import to_builtins

from models.records import Record, Start, latest_start
from tui.conversation.state import Conversation
from tui.services.translate import translator


class Reader:
    def __init__(self, service, **settings):
        self._translate = translator()
        self.log = []
        self.record("start", to_builtins(Start(service, **settings)))

    def record(self, kind, data=None):
        self.log.append(Record(len(self.log), kind, data))
        return self._translate(self.log[-1])

    def receive(self, *frames):
        return [event for frame in frames for event in self.record("received", frame)]

    def send(self, *inputs):
        return self.record("sent", {"inputs": list(inputs)})

    def outputs(self, *outputs):
        return self.receive({"outputs": list(outputs)})

    def call(self, *outputs):
        return self.receive(*({"sessionOutput": output} for output in outputs))

    def system(self, *messages):
        return self.receive(*({"systemMessage": message} for message in messages))


def conversation_of(log):
    translate, conversation = translator(), Conversation(latest_start(log))
    for position, record in enumerate(log):
        for event in translate(record):
            conversation.apply(event, record.at, position)
    return conversation


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def kinds(events):
    return [type(event).__name__ for event in events]


def json_with(keys, leaves=None):
    """JSON whose objects use these keys, so that it reaches deep into the code that reads them."""
    scalars = st.none() | st.booleans() | st.integers(-2, 5) | st.sampled_from(["", "user", *keys])
    return st.recursive(
        scalars if leaves is None else leaves,
        lambda inner: (
            st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys), inner, max_size=4)
        ),
        max_leaves=12,
    )
