import os

import pytest
import uvloop
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_asyncio_loop_factories():
    """The product's own loop, which is stricter than asyncio's about closed pipes and sockets."""
    return {"uvloop": uvloop.new_event_loop}


def pytest_collection_modifyitems(items):
    """The longest test goes first, so that no worker is left running it alone."""
    items.sort(key=lambda item: item.path.name != "test_soak.py")


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch, tmp_path_factory):
    """No test may find the developer's keys, token or data folder."""
    for name in [name for name in os.environ if name.endswith("_API_KEY") or name.startswith("GLYPHLIVE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GLYPHLIVE_DATA", str(tmp_path_factory.getbasetemp() / "default-data"))


@pytest.fixture
def provider():
    from tests.support.provider import StandIn

    with StandIn() as provider:
        yield provider


@pytest.fixture
async def server(tmp_path):
    from tests.support.server import running

    async with running(tmp_path / "data") as client:
        yield client


@pytest.fixture
async def browser():
    from tests.support.browser import chromium

    async with chromium() as browser:
        yield browser
