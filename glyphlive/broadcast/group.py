"""A few hundred viewers of one feed, written to in one go. This holds the only loop per viewer per batch."""

import math
from collections import deque
from contextlib import suppress

from glyphlive.broadcast.counters import Counters
from glyphlive.broadcast.feed import Feed
from glyphlive.broadcast.stragglers import STEP_BYTES, catch_up
from glyphlive.broadcast.viewer import UNSENT_BYTES, Viewer, ping

POLL_S = 0.02  # for what no message announces: a straggler draining, the bandwidth cap easing
OVERDUE_S = 0.5  # a viewer whose pong is this late is sent nothing more until it has drained


class Group:
    def __init__(self, feed: Feed, counters: Counters) -> None:
        self.feed = feed
        self.served_at = -math.inf
        self._counters = counters
        self._cursor = feed.log.head
        self._in_step: dict[Viewer, None] = {}  # ordered: neighbours in time are neighbours in memory
        self._stragglers: dict[Viewer, None] = {}
        self._unchecked_pings: deque[float] = deque()
        self._pinged_at = -math.inf
        self._pinged_cursor = self._cursor
        self._news_at = math.inf

    def __len__(self) -> int:
        return len(self._in_step) + len(self._stragglers)

    def viewers(self) -> list[Viewer]:
        return [*self._in_step, *self._stragglers]

    def add(self, viewer: Viewer) -> None:
        self._stragglers[viewer] = None

    def remove(self, viewer: Viewer) -> None:
        self._in_step.pop(viewer, None)
        self._stragglers.pop(viewer, None)

    def note_news(self, now: float) -> None:
        self._news_at = min(self._news_at, now)

    def due_at(self, interval_s: float) -> float:
        if self.feed.unsealed or self._cursor < self.feed.log.head:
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
        for viewer in list(self._stragglers):
            with suppress(RuntimeError):  # uvloop's word for a socket that closed a moment ago
                if catch_up(viewer, self.feed, self._counters, now) and viewer.cursor == self._cursor:
                    del self._stragglers[viewer]
                    self._in_step[viewer] = None
                    viewer.confirmed_at = max(viewer.confirmed_at, now)  # it was sent no earlier ping

    def _send_news(self, now: float, ping_interval_s: float) -> None:
        log = self.feed.log
        self._fall_behind(self._overdue(now) if log.holds(self._cursor) else list(self._in_step), now)
        data = log.read(self._cursor, log.head) + self._ping_if_due(now, ping_interval_s)
        self._fall_behind(self._write_to_all(data), now)
        self._cursor = log.head
        self._counters.sent_bytes += len(data) * len(self._in_step)
        self._counters.batches += 1
        self._counters.delay_s += max(0, now - self._news_at)

    def _write_to_all(self, data: bytes) -> list[Viewer]:
        """Returns the viewers who had no room for it."""
        full = []
        for viewer in self._in_step:
            if viewer.backlog_bytes() > UNSENT_BYTES:
                full.append(viewer)
                continue
            try:  # noqa: SIM105, for `suppress` would cost a tenth of the send
                viewer.write(data)
            except RuntimeError:
                pass
        return full

    def _ping_if_due(self, now: float, interval_s: float) -> bytes:
        head = self.feed.log.head
        if now - self._pinged_at < interval_s or head - self._pinged_cursor < STEP_BYTES:
            return b""
        self._pinged_at, self._pinged_cursor = now, head
        self._unchecked_pings.append(now)
        return ping(now)

    def _overdue(self, now: float) -> list[Viewer]:
        pinged_at = None
        while self._unchecked_pings and now - self._unchecked_pings[0] > OVERDUE_S:
            pinged_at = self._unchecked_pings.popleft()
        if pinged_at is None:
            return []
        return [viewer for viewer in self._in_step if viewer.confirmed_at < pinged_at]

    def _fall_behind(self, viewers: list[Viewer], now: float) -> None:
        for viewer in viewers:
            del self._in_step[viewer]
            self._stragglers[viewer] = None
            viewer.cursor = self._cursor
            with suppress(RuntimeError):
                viewer.probe(b"", now)
