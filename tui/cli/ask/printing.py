"""What `ask` prints as a turn goes on. Results go to stdout, and all else to stderr."""

import asyncio
import os
import shutil
import sys
from collections.abc import Coroutine, Iterable
from typing import Any

from models import events as ev
from models.entries import Entry, Reply, Speech, Thinking, ToolExchange, Turn
from models.records import Record
from models.values import Json, to_json
from tui.cli.common.status_line import StatusLine
from tui.core.changes import Change, Remark
from tui.core.session import Session
from tui.render.charts import ChartRenderer
from tui.render.lines import UNBOUNDED, clean, one_line
from tui.render.markdown import Document
from tui.render.text import TextRenderer, reply_blocks

_REMARKS = ToolExchange | ev.ServerTool | ev.Transfer | ev.Notice | ev.Ended | ev.Failed
_UNPRINTED = Thinking | Speech | ev.Stopped
_SENTENCE_ENDS = tuple(".!?…:)*")
_UNSAFE_IN_JSON = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


class Printer:
    def __init__(self, session: Session, format: str, charts: ChartRenderer) -> None:
        self._session, self._log, self._format = session, session.log, format
        self._charts = charts
        session.subscribe(self._print_state)
        self._said_resend_at: float | None = None
        self._status = StatusLine()
        self._on_terminal = sys.stdout.isatty()
        width = shutil.get_terminal_size().columns if self._on_terminal else UNBOUNDED
        colour = self._on_terminal and not os.environ.get("NO_COLOR")
        self._results = TextRenderer(charts, width, colour)
        self._remarks = TextRenderer(charts)
        self._position = self._turn = 0
        self._unprinted: list[Record] = []
        if format == "jsonl":
            self._log.listeners.append(self._gather_frames)
        self._printed: set[int] = set()
        self._begun = False  # whether stdout holds anything
        self._streaming: _Streaming | None = None
        self._undivided: dict[int, int] = {}  # by a reply's id, the pieces that follow on plainly

    async def follow(self, turn: Coroutine[Any, Any, None]) -> None:
        """Print while a turn runs, and what there is of it however it ends."""
        changed = asyncio.Event()

        def wake(_: object) -> None:
            changed.set()

        running = asyncio.create_task(turn)
        running.add_done_callback(wake)
        unsubscribe = self._session.subscribe(wake)
        try:
            while not running.done():
                await changed.wait()
                changed.clear()
                await self._catch_up(settled=False)
            running.result()
        except asyncio.CancelledError:
            self._charts.close()  # the user is leaving, so no chart is waited for
            raise
        finally:
            running.cancel()
            await asyncio.wait([running])
            unsubscribe()
            await self._catch_up(settled=True)

    def print_json(self, values: Iterable[Json]) -> None:
        """Print a value on each line, with no character that a terminal or a reader acts on."""
        self._write("".join(f"{to_json(value).translate(_UNSAFE_IN_JSON)}\n" for value in values))

    def _print_state(self, change: Change) -> None:
        if isinstance(change, Remark):
            print(clean(change.text), file=sys.stderr)
        if (resend_at := self._session.resend_at) and resend_at != self._said_resend_at:
            self._said_resend_at = resend_at
            self._status.count_down(self._session.quota_wait)

    async def _catch_up(self, settled: bool) -> None:
        """Print what is new. Until the turn has `settled`, a reply can still grow."""
        if self._unprinted:
            self._print_frames()
        turns = self._log.conversation.turns
        for turn in turns[self._turn :]:
            if turn.entries or settled or turn is not turns[-1]:  # until then its words may change
                self._print_heard(turn)
            for entry in list(turn.entries):
                if id(entry) in self._printed:
                    continue
                if isinstance(entry, Reply) and not settled and self._format == "text":
                    if not self._on_terminal or self._may_be_divided(entry):
                        return
                    if turn is turns[-1] and self._log.conversation.can_grow(entry):
                        await self._stream(entry)
                        return
                if isinstance(entry, ToolExchange) and entry.state == "waiting":
                    continue
                await self._print(entry)
                self._printed.add(id(entry))
            self._turn = turn.number

    def _may_be_divided(self, reply: Reply) -> bool:
        """Return whether two sentences run together, as the words of two sub-agents do.

        Only the trace at the end of the turn can tell, so such a reply waits for it.
        """
        pieces = reply.pieces
        for index in range(self._undivided.get(id(reply), 1), len(pieces)):
            if pieces[index - 1].endswith(_SENTENCE_ENDS) and pieces[index][:1].isupper():
                return True
            self._undivided[id(reply)] = index + 1
        return False

    def _gather_frames(self, _: object) -> None:
        """Take new frames at once, because the log soon forgets sound."""
        self._unprinted += self._log.recent(self._position)
        self._position = len(self._log)

    def _print_frames(self) -> None:
        records, self._unprinted = self._unprinted, []
        self.print_json(record.data for record in records if record.kind == "received")

    def _print_heard(self, turn: Turn) -> None:
        utterance = turn.utterance
        if utterance and utterance.heard and id(utterance) not in self._printed:
            self._printed.add(id(utterance))
            print(f"Heard: {one_line(utterance.heard)}", file=sys.stderr)

    async def _print(self, entry: Entry) -> None:
        samples = isinstance(entry, ev.Result) and entry.table.aside == "samples"
        if isinstance(entry, _REMARKS):
            sys.stderr.write(await self._remarks.entry(entry))
        elif self._format == "text" and not (samples or isinstance(entry, _UNPRINTED)):
            whole = entry.part_of if isinstance(entry, Reply) else None  # it may have streamed
            if isinstance(entry, Reply) and self._streaming and self._streaming.reply is whole:
                await self._print_rest(entry, self._streaming)
                return
            await self._finish_streaming()
            if self._printed.isdisjoint((id(entry), id(whole))):
                self._write(self._gap + await self._results.entry(entry))

    @property
    def _gap(self) -> str:
        return "\n" if self._begun else ""

    async def _finish_streaming(self) -> None:
        """Print the rest of a reply that was begun, even if the next entry is grouped above it."""
        state, self._streaming = self._streaming, None
        if state and state.blocks:
            await self._print_rest(state.reply, state)
            self._printed.add(id(state.reply))

    async def _print_rest(self, reply: Reply, state: "_Streaming") -> None:
        """Print what has not streamed of a reply, or of the next part that it was divided into."""
        blocks = reply_blocks(reply)
        gap, rest = "" if state.blocks else self._gap, blocks[state.blocks :]
        state.blocks = max(state.blocks - len(blocks), 0)
        self._write(gap + await self._results.blocks(rest) + self._results.sources(reply))

    async def _stream(self, reply: Reply) -> None:
        if self._streaming and self._streaming.reply is not reply:
            await self._finish_streaming()
        state = self._streaming = self._streaming or _Streaming(reply)
        state.document.append("".join(reply.pieces[state.pieces :]))
        state.pieces = len(reply.pieces)
        if blocks := state.document.settled[state.blocks :]:
            gap = "" if state.blocks else self._gap
            self._write(gap + await self._results.blocks(blocks))
            state.blocks += len(blocks)

    def _write(self, text: str) -> None:
        self._begun = self._begun or bool(text)
        sys.stdout.write(text)
        sys.stdout.flush()


class _Streaming:
    """How much of an unfinished reply has been printed."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply
        self.document = Document()
        self.pieces = self.blocks = 0
