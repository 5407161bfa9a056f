"""Every websocket viewer of one process, and the pace at which they are written to.

A send costs about the same whatever its size, so the one way to make a viewer cheaper is fewer sends. Groups
take turns, each getting all that has happened up to its own turn, and the event loop runs between turns. A
viewer's delay is then one interval, however long a pass over the whole crowd takes.
"""

import asyncio
import math
import resource
import socket
import time
from collections.abc import Callable

from msgspec.structs import replace

from glyphlive import limits
from glyphlive.broadcast.allowance import Allowance
from glyphlive.broadcast.counters import Counters
from glyphlive.broadcast.feed import Feed, Form
from glyphlive.broadcast.frames import GOING_AWAY
from glyphlive.broadcast.group import Group
from glyphlive.broadcast.messages import Message, Tick
from glyphlive.broadcast.stage import Stage
from glyphlive.errors import Unavailable

GROUP_VIEWERS = 250
INTERVAL_S_PER_VIEWER = 35e-6  # about six sends' time, so sending takes a sixth of a core
MAX_INTERVAL_S = 0.125
TIMER_SLACK_S = 0.001  # uvloop rounds timers to milliseconds
SPARE_FILES = 1024  # that no crowd may take: a duel needs pipes, PTYs and the database


def most_viewers() -> int:
    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if files == resource.RLIM_INFINITY:
        return limits.WEB_VIEWERS
    return min(limits.WEB_VIEWERS, files - min(SPARE_FILES, files // 2))


class Fanout:
    def __init__(self, stage: Stage, share_bytes_per_s: Callable[[], float | None]) -> None:
        self.viewers = 0
        self.counters = Counters()
        self._stage = stage
        self._share_bytes_per_s = share_bytes_per_s
        self._feeds: dict[Form, Feed] = {}
        self._groups: list[Group] = []
        self._waiting_for_news: set[Group] = set()
        self._next_turn: asyncio.Handle | None = None
        self._next_turn_at = math.inf
        self._closed = False

    @property
    def interval_s(self) -> float:
        """The least time between two writes to one viewer."""
        return min(self.viewers * INTERVAL_S_PER_VIEWER, MAX_INTERVAL_S)

    def check_room(self) -> None:
        """Raises Unavailable if no further viewer may join."""
        if self._closed:
            raise Unavailable("The server is stopping.")
        if self.viewers >= most_viewers():
            self.counters.refused += 1
            raise Unavailable(f"This server is full, at {self.viewers:,} viewers. Try again soon.")

    def seat(self, sock: socket.socket, acceptance: bytes, form: Form, tick: Tick) -> None:
        """Takes a non-blocking socket for good. Sends the answer to its handshake, and then the show."""
        now = time.monotonic()
        feed = self._feeds.get(form) or Feed(form, self._stage, Allowance(self._share_bytes_per_s))
        greeting = feed.greeting(replace(tick, web=tick.web + 1), now)
        self._feeds[form] = feed
        group = self._group_with_room(feed, now)
        viewer = group.admit(sock)
        viewer.probe([acceptance, *greeting], now)
        viewer.cursor = feed.log.head
        self.viewers += 1
        self.counters.joined += 1
        self.counters.sent_bytes += viewer.probe_bytes
        feed.allowance.spend(viewer.probe_bytes / self.viewers)
        self._plan(group.due_at(self.interval_s))

    def hear(self, message: Message) -> None:
        now = time.monotonic()
        for feed in self._feeds.values():
            feed.hear(message, now)
        for group in [group for group in self._waiting_for_news if group.has_news]:
            self._waiting_for_news.remove(group)
            group.note_news(now)
            self._plan(group.due_at(self.interval_s))

    def close(self) -> None:
        """Sends what is waiting and a goodbye, and hangs up without waiting for anyone."""
        if self._closed:
            return
        self._closed = True
        if self._next_turn:
            self._next_turn.cancel()
        for group in list(self._groups):
            group.serve(time.monotonic(), self.viewers)
            for viewer in group.viewers():
                viewer.write(GOING_AWAY)
                viewer.close()

    def _unseat(self, group: Group) -> None:
        self.viewers -= 1
        if not group:
            self._groups.remove(group)
            self._waiting_for_news.discard(group)
            if all(other.feed is not group.feed for other in self._groups):
                del self._feeds[group.feed.form]

    def _group_with_room(self, feed: Feed, now: float) -> Group:
        for group in reversed(self._groups):
            if group.feed is feed and len(group) < GROUP_VIEWERS:
                return group
        self._groups.append(Group(feed, self.counters, self._unseat, now))
        return self._groups[-1]

    def _plan_next(self) -> None:
        interval_s = self.interval_s
        self._waiting_for_news = {group for group in self._groups if not group.has_news}
        self._plan(min((group.due_at(interval_s) for group in self._groups), default=math.inf))

    def _plan(self, due_at: float) -> None:
        if self._closed or due_at >= self._next_turn_at:
            return
        if self._next_turn:
            self._next_turn.cancel()
        self._next_turn_at = due_at
        wait_s = max(0, due_at - time.monotonic())
        self._next_turn = asyncio.get_running_loop().call_later(wait_s, self._take_turn)

    def _take_turn(self) -> None:
        self._next_turn, self._next_turn_at = None, math.inf
        now, interval_s = time.monotonic(), self.interval_s
        group = min(self._groups, key=lambda group: group.due_at(interval_s), default=None)
        try:
            if group and group.due_at(interval_s) <= now + TIMER_SLACK_S:
                group.serve(now, self.viewers)
        finally:
            self._plan_next()
