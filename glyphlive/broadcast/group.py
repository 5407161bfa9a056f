"""A few hundred viewers of one feed, written to in one go. This holds the only loop per viewer per batch."""

import math
import socket
from collections.abc import Callable

from glyphlive.broadcast.connection import UNSENT_BYTES, send_to_all
from glyphlive.broadcast.counters import Counters
from glyphlive.broadcast.feed import Feed
from glyphlive.broadcast.pings import Pings
from glyphlive.broadcast.stragglers import catch_up
from glyphlive.broadcast.viewer import Viewer, ping

POLL_S = 0.02  # for what no message announces: a straggler draining, the bandwidth cap easing


class Group:
    def __init__(
        self, feed: Feed, counters: Counters, on_leaving: Callable[["Group"], None], now: float
    ) -> None:
        self.feed = feed
        self.served_at = -math.inf
        self._counters = counters
        self._on_leaving = on_leaving
        self._cursor = feed.log.head
        self._in_step: dict[int, Viewer] = {}  # by descriptor
        self._stragglers: dict[int, Viewer] = {}
        self._backed_up: set[int] = set()
        self._pings = Pings(feed.log, now)
        self._news_at = math.inf

    def __len__(self) -> int:
        return len(self._in_step) + len(self._stragglers)

    @property
    def has_news(self) -> bool:
        return self.feed.unsealed or self._cursor < self.feed.log.head

    def viewers(self) -> list[Viewer]:
        return [*self._in_step.values(), *self._stragglers.values()]

    def admit(self, sock: socket.socket) -> Viewer:
        viewer = self._stragglers[sock.fileno()] = Viewer(sock, self._backed_up, self._remove)
        return viewer

    def note_news(self, now: float) -> None:
        self._news_at = min(self._news_at, now)

    def due_at(self, interval_s: float) -> float:
        if self.has_news:
            return self.served_at + interval_s
        if self._stragglers or self.feed.withholding:
            return self.served_at + max(interval_s, POLL_S)
        return math.inf

    def serve(self, now: float, crowd: int) -> None:
        self.served_at = now
        self.feed.seal(now)
        if self._cursor < self.feed.log.head:
            self._send_news(now, crowd)
        self._news_at = math.inf
        for fd, viewer in list(self._stragglers.items()):
            if catch_up(viewer, self.feed, self._counters, now) and viewer.cursor == self._cursor:
                self._in_step[fd] = self._stragglers.pop(fd)
                viewer.confirmed_at = max(viewer.confirmed_at, now)  # it was sent no earlier ping

    def _remove(self, fd: int) -> None:
        self._in_step.pop(fd, None)
        self._stragglers.pop(fd, None)
        self._on_leaving(self)

    def _send_news(self, now: float, crowd: int) -> None:
        log = self.feed.log
        self._fall_behind(self._overdue(now) if log.holds(self._cursor) else list(self._in_step), now)
        self._fall_behind(self._full(), now)
        data = b"".join(
            [*log.read(self._cursor, log.head), ping(now) if self._pings.take(now, crowd) else b""]
        )
        self._write_to_all(data)
        self._cursor = log.head
        self._counters.sent_bytes += len(data) * len(self._in_step)
        self._counters.batches += 1
        self._counters.delay_s += max(0, now - self._news_at)

    def _write_to_all(self, data: bytes) -> None:
        """Touches no viewer's object unless it must: in a crowd, each would be a cache miss."""
        queueing = self._backed_up & self._in_step.keys()
        clear = [fd for fd in self._in_step if fd not in queueing] if queueing else list(self._in_step)
        for fd, sent_bytes in [*send_to_all(clear, data), *((fd, 0) for fd in queueing)]:
            self._in_step[fd].write(memoryview(data)[sent_bytes:])

    def _full(self) -> list[int]:
        queueing = self._backed_up & self._in_step.keys()
        return [fd for fd in queueing if self._in_step[fd].backlog_bytes > UNSENT_BYTES]

    def _overdue(self, now: float) -> list[int]:
        if (pinged_at := self._pings.overdue(now)) is None:
            return []
        return [fd for fd, viewer in self._in_step.items() if viewer.confirmed_at < pinged_at]

    def _fall_behind(self, fds: list[int], now: float) -> None:
        for fd in fds:
            viewer = self._stragglers[fd] = self._in_step.pop(fd)
            viewer.cursor = self._cursor
            viewer.probe([], now)
