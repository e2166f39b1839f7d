"""A chat of Textual's own parts, used as its guide advises. F2 opens messages.json."""

import json
import sys
from pathlib import Path

import httpx
from textual import work
from textual.app import App
from textual.containers import VerticalScroll
from textual.widgets import Input, Markdown


class Chat(App):
    AUTO_FOCUS = "Input"
    BINDINGS = [("f2", "open")]

    def compose(self):
        self.client = httpx.AsyncClient(base_url=sys.argv[1], timeout=None)
        self.messages = VerticalScroll()
        prompt = Input(placeholder="Type a message")
        prompt.cursor_blink = False
        yield from (self.messages, prompt)

    async def action_open(self):
        texts = json.loads(Path("messages.json").read_bytes())
        await self.messages.mount_all(map(Markdown, texts))
        self.messages.anchor()

    @work
    async def on_input_submitted(self, event):
        event.input.clear()
        answer = Markdown()
        await self.messages.mount(Markdown(event.value), answer)
        self.messages.anchor()
        stream = Markdown.get_stream(answer)
        body = {"inputs": [{"text": event.value}]}
        async with self.client.stream("POST", "/session:streamRunSession", json=body) as response:
            async for line in response.aiter_lines():
                if frame := line[1:]:
                    await stream.write(json.loads(frame)["outputs"][0]["text"])
        await stream.stop()


Chat().run()
