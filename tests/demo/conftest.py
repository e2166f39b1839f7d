import httpx
import pytest

from tui.demo.server import DemoServer


@pytest.fixture(scope="module")
def demo():
    with DemoServer(pace=0) as running:
        yield running


@pytest.fixture(scope="module")
def http(demo):
    with httpx.Client(base_url=f"{demo.url}/v1/", trust_env=False, timeout=30) as client:
        yield client
