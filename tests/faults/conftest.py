import pytest

from tests.support.provider import StandIn


@pytest.fixture
def provider():
    with StandIn() as provider:
        yield provider
