"""One viewer, and what we know of how much it has taken.

Proxies and the far end's buffers can hide seconds of lag from our kernel. A ping queues behind the data, and
browsers answer it by themselves, so its pong proves that everything before it arrived.
"""

import math
import socket
import struct
from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

from websockets.frames import Opcode

from glyphlive.broadcast.connection import Connection
from glyphlive.broadcast.frames import frame

_STAMP = struct.Struct("!d")


def ping(now: float) -> bytes:
    return frame(Opcode.PING, _STAMP.pack(now))


class Viewer:
    __slots__ = ("confirmed_at", "connection", "cursor", "probe_bytes", "probe_s", "probed_at", "skipped")

    def __init__(self, sock: socket.socket, backed_up: set[int], on_leaving: Callable[[Self], None]) -> None:
        self.connection = Connection(sock, backed_up, self._hear_pong, partial(on_leaving, self))
        self.cursor = 0  # meaningful only while out of step with its group
        self.skipped = False  # since it was last in step
        self.confirmed_at = math.inf  # all that was sent by then arrived; infinite until it answers a ping
        self.probed_at = 0.0
        self.probe_bytes = 0
        self.probe_s = math.inf

    @property
    def answers_pings(self) -> bool:
        return self.confirmed_at != math.inf

    @property
    def drained(self) -> bool:
        return self.confirmed_at >= self.probed_at and not self.connection.backlog_bytes

    @property
    def speed_bytes_per_s(self) -> float:
        """How fast it took its last probe, the round trip included."""
        return self.probe_bytes / self.probe_s

    def probe(self, parts: Sequence[bytes], now: float, *, already_bytes: int = 0) -> None:
        """Sends the parts and times their arrival, with that of the bytes that were written just before."""
        self.probed_at, self.probe_s = now, math.inf
        self.probe_bytes = already_bytes + sum(map(len, parts))
        self.connection.write(*parts, ping(now))

    def _hear_pong(self, payload: bytes, now: float) -> None:
        """A client can send any pong it likes, but can mislead us only about itself."""
        if len(payload) != _STAMP.size:
            return
        (pinged_at,) = _STAMP.unpack(payload)
        if not 0 <= pinged_at < now:
            return
        self.confirmed_at = max(self.confirmed_at, pinged_at) if self.answers_pings else pinged_at
        if pinged_at == self.probed_at:
            self.probe_s = now - pinged_at
