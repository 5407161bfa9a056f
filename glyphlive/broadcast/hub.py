"""The hub: one show goes in, from the origin's driver, a bus or a websocket, and every transport reads it."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Self

from glyphlive.broadcast.fanout import Fanout
from glyphlive.broadcast.messages import Composing, Keyframe, Message, Output, Playback, Tick
from glyphlive.broadcast.stage import Stage
from glyphlive.duel.records import Duel, Event, Side
from glyphlive.ranking.records import Bracket
from glyphlive.terminal.screen import Screen

BATCH_S = 0.002  # output that follows a batch this closely waits for the next
CROWD_CHECK_S = 1.0
TICK_S = 10.0  # well inside the 30 s after which some proxies drop an idle socket

Listener = Callable[[Message], None]

log = logging.getLogger(__name__)


class Hub:
    """Nothing here awaits, so a snapshot and a subscription taken together miss and repeat nothing."""

    def __init__(self) -> None:
        self.ssh_viewers = 0
        self.remote_viewers = (0, 0)  # web and SSH, on this origin's edges
        self.bandwidth_bytes_per_s: float | None = None
        self._stage = Stage()
        self.fanout = Fanout(self._stage, self.viewer_share_bytes_per_s)
        self._listeners: list[Listener] = [self.fanout.hear]
        self._pending: Output | None = None
        self._batch_timer: asyncio.TimerHandle | None = None
        self._upstream_crowd = (0, 0)
        self._clock_offset_s = 0.0
        self._last_tick = self.tick()

    async def __aenter__(self) -> Self:
        self._ticker = asyncio.create_task(self._keep_ticking())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._flush()
        if self._batch_timer:
            self._batch_timer.cancel()
        self.fanout.close()
        self._ticker.cancel()
        await asyncio.wait([self._ticker])

    def publish(self, message: Message) -> None:
        """Takes any message, so another hub's can be passed in. That hub's ticks set the clock and crowd."""
        match message:
            case Output():
                self.output(message.duel, message.events)
            case Tick():
                self._upstream_crowd = (message.web, message.ssh)
                self._clock_offset_s = message.now - time.time()
                self._send_tick(message)
            case Composing() | Keyframe() | Playback() if not self._stage.holds(message.duel):
                pass
            case _:
                self._flush()
                self._deliver(message)

    def output(self, duel_id: str, events: Iterable[Event]) -> None:
        """Only the duel on stage is broadcast; any other's output is dropped."""
        if not self._stage.holds(duel_id):
            return
        self._pending = self._pending or Output(duel_id, [])
        self._pending.events.extend(events)
        if self._batch_timer is None:
            self._send_batch()

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Calls `listener` with each message, once the hub's state includes it. Returns the way to stop."""
        self._listeners.append(listener)
        return partial(self._listeners.remove, listener)

    def snapshot(self) -> list[Message]:
        """What brings a newcomer level with the listeners."""
        return [*self._stage.notices(), *self._stage.keyframes(), self.tick()]

    @property
    def duel(self) -> Duel | None:
        return self._stage.duel

    @property
    def playback(self) -> Playback | None:
        return self._stage.playback

    @property
    def bracket(self) -> Bracket | None:
        return self._stage.bracket

    def screen(self, side: Side) -> Screen:
        return self._stage.screen(side)

    def composing(self, side: Side) -> Composing | None:
        return self._stage.composing(side)

    def now(self) -> float:
        """Epoch seconds by the origin's clock, which a duel's `started_at` and `closes_at` follow."""
        return time.time() + self._clock_offset_s

    def local_crowd(self) -> tuple[int, int]:
        """Web and SSH viewers of this process."""
        return self.fanout.viewers, self.ssh_viewers

    def crowd(self) -> tuple[int, int]:
        """Web and SSH viewers of the whole show. An upstream hub's count already includes ours."""
        web, ssh = (
            max(local + remote, upstream)
            for local, remote, upstream in zip(
                self.local_crowd(), self.remote_viewers, self._upstream_crowd, strict=True
            )
        )
        return web, ssh

    def tick(self) -> Tick:
        return Tick(self.now(), *self.crowd())

    def viewer_share_bytes_per_s(self) -> float | None:
        """One viewer's equal part of the bandwidth cap, if there is one."""
        if self.bandwidth_bytes_per_s is None:
            return None
        return self.bandwidth_bytes_per_s / max(1, sum(self.local_crowd()))

    def _send_batch(self) -> None:
        self._batch_timer = None
        if self._pending:
            self._batch_timer = asyncio.get_running_loop().call_later(BATCH_S, self._send_batch)
            self._flush()

    def _flush(self) -> None:
        batch, self._pending = self._pending, None
        if batch and batch.events:
            self._deliver(batch)

    def _deliver(self, message: Message) -> None:
        self._stage.apply(message)
        for listener in tuple(self._listeners):
            try:
                listener(message)
            except Exception:  # one transport's fault must reach neither the others nor the duel
                log.exception("A listener of the broadcast failed")

    def _send_tick(self, tick: Tick) -> None:
        self._last_tick = tick
        self._deliver(tick)

    async def _keep_ticking(self) -> None:
        while True:
            await asyncio.sleep(CROWD_CHECK_S)
            tick, last = self.tick(), self._last_tick
            if (tick.web, tick.ssh) != (last.web, last.ssh) or abs(tick.now - last.now) >= TICK_S:
                self._send_tick(tick)
