import pytest

from tests.support.ssh import endpoint


@pytest.fixture
async def hub(tmp_path):
    async with endpoint(tmp_path / "host_key") as hub:
        yield hub
