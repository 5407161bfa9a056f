import pytest

from tests.support.provider import Say, StandIn, fenced
from tests.support.server import blinker


@pytest.fixture
def provider():
    """Every model draws, except `weak`, whose code crashes."""
    with StandIn() as provider:
        provider.default = Say(fenced(blinker("hello")["script"]))
        provider.script("weak", Say(fenced("null.paint()")))
        yield provider


@pytest.fixture
def priced(provider):
    """Settings in which an answer costs $0.05, and reserves $0.10 for 100 tokens or $2 by default."""

    def config(cap_usd):
        prices = dict.fromkeys(["x", "y", "z", "weak"], (0, 1000))
        return f"[budget]\nmonthly_cap_usd = {cap_usd}\n{provider.toml(prices=prices)}"

    return config
