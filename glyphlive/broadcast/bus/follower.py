"""An edge's side of the broadcast: batches go to the hub until one is missed, and then it starts afresh."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from nats.aio.msg import Msg

from glyphlive.broadcast.bus.link import GOODBYE_S, Link
from glyphlive.broadcast.bus.wire import HEARTBEAT_S, UNREADABLE, Mark, Report, ShowPiece, encode, join_batch
from glyphlive.broadcast.hub import Hub
from glyphlive.broadcast.messages import BracketChanged, StageCleared, Tick
from glyphlive.errors import Unavailable
from glyphlive.vitals import Vitals

# Counted in our own heartbeats, so that a stall of this process is not blamed on the origin.
SILENT_BEATS = 4
ABANDONED_BEATS = 30

log = logging.getLogger(__name__)


class Follower:
    def __init__(self, link: Link, hub: Hub, name: str, vitals: Callable[[], Vitals]) -> None:
        self.origin: int | None = None  # whom we hear
        self.in_step = asyncio.Event()
        self.catch_ups = 0
        self.on_lost: list[Callable[[], None]] = []
        self._link, self._hub, self._name, self._vitals = link, hub, name, vitals
        self._number = 0
        self._pieces: list[bytes] = []
        self._reading_snapshot = False
        self._silent_beats = 0
        self._report_due = asyncio.Event()
        self._complaint = ""
        link.listen("show", self._hear)
        link.on_lost.append(self._lose)

    async def keep_reporting(self) -> None:
        while True:
            self._report_due.clear()
            await self._report(Report(self._name, self._vitals(), not self.in_step.is_set()))
            await self._report_due.wait()

    async def keep_time(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_S)
            self._report_due.set()
            self._silent_beats += 1
            if self._silent_beats == SILENT_BEATS and self._link.connected:
                log.warning("No origin is publishing on %r. Waiting for one.", self._link.subject)
                self._lose()
            elif self._silent_beats == ABANDONED_BEATS:  # a frozen duel must not pass for a live one
                for message in (StageCleared(), BracketChanged(None), Tick(self._hub.now(), 0, 0)):
                    self._hub.publish(message)

    async def leave(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._report(Report(self._name, None)), GOODBYE_S)

    async def _report(self, report: Report) -> None:
        with suppress(Unavailable):
            await self._link.send("report", encode(report))

    def _hear(self, message: Msg) -> None:
        try:
            self._take(ShowPiece.unpack(message.data))
        except UNREADABLE:
            self._complain("The bus carries something unreadable. Run one version of glyphlive throughout.")
            self._fall_out_of_step()

    def _take(self, piece: ShowPiece) -> None:
        if self.origin is not None and piece.origin < self.origin:
            self._complain(
                "Two origins share this subject. Following the newer; give each its own [bus] subject."
            )
            return
        if (piece.origin, piece.number) != (self.origin, self._number + 1):
            self._fall_out_of_step()
        self.origin, self._number, self._silent_beats = piece.origin, piece.number, 0
        if Mark.SNAPSHOT in piece.marks:
            self._reading_snapshot |= Mark.FIRST in piece.marks and not self.in_step.is_set()
            wanted = self._reading_snapshot
        else:
            wanted = self.in_step.is_set()
        if wanted:
            self._pieces.append(piece.data)
            if Mark.LAST in piece.marks:
                self._deliver()

    def _deliver(self) -> None:
        pieces, self._pieces = self._pieces, []
        for message in join_batch(pieces):
            self._hub.publish(message)
        if self._reading_snapshot:
            self._reading_snapshot = False
            self.in_step.set()
            self.catch_ups += 1
            log.info("Caught up with the origin")

    def _fall_out_of_step(self) -> None:
        self._pieces, self._reading_snapshot = [], False
        self.in_step.clear()
        self._report_due.set()

    def _lose(self) -> None:
        self.origin = None
        self._fall_out_of_step()
        for callback in self.on_lost:
            callback()

    def _complain(self, complaint: str) -> None:
        if complaint != self._complaint:
            log.error("%s", complaint)
        self._complaint = complaint
