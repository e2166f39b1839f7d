"""Sends one session to its browsers. The chat is drawn once for all, and only if one is open."""

import asyncio
from collections.abc import Callable

from models import events as ev
from models.entries import Speech
from models.inputs import has_answers
from models.pcm import Decoder
from models.values import JsonObject, to_json_bytes
from tui.conversation.audience import AudienceView
from tui.core import changes
from tui.core.session import Session
from tui.render.charts import ChartRenderer
from tui.share import messages, tables
from tui.share.chat import Chat
from tui.share.limits import RefusalError
from tui.share.nodes import Node, subject_at
from tui.share.viewer import Viewer, sound_frames

FRAME_SECONDS = 1 / 20


def is_working(session: Session) -> bool:
    """Whether an answer is on its way, which includes the wait for a person to answer a tool."""
    state = session.conversation.turn.state
    needs_answer = any(not one.call.usual_result for one in session.conversation.pending)
    return session.working or state == "running" or (state == "waiting" and needs_answer)


class Feed:
    """A session's chat and sound, with the `state` that the page shows around them."""

    def __init__(
        self, state: Callable[[], JsonObject], charts: ChartRenderer, for_visitor: bool
    ) -> None:
        self.viewers: set[Viewer] = set()
        self._state, self._charts, self._for_visitor = state, charts, for_visitor
        self._session: Session | None = None
        self._chat: Chat | None = None
        self._nodes: list[Node] = []  # as the viewers were last shown them
        self._unsubscribe: Callable[[], None] = lambda: None
        self._stale = False
        self._drawing: asyncio.Task[None] | None = None
        self._decoder: Decoder | None = None  # of the spoken reply that is arriving
        self._was_cut = False

    def follow(self, session: Session) -> None:
        """Show this session, in place of any other."""
        self._unsubscribe()
        self._session, self._unsubscribe = session, session.subscribe(self._on_change)
        self._chat = Chat(AudienceView(session.conversation), self._charts, self._for_visitor)
        self._stop_sound()
        self.refresh()

    def add(self, viewer: Viewer) -> None:
        self.viewers.add(viewer)
        self.refresh()

    def refresh(self) -> None:
        self._stale = True
        if self.viewers and (not self._drawing or self._drawing.done()):
            self._drawing = asyncio.create_task(self._draw())

    def close(self) -> None:
        self._unsubscribe()
        self._unsubscribe = lambda: None
        if self._drawing:
            self._drawing.cancel()

    async def answer(self, request: messages.Reading, viewer: Viewer) -> JsonObject:
        match request:
            case messages.Play(index):
                await self._play_again(index, viewer)
            case messages.Sort(index, column, descending):
                table = tables.table_at(self._nodes, index)
                html = await asyncio.to_thread(tables.sorted_html, table, column, descending)
                return {"html": html}
            case messages.Csv(index):
                return await asyncio.to_thread(tables.csv_file, tables.table_at(self._nodes, index))
        return {}

    async def _draw(self) -> None:
        while self._stale and self.viewers:
            self._stale, chat = False, self._chat
            state = to_json_bytes(self._state())  # read first, so never newer than the chat
            unchanged = await chat.update() if chat else 0
            self._nodes = chat.nodes if chat else []
            for viewer in self.viewers:
                viewer.show(self._nodes, unchanged, state)
            await asyncio.sleep(FRAME_SECONDS)

    def _on_change(self, change: changes.Change) -> None:
        for event in change.events if isinstance(change, changes.Logged) else ():
            match event:
                case ev.Audio(speaker="agent"):
                    self._play(event)
                case ev.Sent(inputs) if not has_answers(inputs):
                    self._stop_sound()
                case ev.Interrupted():
                    self._stop_sound()
                case ev.Sent() | ev.Heard() | ev.Completed():
                    self._decoder, self._was_cut = None, False
                case ev.PlaybackCut() if not self._for_visitor:  # the presenter stopped it
                    more_to_come = self._decoder is not None
                    self._stop_sound()
                    self._was_cut = more_to_come
                case ev.Thought() if self._session and self._session.capabilities.data_results:
                    self._charts.warm()
        self.refresh()

    def _play(self, audio: ev.Audio) -> None:
        self._decoder = self._decoder or Decoder(audio.format.encoding)
        frames = sound_frames(self._decoder.decode(audio.data), audio.format.rate)
        for viewer in self.viewers:
            if viewer.listens and not self._was_cut:
                viewer.play(frames)

    def _stop_sound(self) -> None:
        self._decoder, self._was_cut = None, False
        for viewer in self.viewers:
            viewer.stop_sound()

    async def _play_again(self, index: int, viewer: Viewer) -> None:
        speech = subject_at(self._nodes, index)
        if not (
            self._session
            and isinstance(speech, Speech)
            and (samples := await self._session.log.samples(speech))
        ):
            raise RefusalError("This reply's sound is no longer kept.")
        pcm = Decoder(speech.format.encoding).decode(samples)
        viewer.stop_sound()
        viewer.play(sound_frames(pcm, speech.format.rate))
