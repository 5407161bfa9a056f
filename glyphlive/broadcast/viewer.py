"""One viewer, and what we know of how much it has taken.

Proxies and the far end's buffers can hide seconds of lag from our kernel. A ping queues behind the data, and
browsers answer it by themselves, so its pong proves that everything before it arrived.
"""

import math
import socket
import struct
from collections.abc import Callable, Sequence

from websockets.frames import Opcode

from glyphlive.broadcast.connection import Connection
from glyphlive.broadcast.frames import frame

_STAMP = struct.Struct("!d")


def ping(now: float) -> bytes:
    return frame(Opcode.PING, _STAMP.pack(now))


class Viewer(Connection):
    def __init__(self, sock: socket.socket, backed_up: set[int], on_leaving: Callable[[int], None]) -> None:
        super().__init__(sock, backed_up)
        self._on_leaving = on_leaving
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
        return self.confirmed_at >= self.probed_at and not self.backlog_bytes

    @property
    def speed_bytes_per_s(self) -> float:
        """How fast it took its last probe, the round trip included."""
        return self.probe_bytes / self.probe_s

    def probe(self, parts: Sequence[bytes], now: float, *, already_bytes: int = 0) -> None:
        """Sends the parts and times their arrival, with that of the bytes that were written just before."""
        self.probed_at, self.probe_s = now, math.inf
        self.probe_bytes = already_bytes + sum(map(len, parts))
        self.write(*parts, ping(now))

    def on_close(self) -> None:
        self._on_leaving(self.fd)

    def on_pong(self, payload: bytes, now: float) -> None:
        """A client can send any pong it likes, but can mislead us only about itself."""
        if len(payload) != _STAMP.size:
            return
        (pinged_at,) = _STAMP.unpack(payload)
        if not 0 <= pinged_at < now:
            return
        self.confirmed_at = max(self.confirmed_at, pinged_at) if self.answers_pings else pinged_at
        if pinged_at == self.probed_at:
            self.probe_s = now - pinged_at
