import pytest

from tests.support.bus import broker, relaying
from tests.support.server import running


@pytest.fixture
async def nats(tmp_path):
    """Its payload limit is tiny, so that batches, keyframes and downloads all have to cross in pieces."""
    async with broker(tmp_path / "nats", "max_payload: 4096") as nats:
        yield nats


@pytest.fixture
async def origin(tmp_path, nats):
    async with running(tmp_path / "origin", bus=nats.url) as origin:
        yield origin


@pytest.fixture
async def edge(tmp_path, nats, origin):
    async with relaying(tmp_path / "edge", nats.url) as edge:
        await edge.edge.follower.in_step.wait()
        yield edge
