import json
from base64 import b64encode
from contextlib import contextmanager

import numpy as np
import pytest
from google.cloud import ces_v1
from websockets import ConnectionClosedError, ConnectionClosedOK
from websockets.sync.client import connect

from tests.demo.talking import Turn, answers, conforming_output, conforms, new_session
from tui.demo.server import DemoServer
from tui.demo.support.spoken import Spoken

PATH = "/ws/google.cloud.ces.v1.SessionService/BidiRunSession/locations/us"
RATE = 16_000
AUDIO = {"audioEncoding": "LINEAR16", "sampleRateHertz": RATE}


def dial(demo):
    return connect(demo.url.replace("http", "ws") + PATH, proxy=None, max_queue=None)


class Caller:
    def __init__(self, socket):
        self.socket = socket
        self.signals = []

    def send(self, **fields):
        self.socket.send(json.dumps({"realtimeInput": fields}))

    def sound(self, seconds, level):
        data = (np.sin(np.arange(int(seconds * RATE)) / 9) * level).astype("<i2").tobytes()
        for start in range(0, len(data), 3201):  # splits samples
            self.send(audio=b64encode(data[start : start + 3201]).decode())

    def speak(self):
        self.sound(0.6, 8000)
        self.sound(1, 0)

    def turn(self):
        turn = Turn()
        while not turn.all("turnCompleted"):
            frame = json.loads(self.socket.recv(20))
            if "sessionOutput" in frame:
                turn.append(conforming_output(frame["sessionOutput"]))
            else:
                self.signals.append(conforms(frame, ces_v1.BidiSessionServerMessage))
        return turn


@contextmanager
def calling(demo):
    config = {"session": new_session(), "inputAudioConfig": AUDIO, "outputAudioConfig": AUDIO}
    with dial(demo) as socket:
        socket.send(json.dumps({"config": config}))
        yield Caller(socket)


def test_speech_alone_moves_the_script_on_to_its_end(demo):
    with calling(demo) as caller:
        turns = []
        while not turns or Spoken.GOODBYE not in turns[-1].text:
            caller.speak()
            turns.append(caller.turn())
        assert "endSession" in json.loads(caller.socket.recv(20))
        with pytest.raises(ConnectionClosedOK):
            caller.socket.recv(20)
    assert turns[0].text.startswith(f"{Spoken.FIRST_HEARD}\n\n")
    assert turns[1].calls and turns[2].text == Spoken.STILL_WAITING
    assert all(turn.all("audio") for turn in turns)
    assert "does not recognise" in caller.signals[0]["recognitionResult"]["transcript"]


def test_silence_hum_and_clicks_are_not_speech(demo):
    with calling(demo) as caller:
        caller.sound(1, 200)
        for _ in range(10):
            caller.sound(0.04, 20_000)
            caller.sound(0.1, 0)
        caller.sound(1, 0)
        caller.send(event={"event": "welcome"})
        assert caller.turn().text == Spoken.CALL_WELCOME
        assert caller.signals == []


def test_typed_inputs_work_in_a_call(demo):
    with calling(demo) as caller:
        caller.send(variables={"customer_name": "Zoë"}, willContinue=True)
        caller.send(text="Hello")
        assert "Zoë" in caller.turn().text
        caller.send(dtmf="1")
        caller.send(**answers(caller.turn().calls, {"status": "processing"}))
        assert "**processing**" in caller.turn().text


def test_speech_interrupts_the_voice_but_keeps_the_tool_call():
    with DemoServer(pace=1000) as slow, calling(slow) as caller:
        caller.send(text="Where is order 7?")
        caller.sound(0.3, 8000)
        turn = caller.turn()
        assert turn.calls and not turn.all("audio")
        assert json.loads(caller.socket.recv(20)) == {"interruptionSignal": {"bargeIn": True}}


@pytest.mark.parametrize("frame", ["not JSON", "[]", '{"realtimeInput": {"text": "Hello"}}'])
def test_a_bad_first_frame_closes_the_call_with_a_reason(demo, frame):
    with dial(demo) as socket, pytest.raises(ConnectionClosedError) as closed:
        socket.send(frame)
        socket.recv(20)
    assert closed.value.rcvd.code == 1007 and "invalid_argument" in closed.value.rcvd.reason
