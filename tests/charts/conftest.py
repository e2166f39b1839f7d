import pytest

from tui.render.charts import ChartRenderer


@pytest.fixture(scope="session")
def charts():
    shared = ChartRenderer()
    yield shared
    shared.close()
