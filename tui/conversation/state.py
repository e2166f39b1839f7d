"""The state of a conversation, built from its events."""

from itertools import pairwise
from typing import TypeVar, cast

from msgspec.structs import replace

from models import events as ev
from models.entries import (
    Changing,
    Entry,
    Reply,
    Speech,
    Thinking,
    ToolExchange,
    Turn,
    TurnState,
    Utterance,
)
from models.inputs import Answer, Input, SetVariables, has_answers
from models.records import Start
from models.values import JsonObject

_Kind = TypeVar("_Kind", bound=Entry)


class Conversation:
    def __init__(self, start: Start) -> None:
        self.start = start
        self.turns: list[Turn] = []
        self.pending: list[ToolExchange] = []
        self.variables: JsonObject = {}
        self.costs: dict[ev.JobName, ev.JobCost] = {}
        self.ended: ev.Ended | None = None
        self.last_sent: tuple[Input, ...] = ()
        self._unconfirmed: list[ToolExchange] = []  # answered, with no response yet
        self._open_reply: Reply | None = None
        self._open_speech: Speech | None = None

    @property
    def turn(self) -> Turn:
        return self.turns[-1]

    def latest(self, kind: type[_Kind]) -> _Kind | None:
        return next((e for e in reversed(self.turn.entries) if isinstance(e, kind)), None)

    def can_grow(self, reply: Reply) -> bool:
        return reply is self._open_reply

    def apply(self, event: ev.Event, at: float, position: int) -> None:
        """Take in one event of the record at `position` in the log."""
        if not self.turns:
            self.turns.append(Turn(0, position, position, at, "done"))
        match event:
            case ev.Text():  # first, since a stream is mostly this
                self._receive(event, at, position)
            case ev.Started(start):
                self._restart(start, at)
            case ev.Named(label, version):
                self.start = replace(self.start, label=label, version=version)
            case ev.Sent(inputs):
                self._send(inputs, at, position)
            case ev.Heard(text):
                self._hear(text, at, position)
            case ev.Completed():
                self.turn.answered = not self.pending
                self._finish("waiting" if self.pending else "done", at)
            case ev.Failed():
                self._reopen_calls()
                self._place(event)
                self._finish("failed", at)
            case ev.Stopped():
                self._place(event)
                self._finish("stopped", at)
            case ev.CommandStarted(tool, id):
                for exchange in self.pending:
                    exchange.command_started |= (exchange.call.name, exchange.call.id) == (tool, id)
            case ev.Result() | ev.Chart() if ev.is_own(event):
                self.turn.entries.append(event)  # it is no part of the agent's response
            case ev.JobCost(job):
                self.costs[job] = event
            case ev.PlaybackCut(seconds):
                self._cut_speech(seconds)
            case ev.Audio(speaker="user"):
                pass  # a rehearsal's microphone is played back, but has no place in the chat
            case _:
                self._receive(event, at, position)

    def _receive(self, event: ev.Event, at: float, position: int) -> None:
        turn = self.turn
        self._unconfirmed = []
        if turn.first_byte is None and turn.state == "running":
            turn.first_byte = at - turn.started_at
        match event:
            case ev.Text():
                self._add_text(event)
            case ev.TextParts(texts):
                self._divide_reply(texts)
            case ev.Citations():
                self._cite(event)
            case ev.Thought():
                thinking = self.latest(Thinking) or self._place(Thinking())
                _changed(thinking).thoughts.append(event)
            case ev.Audio():
                self._add_audio(event, at, position)
            case ev.ToolCalls(calls):
                self.pending += [self._place(ToolExchange(call, at)) for call in calls]
            case ev.VariablesChanged(values, defaults):
                self._set_variables(values, defaults)
            case ev.Traced():
                turn.traces.append(event)
            case ev.Interrupted():
                self._open_reply = self._open_speech = None
            case ev.Ended():
                self.ended = self._place(event)
                self._drop_calls()
            case ev.ServerTool() | ev.Transfer():
                turn.entries.insert(self._place_of_step(event.replies_after), event)
            case _:
                self._place(cast(ev.Standing, event))

    def _place_of_step(self, replies_after: int) -> int:
        """Return where a step of a trace belongs. The trace arrives after the outputs.

        The step goes before the tool calls that still wait, and before the last replies.
        """
        entries = self.turn.entries
        place = len(entries)
        for index in reversed(range(place)):
            entry = entries[index]
            if isinstance(entry, Reply) and replies_after:
                place, replies_after = index, replies_after - 1
            elif isinstance(entry, ToolExchange) and entry.state == "waiting":
                place = index
            elif isinstance(entry, Reply | ToolExchange | ev.ServerTool | ev.Transfer):
                break
        return place

    def _place(self, entry: _Kind) -> _Kind:
        """Add an entry at the end of its group, or of the turn."""
        entries = self.turn.entries
        index = len(entries)
        if entry.group is not None:
            members = (i + 1 for i in reversed(range(index)) if entries[i].group == entry.group)
            index = next(members, index)
        entries.insert(index, entry)
        if not isinstance(entry, Speech | Thinking):  # these arrive between a sentence's words
            self._open_reply = None
        return entry

    def _restart(self, start: Start, at: float) -> None:
        """Begin a new session on the server, where no old turn runs and no old tool call waits."""
        self.start, self.ended = start, None
        self._leave_turn(at)
        if has_answers(self.last_sent):
            self.last_sent = ()

    def _send(self, inputs: tuple[Input, ...], at: float, position: int) -> None:
        self.last_sent, self._open_speech = inputs, None
        self._unconfirmed = [
            exchange
            for item in inputs
            if isinstance(item, Answer) and (exchange := self._settle_call(item))
        ]
        if own := tuple(item for item in inputs if not isinstance(item, Answer)):
            self._begin_turn(Utterance(at, own), position)
        for item in own:
            if isinstance(item, SetVariables):
                self._set_variables(item.values)
        self.turn.state, self.turn.running_since = "running", at

    def _hear(self, text: str, at: float, position: int) -> None:
        utterance, self.last_sent = self.turn.utterance, ()
        if utterance and utterance.heard and not self.turn.entries:
            _changed(utterance).heard = text
            self.turn.started_at = self.turn.running_since = at
        else:
            self._begin_turn(Utterance(at, heard=text), position)

    def _leave_turn(self, at: float) -> None:
        self._drop_calls()
        if self.turn.state == "running":
            self._finish("done", at)

    def _begin_turn(self, utterance: Utterance, position: int) -> None:
        at = utterance.at
        self._leave_turn(at)
        number = self.turn.number + 1
        self.turns.append(
            Turn(number, position, position, at, utterance=utterance, running_since=at)
        )
        self._open_reply = self._open_speech = None

    def _finish(self, state: TurnState, at: float) -> None:
        turn = self.turn
        if turn.running_since is not None:
            turn.seconds += at - turn.running_since
        turn.state, turn.running_since = state, None
        self._open_reply, self._unconfirmed = None, []

    def _settle_call(self, answer: Answer) -> ToolExchange | None:
        for exchange in self.pending:
            if (exchange.call.id, exchange.call.name) == (answer.call.id, answer.call.name):
                self.pending.remove(exchange)
                _changed(exchange).state, exchange.answer = "answered", answer
                return exchange
        return None

    def _reopen_calls(self) -> None:
        for exchange in self._unconfirmed:
            _changed(exchange).state = "waiting"
        self.pending = self._unconfirmed + self.pending

    def _drop_calls(self) -> None:
        for exchange in self.pending:
            _changed(exchange).state = "dropped"
        self.pending = []
        if self.turn.state == "waiting":
            self.turn.state = "done"

    def _add_text(self, text: ev.Text) -> None:
        if text.delta and self._open_reply:
            _changed(self._open_reply).pieces.append(text.text)
        elif text.text:
            self._open_reply = self._place(Reply([text.text], group=text.group))

    def _divide_reply(self, texts: tuple[str, ...]) -> None:
        if (reply := self.latest(Reply)) and (parts := _parts_of(reply, texts)):
            index = self.turn.entries.index(reply)
            self.turn.entries[index : index + 1] = parts
            self._open_reply = None

    def _cite(self, citations: ev.Citations) -> None:
        reply = _changed(self._open_reply or self.latest(Reply) or self._place(Reply([])))
        places = _add_sources(reply.sources, citations.sources)
        replies = [entry for entry in self.turn.entries if isinstance(entry, Reply)]
        for anchor in citations.anchors:
            cited, numbers = reply, [places[i] for i in anchor.sources]
            if 0 < anchor.texts_after < len(replies):
                cited = _changed(replies[-1 - anchor.texts_after])
                if cited.sources:  # otherwise its numbers are those of the list at the end
                    numbers = _add_sources(cited.sources, tuple(reply.sources[n] for n in numbers))
            cited.anchors.append(ev.Anchor(anchor.end, tuple(dict.fromkeys(numbers))))

    def _add_audio(self, audio: ev.Audio, at: float, position: int) -> None:
        speech = self._open_speech
        if not speech or speech.format != audio.format:
            speech = self._place(Speech(audio.format, position, position, at=at))
            self._open_speech = speech
        _changed(speech).last = position
        speech.seconds += len(audio.data) / audio.format.bytes_per_second

    def _cut_speech(self, seconds: float) -> None:
        # The words that interrupt a reply may have begun the next turn already.
        entries = (entry for turn in self.turns[:-3:-1] for entry in reversed(turn.entries))
        if speech := next((entry for entry in entries if isinstance(entry, Speech)), None):
            _changed(speech).cut_at = min(seconds, speech.seconds)

    def _set_variables(self, values: JsonObject, defaults: bool = False) -> None:
        for name, value in values.items():
            if name not in self.variables or not (defaults or self.variables[name] == value):
                self.variables[name] = value
                if not defaults:
                    self.turn.changed_variables[name] = value


def _parts_of(reply: Reply, texts: tuple[str, ...]) -> list[Reply]:
    """Cut a reply into those of the texts that it ends with. Return [] if it stays whole."""
    whole = reply.text.encode("utf-8", "surrogatepass")  # anchors count bytes
    cuts = [len(whole)]
    for text in reversed(texts):
        rest, ending = whole[: cuts[0]].rstrip(), text.strip().encode("utf-8", "surrogatepass")
        if not (ending and rest.endswith(ending) and rest.removesuffix(ending).strip()):
            break
        cuts.insert(0, len(rest) - len(ending))
    if len(cuts) == 1:
        return []
    parts = []
    for start, end in pairwise([0, *cuts]):
        held = (a for a in reply.anchors if start < min(max(a.end, 1), len(whole)) <= end)
        anchors = [replace(anchor, end=anchor.end - start) for anchor in held]
        parts.append(Reply([whole[start:end].decode("utf-8", "surrogatepass")], [], anchors, reply))
    parts[-1].sources = reply.sources
    return parts


def _add_sources(sources: list[ev.CitedSource], cited: tuple[ev.CitedSource, ...]) -> list[int]:
    """Add each source, or merge it into one with its address. Return their places in the list."""
    places = {source.url or source.title: place for place, source in enumerate(sources)}
    for new in cited:
        place = places.setdefault(new.url or new.title, len(sources))
        if place == len(sources):
            sources.append(new)
            continue
        known = sources[place]
        title = "" if new.title in (known.title, new.url) else new.title
        added = [text for text in (title, new.excerpt) if text not in known.excerpt]
        excerpt = "\n\n".join(filter(None, [known.excerpt, *added]))
        sources[place] = replace(known, excerpt=excerpt, required=known.required or new.required)
    return [places[new.url or new.title] for new in cited]


_Changing = TypeVar("_Changing", bound=Changing)


def _changed(entry: _Changing) -> _Changing:
    entry.revision += 1
    return entry
