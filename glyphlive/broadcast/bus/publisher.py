"""The origin's side of the broadcast: each batch is sent once, whatever the number of edges."""

import asyncio
import logging
import math
import time
from contextlib import suppress

import msgspec
from nats.aio.msg import Msg

from glyphlive.broadcast.bus.link import Link
from glyphlive.broadcast.bus.wire import HEARTBEAT_S, UNREADABLE, Mark, Report, ShowPiece, split_batch
from glyphlive.broadcast.hub import Hub
from glyphlive.broadcast.messages import Message
from glyphlive.errors import Unavailable
from glyphlive.vitals import Vitals

WAITING_MESSAGES = 1000  # two seconds of the busiest duel
SNAPSHOT_S = 0.25  # however many edges ask, keyframes are built no more often
MISSED_REPORTS = 4

log = logging.getLogger(__name__)


class Publisher:
    def __init__(self, link: Link, hub: Hub) -> None:
        self.origin = time.time_ns()
        self.edges: dict[str, Vitals] = {}
        self.sent_bytes = 0
        self._link, self._hub = link, hub
        self._number = 0
        self._waiting: list[Message] = []
        self._due = asyncio.Event()
        self._sending = asyncio.Lock()
        self._snapshot_wanted = self._snapshot_due = False
        self._snapshot_at = -math.inf
        self._missed_reports: dict[str, int] = {}
        link.listen("report", self._hear_report)

    @property
    def connected(self) -> bool:
        return self._link.connected

    def hear(self, message: Message) -> None:
        """Never waits, so a slow or dead broker cannot hold up the show."""
        if len(self._waiting) >= WAITING_MESSAGES:
            self._waiting.clear()
            self._number += 1  # the gap tells the edges
        self._waiting.append(message)
        self._due.set()

    async def keep_sending(self) -> None:
        while True:
            await self._due.wait()
            await self.send_waiting()

    async def keep_time(self) -> None:
        """An empty batch shows the edges that we are alive, and whether they missed the last."""
        while True:
            await asyncio.sleep(HEARTBEAT_S)
            self._due.set()
            for edge, missed in list(self._missed_reports.items()):
                self._missed_reports[edge] = missed + 1
                if missed >= MISSED_REPORTS:
                    self._forget(edge, "has gone silent")

    async def send_waiting(self) -> None:
        async with self._sending:
            self._due.clear()
            batch, self._waiting = self._waiting, []
            # All are numbered before the first wait, so that a gap falls where messages were dropped.
            pieces = self._numbered(batch, Mark(0))
            if self._snapshot_due:
                self._snapshot_wanted = self._snapshot_due = False
                self._snapshot_at = time.monotonic()
                pieces += self._numbered(self._hub.snapshot(), Mark.SNAPSHOT)
            with suppress(Unavailable):
                for piece in pieces:
                    await self._link.send("show", piece)
                    self.sent_bytes += len(piece)

    def _numbered(self, messages: list[Message], kind: Mark) -> list[bytes]:
        if not self._link.connected:
            self._number += 1
            return []
        pieces = []
        for marks, data in split_batch(messages, self._link.piece_bytes):
            self._number += 1
            pieces.append(ShowPiece(self.origin, self._number, marks | kind, data).pack())
        return pieces

    def _hear_report(self, message: Msg) -> None:
        try:
            report = msgspec.msgpack.decode(message.data, type=Report)
        except UNREADABLE:
            return
        if report.vitals is None:
            self._forget(report.edge, "has left")
            return
        if report.edge not in self.edges:
            log.info("Edge %r has joined", report.edge)
        self.edges[report.edge], self._missed_reports[report.edge] = report.vitals, 0
        self._count_crowd()
        if report.wants_snapshot and not self._snapshot_wanted:
            self._snapshot_wanted = True
            wait_s = max(0, self._snapshot_at + SNAPSHOT_S - time.monotonic())
            asyncio.get_running_loop().call_later(wait_s, self._release_snapshot)

    def _release_snapshot(self) -> None:
        self._snapshot_due = True
        self._due.set()

    def _forget(self, edge: str, why: str) -> None:
        if self.edges.pop(edge, None):
            log.info("Edge %r %s", edge, why)
            del self._missed_reports[edge]
            self._count_crowd()

    def _count_crowd(self) -> None:
        edges = self.edges.values()
        self._hub.remote_viewers = (sum(edge.web for edge in edges), sum(edge.ssh for edge in edges))
