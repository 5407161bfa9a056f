"""A long common subsequence of two sequences, in time that is close to linear whatever they hold.

Up to EXACT_LENGTH items it is the longest. Past that it is pinned at passages that occur once on each
side, and what is still too long is matched through a sliding window. Myers' algorithm and difflib are
both quadratic on two unrelated scripts, which is the usual case here.
"""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence

EXACT_LENGTH = 6000
_WINDOW = 1024
_PASSAGE = 6

Items = Sequence[Hashable]
Pair = tuple[int, int]


class Matcher:
    """`approximate` turns true once a window was needed, after which a longer subsequence may exist."""

    def __init__(self) -> None:
        self.approximate = False

    def pairs(self, a: Items, b: Items) -> list[Pair]:
        """Rising index pairs (i, j) with a[i] == b[j]."""
        return self._trimmed(a, b, may_pin=True)

    def _trimmed(self, a: Items, b: Items, *, may_pin: bool) -> list[Pair]:
        head = _shared_length(iter(a), iter(b))
        tail = min(_shared_length(reversed(a), reversed(b)), len(a) - head, len(b) - head)
        a_end, b_end = len(a) - tail, len(b) - tail
        middle = self._middle(a[head:a_end], b[head:b_end], may_pin)
        return [
            *zip(range(head), range(head), strict=True),
            *[(i + head, j + head) for i, j in middle],
            *zip(range(a_end, len(a)), range(b_end, len(b)), strict=True),
        ]

    def _middle(self, a: Items, b: Items, may_pin: bool) -> list[Pair]:
        if not a or not b:
            return []
        if max(len(a), len(b)) <= EXACT_LENGTH:
            return _longest(a, b)
        if not may_pin:
            self.approximate = True
            return _windowed(a, b)
        found: list[Pair] = []
        i = j = 0
        for pin in (*_pins(a, b), (len(a), len(b))):
            if pin[0] > i and pin[1] > j:
                found += [
                    (i + x, j + y) for x, y in self._trimmed(a[i : pin[0]], b[j : pin[1]], may_pin=False)
                ]
            found.append(pin)
            i, j = pin[0] + 1, pin[1] + 1
        return found[:-1]


def _shared_length(a: Iterator[Hashable], b: Iterator[Hashable]) -> int:
    length = 0
    for x, y in zip(a, b, strict=False):
        if x != y:
            break
        length += 1
    return length


def _longest(a: Items, b: Items) -> list[Pair]:
    """Hyyrö's bit-parallel table, an integer a row, built from the ends so as to be read from the start."""
    places: dict[Hashable, int] = {}
    for bit, item in enumerate(reversed(b)):
        places[item] = places.get(item, 0) | 1 << bit
    row = everything = (1 << len(b)) - 1
    rows = []
    for item in reversed(a):
        if matched := row & places.get(item, 0):
            row = (row + matched | row - matched) & everything
        rows.append(row)
    rows.reverse()

    found = []
    i = j = 0
    a_length, b_length = len(a), len(b)
    while i < a_length and j < b_length:
        if a[i] == b[j]:
            found.append((i, j))
            i, j = i + 1, j + 1
        elif rows[i] >> (b_length - 1 - j) & 1:  # skipping b[j] loses nothing
            j += 1
        else:
            i += 1
    return found


def _windowed(a: Items, b: Items) -> list[Pair]:
    """Trusts only the start of each window's answer, since the end was found without seeing what follows."""
    trusted = _WINDOW * 3 // 4
    found: list[Pair] = []
    i = j = 0
    while i < len(a) and j < len(b):
        kept = [(x, y) for x, y in _longest(a[i : i + _WINDOW], b[j : j + _WINDOW]) if x < trusted > y]
        found += [(i + x, j + y) for x, y in kept]
        x, y = kept[-1] if kept and max(kept[-1]) >= trusted // 2 else (trusted - 1, trusted - 1)
        i, j = i + x + 1, j + y + 1
    return found


def _pins(a: Items, b: Items) -> list[Pair]:
    """The longest rising chain of passages that each side holds exactly once, as in patience diff."""
    in_b = _unique_passages(b)
    shared = [(i, in_b[passage]) for passage, i in _unique_passages(a).items() if passage in in_b]
    ends: list[int] = []  # the lowest j that ends a chain of each length
    lengths = []
    for _, j in shared:
        lengths.append(length := bisect_left(ends, j))
        ends[length : length + 1] = [j]
    chain: list[Pair] = []
    for pair, length in zip(reversed(shared), reversed(lengths), strict=True):
        if length == len(ends) - 1 - len(chain):
            chain.append(pair)
    return chain[::-1]


def _unique_passages(items: Items) -> dict[Hashable, int]:
    starts: dict[Hashable, int] = {}
    for start, passage in enumerate(zip(*(items[offset:] for offset in range(_PASSAGE)), strict=False)):
        starts[passage] = -1 if passage in starts else start
    return {passage: start for passage, start in starts.items() if start >= 0}
