import pytest

from tests.support.sound_card import sound_card
from tests.transport.conftest import key_file, private_key, private_pem
from tests.voice.switchboard import Switchboard, open_session

__all__ = ["key_file", "private_key", "private_pem", "sound_card"]


@pytest.fixture
async def switchboard():
    async with Switchboard() as running:
        yield running


@pytest.fixture
async def session(switchboard):
    """Its microphone is at the sound card's rate, so that it is bit-exact."""
    session = open_session(switchboard.url, input_rate=24_000)
    yield session
    await session.aclose()
