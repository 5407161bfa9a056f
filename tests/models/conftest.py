import pytest

from tests.support.provider import gate_for


@pytest.fixture
async def gate(tmp_path, provider):
    """`mock` is a cloud where the model `m` costs $1 in and $10 out per million tokens; `home` is local."""
    toml = provider.toml(prices={"m": (1, 10)}) + provider.toml("home", local=True)
    async with gate_for(tmp_path, toml) as gate:
        yield gate
