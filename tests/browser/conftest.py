import pytest
from playwright.async_api import expect

from tests.support.provider import StandIn

expect.set_options(timeout=60_000)


@pytest.fixture
def provider():
    with StandIn() as stand_in:
        yield stand_in
