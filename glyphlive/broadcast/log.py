"""The last few seconds of a byte stream. A reader is only a cursor: an offset at which a piece ends."""

from bisect import bisect_left
from operator import attrgetter
from typing import NamedTuple

_START = attrgetter("start")


class Piece(NamedTuple):
    start: int
    at: float
    data: bytes


class Log:
    """Keeps at least the newest piece, and no others past `keep_s` or `keep_bytes`."""

    def __init__(self, keep_s: float, keep_bytes: int) -> None:
        self.head = 0
        self._keep_s = keep_s
        self._keep_bytes = keep_bytes
        self._pieces: list[Piece] = []

    def append(self, data: bytes, now: float) -> None:
        oldest_start, oldest_at = self.head - self._keep_bytes, now - self._keep_s
        while self._pieces and (self._pieces[0].start < oldest_start or self._pieces[0].at < oldest_at):
            del self._pieces[0]
        self._pieces.append(Piece(self.head, now, data))
        self.head += len(data)

    def holds(self, cursor: int) -> bool:
        return cursor >= (self._pieces[0].start if self._pieces else self.head)

    def read(self, cursor: int, until: int) -> list[bytes]:
        """The whole pieces that start from `cursor` and before `until`. Joined, they would not be shared."""
        return [piece.data for piece in self._pieces[self._index(cursor) : self._index(until)]]

    def age_s(self, cursor: int, now: float) -> float:
        """How long the first unread piece has waited."""
        return now - self._pieces[self._index(cursor)].at if cursor < self.head else 0

    def recent_bytes(self, since: float) -> int:
        first = bisect_left(self._pieces, since, key=attrgetter("at"))
        return self.head - self._pieces[first].start if first < len(self._pieces) else 0

    def _index(self, cursor: int) -> int:
        return bisect_left(self._pieces, cursor, key=_START)
