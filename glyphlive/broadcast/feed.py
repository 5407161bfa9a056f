"""The show as one stream of finished websocket frames, shared by all the viewers who take it in one form.

Pictures (output and keyframes) can be skipped, because a keyframe stands for all before it. Notices (every
other message but ticks) cannot: they are logged a second time, and a viewer who skips gets those it missed.
"""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from glyphlive.broadcast.alis import Alis
from glyphlive.broadcast.allowance import Allowance
from glyphlive.broadcast.dialects import Dialect, Json
from glyphlive.broadcast.frames import HEARTBEAT, Framer, frame
from glyphlive.broadcast.log import Log, Piece
from glyphlive.broadcast.messages import Keyframe, Message, Output, Tick
from glyphlive.broadcast.stage import Stage
from glyphlive.duel.records import Side
from glyphlive.limits import BACKLOG_BYTES

KEEP_S = 5.0
KEEP_BYTES = 8 * 1024 * 1024
SNAPSHOT_S = 0.1  # however many viewers join or skip, keyframes are built no more often


class Form(NamedTuple):
    corner: Side | None = None  # one corner as v1.alis, or else the whole show as JSON
    deflate: bool = False
    pictures: bool = True


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The stage at `cursor`. No frame after it refers to one before, so anyone can go on from there."""

    cursor: int
    at: float
    notices: bytes
    keyframes: bytes


class Feed:
    def __init__(self, form: Form, stage: Stage, allowance: Allowance) -> None:
        self.log = Log(KEEP_S, KEEP_BYTES)
        self.allowance = allowance
        self.form = form
        self._stage = stage
        self._dialect: Dialect = Alis(form.corner, stage.duel) if form.corner else Json()
        self._framer = self._new_framer()
        self._unsealed: Output | None = None
        self._notices: deque[Piece] = deque()
        self._notice_bytes = 0
        self._notices_from = 0  # the cursor since which every notice is still kept
        self._snapshot: Snapshot | None = None
        self._withheld: set[Side] = set()  # corners whose pictures the bandwidth cap has interrupted
        self._repainted_at = -math.inf
        self._repaint_bytes = 0

    @property
    def unsealed(self) -> bool:
        return self._unsealed is not None

    @property
    def withholding(self) -> bool:
        return bool(self._withheld)

    def hear(self, message: Message, now: float) -> None:
        """Output waits for `seal`, so that it makes as few messages as the sockets' pace allows."""
        if isinstance(message, Output | Keyframe) and not self.form.pictures:
            return
        if isinstance(message, Output):
            self._unsealed = self._unsealed or Output(message.duel, [])
            self._unsealed.events += message.events
            return
        self._seal_output(now)
        if isinstance(message, Keyframe):
            self._append_picture(message, {message.corner}, now)
        elif isinstance(message, Tick):
            self._append(self._pack([message]) or HEARTBEAT, now)  # or idle proxies would hang up
        else:
            self._append_notice(message, now)

    def seal(self, now: float) -> None:
        """Brings the log level with the stage, as far as the bandwidth cap allows."""
        self._seal_output(now)
        if self._withheld and now - self._repainted_at >= SNAPSHOT_S:
            self._repaint(now)

    def greeting(self, tick: Tick, now: float) -> list[bytes]:
        """What takes a new connection to the head of the log."""
        snapshot = self.snapshot(now)
        opening = self._uncompressed(self._dialect.opening)
        since = self.log.read(snapshot.cursor, self.log.head)
        clock = self._uncompressed(self._dialect.encode(tick))
        return [opening, snapshot.notices, snapshot.keyframes, *since, clock]

    def snapshot(self, now: float) -> Snapshot:
        last = self._snapshot
        if last and now - last.at < SNAPSHOT_S and self.log.holds(last.cursor):
            return last
        self.seal(now)
        if last and last.cursor == self.log.head:
            return last
        self._framer = self._new_framer()
        notices = self._framer.pack(self._dialect.restate(self._stage.notices()))
        self._framer = self._new_framer()
        keyframes = self._pack(self._stage.keyframes()) if self.form.pictures else b""
        self._framer = self._new_framer()
        self._snapshot = Snapshot(self.log.head, now, notices, keyframes)
        return self._snapshot

    def skip(self, cursor: int, snapshot: Snapshot) -> list[bytes]:
        """What takes a viewer from `cursor` to the snapshot: the notices between, or else their sum."""
        if cursor < self._notices_from:
            return [snapshot.notices, snapshot.keyframes]
        newer = takewhile(lambda notice: notice.start >= cursor, reversed(self._notices))
        missed = [notice.data for notice in newer if notice.start < snapshot.cursor]
        return [*reversed(missed), snapshot.keyframes]

    def _seal_output(self, now: float) -> None:
        output, self._unsealed = self._unsealed, None
        if output:
            self._append_picture(output, {side for side, _, _ in output.events}, now)

    def _append_picture(self, message: Output | Keyframe, sides: set[Side], now: float) -> None:
        if self._withheld or not self.allowance.available(now):
            self._withheld |= sides
        else:
            self._append(self._pack([message]), now)

    def _repaint(self, now: float) -> None:
        # With only the keyframes' cost in hand, a stream that fits the cap would never get going again.
        if self.allowance.available(now, reserve_bytes=2 * self._repaint_bytes):
            data = self._pack(key for key in self._stage.keyframes() if key.corner in self._withheld)
            self._append(data, now)
            self._withheld.clear()
            self._repainted_at, self._repaint_bytes = now, len(data)

    def _append_notice(self, message: Message, now: float) -> None:
        if not (payloads := self._dialect.encode(message)):
            return
        self._framer = self._new_framer()  # after a skip it is read without what came before it
        data = self._framer.pack(payloads)
        self._notices.append(Piece(self.log.head, now, data))
        self._notice_bytes += len(data)
        self._append(data, now)
        while self._notice_bytes > BACKLOG_BYTES:
            oldest = self._notices.popleft()
            self._notice_bytes -= len(oldest.data)
            self._notices_from = oldest.start + len(oldest.data)

    def _append(self, data: bytes, now: float) -> None:
        if data:
            self.log.append(data, now)
            self.allowance.spend(len(data))

    def _pack(self, messages: Iterable[Message]) -> bytes:
        return self._framer.pack(payload for message in messages for payload in self._dialect.encode(message))

    def _uncompressed(self, payloads: Iterable[bytes]) -> bytes:
        return b"".join(frame(self._dialect.opcode, payload) for payload in payloads)

    def _new_framer(self) -> Framer:
        return Framer(self._dialect.opcode, deflate=self.form.deflate)
