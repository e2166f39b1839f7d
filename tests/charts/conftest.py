import pytest

from tui.render.charts import ChartStudio


@pytest.fixture(scope="session")
def studio():
    shared = ChartStudio()
    yield shared
    shared.close()
