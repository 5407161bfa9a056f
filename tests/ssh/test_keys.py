"""What a terminal sends, named."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphlive.ssh.keys import LONGEST_BURST_BYTES, KeyReader

SEQUENCES = {
    b"\x1b[A": "up", b"\x1bOB": "down", b"\x1b[1;5C": "right", b"\x1b[D": "left", b"\x1b[6~": "page_down",
    b"\x1b[H": "home", b"\x1bOQ": None, b"\x1b[[A": None, b"\x1b[a": None, b"\x1b[?1;2c": None,
    b"\x1b[8;24;80t": None, b"\x1b[M ab": None, b"\x1b[<0;1;1M": None,
}  # fmt: skip
PLAIN = {b"a": "a", b"B": "b", b"O": "o", b"[": "[", b" ": "space", b"\x03": "quit", "é".encode(): None}


def read(*bursts):
    reader = KeyReader()
    return [name for burst in bursts for name in reader.feed(burst)]


@given(st.lists(st.sampled_from([*SEQUENCES, *PLAIN]), max_size=12), st.sets(st.integers(0, 60)))
def test_keys_are_the_same_wherever_the_network_cuts_them(keys, cuts):
    data, ends = b"".join(keys), sorted({0, *cuts, 1000})
    bursts = [data[start:end] for start, end in pairwise(ends) if data[start:end]]
    wanted = [name for key in keys if (name := (SEQUENCES | PLAIN)[key])]
    assert [name for name in read(*bursts) if name != "escape"] == wanted


@given(st.lists(st.binary(max_size=300) | st.text("\x1b[O]M;1~ab\\", max_size=40).map(str.encode)))
def test_ctrl_c_leaves_after_any_garbage(bursts):
    assert read(*bursts, b"\x03")[-1] == "quit"


@pytest.mark.parametrize(
    ("bursts", "names"),
    [
        ([b"\x1b"], ["escape"]),
        ([b"\x1b", b"a"], ["escape", "a"]),
        ([b"\x1ba"], []),
        ([b"\x1b]11;rgb:abab/abab/abab\x1b\\q"], ["q"]),
        ([b"a" * (LONGEST_BURST_BYTES + 1), b"b"], ["b"]),
    ],
)
def test_escape_alt_answers_and_pastes(bursts, names):
    assert read(*bursts) == names
