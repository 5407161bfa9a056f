import pytest

from tests.support.lab import lab_bench


@pytest.fixture
def bench(tmp_path):
    with lab_bench(tmp_path) as bench:
        yield bench
