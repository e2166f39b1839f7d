"""Gradio's own chat, used as its guide advises. It prints its address once it listens."""

import json
import sys

import gradio
import httpx

client = httpx.Client(base_url=sys.argv[1], timeout=None)


def answer(message, history):
    text, body = "", {"inputs": [{"text": message}]}
    with client.stream("POST", "/session:streamRunSession", json=body) as response:
        for line in response.iter_lines():
            if frame := line[1:]:
                text += json.loads(frame)["outputs"][0]["text"]
                yield text


chat = gradio.ChatInterface(answer, analytics_enabled=False)
_, url, _ = chat.launch(server_name="127.0.0.1", quiet=True, prevent_thread_lock=True)
print("try", url, flush=True)
chat.block_thread()
