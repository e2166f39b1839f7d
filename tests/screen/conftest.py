import pytest

from tests.support.screen import open_screen
from tests.support.server import APP


@pytest.fixture
def connect(server):
    return lambda target=APP, **options: open_screen(target, endpoint=server.url, **options)
