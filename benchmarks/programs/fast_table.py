"""textual-fastdatatable on a result. F9 shows the rows, at once or else when they come."""

import json
import sys
from urllib.request import urlopen

import pyarrow
from textual.app import App
from textual.widgets import Input
from textual_fastdatatable import DataTable


class Tables(App):
    CSS = "DataTable { height: 1fr; }"
    BINDINGS = [("f9", "show")]
    rows, wanted = None, False

    def compose(self):
        yield Input(placeholder="Type a message")

    async def on_input_submitted(self, event):
        body = json.dumps({"messages": [{"userMessage": {"text": event.value}}]})
        with urlopen(f"{sys.argv[1]}/project:chat", body.encode()) as response:
            message = json.load(response)[0]["systemMessage"]
        if "text" in message:
            event.input.placeholder = message["text"]["parts"][0]
        else:
            self.rows = message["data"]["result"]["data"]
        event.input.clear()
        if self.wanted:
            await self.action_show()

    async def action_show(self):
        self.wanted = True
        if self.rows:
            await self.mount(DataTable(data=pyarrow.Table.from_pylist(self.rows)))


Tables().run()
