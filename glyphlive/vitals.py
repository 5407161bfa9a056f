"""How one serving process is doing. An edge reports these to its origin."""

import asyncio
import time
from collections import deque

from msgspec import Struct

from glyphlive.broadcast.counters import Counters
from glyphlive.broadcast.hub import Hub

PROBE_S = 0.25
LAG_WINDOW_S = 15.0  # a usual scrape interval, so that no stall goes unseen


class Vitals(Struct, frozen=True):
    web: int
    ssh: int
    counters: Counters
    loop_lag_s: float


class Monitor:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._lags_s = deque([0.0], round(LAG_WINDOW_S / PROBE_S))

    async def run(self) -> None:
        while True:
            due_at = time.monotonic() + PROBE_S
            await asyncio.sleep(PROBE_S)
            self._lags_s.append(max(0, time.monotonic() - due_at))

    def vitals(self) -> Vitals:
        return Vitals(*self._hub.local_crowd(), self._hub.fanout.counters, max(self._lags_s))
