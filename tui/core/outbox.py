"""Changes a session's outbox, and has each change stored."""

import asyncio
from typing import Any, TypeAlias

from msgspec.structs import replace

from models.inputs import Input, Say, words_in
from models.outbox import KeptAnswer, Outbox
from tui.conversation.log import Log
from tui.core.changes import DraftReturned, Notify, OutboxChanged

TYPING_PAUSE_SECONDS = 0.2  # typed text is stored this much later, so that no key waits for it

Message: TypeAlias = tuple[Input, ...]


class OutboxKeeper:
    def __init__(self, outbox: Outbox, log: Log, notify: Notify) -> None:
        self.outbox = outbox
        self._log = log
        self._notify = notify
        self._timer: asyncio.TimerHandle | None = None

    def set_draft(self, draft: str) -> None:
        if draft != self.outbox.draft:
            self._change_soon(draft=draft)

    def stage(self, item: Input) -> None:
        self._change(staged=(*self.outbox.staged, item))

    def enqueue(self, message: Message) -> None:
        """Queue a message and clear the preset and staged inputs, which it must already hold."""
        self._change(queue=(*self.outbox.queue, message), staged=(), preset=())

    def dequeue(self) -> Message:
        """Remove the oldest message. Log it before any await, so that both share one commit."""
        oldest, *rest = self.outbox.queue
        self._change(queue=tuple(rest))
        return oldest

    def return_queue(self, keep: int = 0) -> None:
        """Move the queue's words to the draft and stage its other inputs, less the first `keep`."""
        outbox = self.outbox
        if returned := [item for message in outbox.queue[keep:] for item in message]:
            words = words_in(returned)
            others = (item for item in returned if not isinstance(item, Say))
            self._change(
                queue=outbox.queue[:keep],
                draft="\n".join(filter(None, (words, outbox.draft))),
                staged=(*others, *outbox.staged),  # so that a variable's latest value still wins
            )
            self._notify(DraftReturned(words))

    def drop_staged(self) -> None:
        self._change(staged=(), preset=())

    def keep_answer(self, kept: KeptAnswer) -> None:
        """Keep the latest text for a call. A sent answer replaces its tool's earlier ones."""
        others = (
            other
            for other in self.outbox.answers
            if other.call_key != kept.call_key and not (kept.sent and other.tool == kept.tool)
        )
        self._change_soon(answers=(*others, kept) if kept.answer.text.strip() else (*others,))

    def save(self) -> None:
        """Have the outbox stored with the log's next commit."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self._log.save_outbox(self.outbox)

    def save_typing(self) -> None:
        """Store now what would be stored after the pause in typing."""
        if self._timer:
            self.save()

    def _change(self, **fields: Any) -> None:
        self.outbox = replace(self.outbox, **fields)
        self.save()
        self._notify(OutboxChanged())

    def _change_soon(self, **fields: Any) -> None:
        self.outbox = replace(self.outbox, **fields)
        if not self._timer:
            self._timer = asyncio.get_running_loop().call_later(TYPING_PAUSE_SECONDS, self.save)
