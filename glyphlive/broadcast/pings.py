"""When a group is pinged. Reading a pong costs several sends, so a large crowd is asked seldom."""

import math
from collections import deque

from glyphlive.broadcast.log import Log

PONGS_PER_S = 250
MIN_INTERVAL_S = 0.2
ROUTINE_BYTES = 32 * 1024  # less than this cannot hide much lag
# A stream that sends this much within a second outruns a phone. One ping then finds every such link.
SURGE_BYTES = 160 * 1024
SURGE_INTERVAL_S = 3.0
OVERDUE_S = 0.5  # a viewer whose pong is this late is sent nothing more until it has drained


class Pings:
    def __init__(self, log: Log, now: float) -> None:
        self._log = log
        self._unchecked: deque[float] = deque()
        self._last_at, self._last_cursor = now, log.head  # a joiner's greeting ends with a ping
        self._surged_at = -math.inf
        self._surging = False

    def take(self, now: float, crowd: int) -> bool:
        """Whether the batch that is about to go should end with a ping."""
        routine = (
            now - self._last_at >= max(MIN_INTERVAL_S, crowd / PONGS_PER_S)
            and self._log.head - self._last_cursor >= ROUTINE_BYTES
        )
        if not (self._surge_began(now) or routine):
            return False
        self._last_at, self._last_cursor = now, self._log.head
        self._unchecked.append(now)
        return True

    def overdue(self, now: float) -> float | None:
        """The time of the latest ping that everyone should have answered by now. Each is given once."""
        pinged_at = None
        while self._unchecked and now - self._unchecked[0] > OVERDUE_S:
            pinged_at = self._unchecked.popleft()
        return pinged_at

    def _surge_began(self, now: float) -> bool:
        recent_bytes = self._log.recent_bytes(now - 1)
        if recent_bytes < SURGE_BYTES / 2:
            self._surging = False
        if self._surging or recent_bytes < SURGE_BYTES or now - self._surged_at < SURGE_INTERVAL_S:
            return False
        self._surging, self._surged_at = True, now
        return True
