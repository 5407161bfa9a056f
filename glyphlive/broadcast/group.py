"""A few hundred viewers of one feed, written to in one go. This holds the only loop per viewer per batch."""

import math
import socket
from collections import deque
from collections.abc import Callable

from glyphlive.broadcast.connection import UNSENT_BYTES, send_to_all
from glyphlive.broadcast.counters import Counters
from glyphlive.broadcast.feed import Feed
from glyphlive.broadcast.stragglers import STEP_BYTES, catch_up
from glyphlive.broadcast.viewer import Viewer, ping

POLL_S = 0.02  # for what no message announces: a straggler draining, the bandwidth cap easing
OVERDUE_S = 0.5  # a viewer whose pong is this late is sent nothing more until it has drained


class Group:
    def __init__(self, feed: Feed, counters: Counters) -> None:
        self.feed = feed
        self.served_at = -math.inf
        self._counters = counters
        self._cursor = feed.log.head
        self._in_step: dict[int, Viewer] = {}  # by descriptor
        self._stragglers: dict[int, Viewer] = {}
        self._backed_up: set[int] = set()
        self._unchecked_pings: deque[float] = deque()
        self._pinged_at = -math.inf
        self._pinged_cursor = self._cursor
        self._news_at = math.inf

    def __len__(self) -> int:
        return len(self._in_step) + len(self._stragglers)

    @property
    def has_news(self) -> bool:
        return self.feed.unsealed or self._cursor < self.feed.log.head

    def viewers(self) -> list[Viewer]:
        return [*self._in_step.values(), *self._stragglers.values()]

    def admit(self, sock: socket.socket, on_leaving: Callable[[], None]) -> Viewer:
        def remove(viewer: Viewer) -> None:
            self._in_step.pop(viewer.connection.fd, None)
            self._stragglers.pop(viewer.connection.fd, None)
            on_leaving()

        viewer = self._stragglers[sock.fileno()] = Viewer(sock, self._backed_up, remove)
        return viewer

    def note_news(self, now: float) -> None:
        self._news_at = min(self._news_at, now)

    def due_at(self, interval_s: float) -> float:
        if self.has_news:
            return self.served_at + interval_s
        if self._stragglers or self.feed.withholding:
            return self.served_at + max(interval_s, POLL_S)
        return math.inf

    def serve(self, now: float, ping_interval_s: float) -> None:
        self.served_at = now
        self.feed.seal(now)
        if self._cursor < self.feed.log.head:
            self._send_news(now, ping_interval_s)
        self._news_at = math.inf
        for fd, viewer in list(self._stragglers.items()):
            if catch_up(viewer, self.feed, self._counters, now) and viewer.cursor == self._cursor:
                self._in_step[fd] = self._stragglers.pop(fd)
                viewer.confirmed_at = max(viewer.confirmed_at, now)  # it was sent no earlier ping

    def _send_news(self, now: float, ping_interval_s: float) -> None:
        log = self.feed.log
        self._fall_behind(self._overdue(now) if log.holds(self._cursor) else list(self._in_step), now)
        self._fall_behind(self._full(), now)
        data = b"".join([*log.read(self._cursor, log.head), self._ping_if_due(now, ping_interval_s)])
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
            self._in_step[fd].connection.write(memoryview(data)[sent_bytes:])

    def _full(self) -> list[int]:
        queueing = self._backed_up & self._in_step.keys()
        return [fd for fd in queueing if self._in_step[fd].connection.backlog_bytes > UNSENT_BYTES]

    def _ping_if_due(self, now: float, interval_s: float) -> bytes:
        head = self.feed.log.head
        if now - self._pinged_at < interval_s or head - self._pinged_cursor < STEP_BYTES:
            return b""
        self._pinged_at, self._pinged_cursor = now, head
        self._unchecked_pings.append(now)
        return ping(now)

    def _overdue(self, now: float) -> list[int]:
        pinged_at = None
        while self._unchecked_pings and now - self._unchecked_pings[0] > OVERDUE_S:
            pinged_at = self._unchecked_pings.popleft()
        if pinged_at is None:
            return []
        return [fd for fd, viewer in self._in_step.items() if viewer.confirmed_at < pinged_at]

    def _fall_behind(self, fds: list[int], now: float) -> None:
        for fd in fds:
            viewer = self._stragglers[fd] = self._in_step.pop(fd)
            viewer.cursor = self._cursor
            viewer.probe([], now)
