"""Speaks to the demo on the wire, and holds all that it says against Google's own types."""

from uuid import uuid4

from google.cloud import ces_v1, geminidataanalytics_v1
from google.protobuf.json_format import ParseDict

from tui.demo.agents import AGENTS

APP = AGENTS["support"].target
CHAT = "projects/demo/locations/global:chat"


def conforms(message, google_type):
    ParseDict(message, google_type.pb()())
    return message


def conforming_output(output):
    """Google's library lacks three fields that its discovery document has."""
    known = {key: value for key, value in output.items() if key not in ("image", "progress")}
    if cited := known.get("citations"):
        known["citations"] = {k: v for k, v in cited.items() if k != "inlineCitations"}
    conforms(known, ces_v1.SessionOutput)
    return output


def new_session():
    return f"{APP}/sessions/{uuid4()}"


class Turn(list):
    """The outputs of one CES turn."""

    def all(self, key):
        return [output[key] for output in self if key in output]

    @property
    def text(self):
        return "".join(self.all("text"))

    @property
    def calls(self):
        return [call for calls in self.all("toolCalls") for call in calls["toolCalls"]]

    @property
    def choices(self):
        said = []
        for payload in self.all("payload"):
            said += [action["utterance"] for action in payload.get("actions", ())]
            for item in payload.get("richContent", [[]])[0]:
                said += [chip["text"] for chip in item.get("options", ())]
        return said


def run(http, *inputs, session=None, method="streamRunSession", **config):
    inputs = [{"text": item} if isinstance(item, str) else item for item in inputs]
    body = {"config": config, "inputs": inputs}
    received = (
        http.post(f"{session or new_session()}:{method}", json=body).raise_for_status().json()
    )
    frames = received if method == "streamRunSession" else [received]
    return Turn(conforming_output(output) for frame in frames for output in frame["outputs"])


def answers(calls, *responses):
    echoed = [{key: call[key] for key in ("id", "tool", "displayName")} for call in calls]
    given = [echo | {"response": value} for echo, value in zip(echoed, responses, strict=True)]
    return {"toolResponses": {"toolResponses": given}}


class Answer(list):
    """The system messages of one analytics turn."""

    def all(self, kind, key):
        return [message[kind][key] for message in self if key in message.get(kind, ())]

    def parts(self, text_type):
        texts = [message["text"] for message in self if "text" in message]
        return [part for text in texts if text["textType"] == text_type for part in text["parts"]]

    @property
    def text(self):
        return "\n".join(self.parts("FINAL_RESPONSE"))

    @property
    def rows(self):
        return self.all("data", "result")[-1].get("data", [])


def ask(http, *questions):
    """The answer to the last question; the others are its history."""
    body = {"messages": [{"userMessage": {"text": question}} for question in questions]}
    received = http.post(CHAT, json=body).raise_for_status().json()
    return Answer(conforms(m, geminidataanalytics_v1.Message)["systemMessage"] for m in received)
