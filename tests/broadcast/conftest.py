import pytest

from tests.support.stage import broadcasting


@pytest.fixture
async def hub():
    async with broadcasting() as hub:
        yield hub
