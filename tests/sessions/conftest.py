import pytest

from tui.storage.store import Store


@pytest.fixture
def store(home):
    store = Store(home / "sessions.db")
    yield store
    store.database.close()
