import threading

import pytest


@pytest.fixture
def gate():
    event = threading.Event()
    yield event
    event.set()
