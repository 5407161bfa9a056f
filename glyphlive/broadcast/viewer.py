"""One viewer's socket, and what we know of how much it has taken.

Proxies and the far end's buffers can hide seconds of lag from our kernel. A ping queues behind the data, and
browsers answer it by themselves, so its pong proves that everything before it arrived.
"""

import asyncio
import math
import socket
import struct
from contextlib import suppress

from websockets.frames import Opcode

from glyphlive.broadcast.frames import frame

UNSENT_BYTES = 16 * 1024  # what the kernel may hold beyond the data in flight; its default is megabytes
DEAD_S = 120  # a viewer who takes nothing for this long is gone

_STAMP = struct.Struct("!d")
_TCP_OPTIONS = {"TCP_NOTSENT_LOWAT": UNSENT_BYTES, "TCP_USER_TIMEOUT": DEAD_S * 1000}


def ping(now: float) -> bytes:
    return frame(Opcode.PING, _STAMP.pack(now))


class Viewer:
    __slots__ = (
        "backlog_bytes",
        "confirmed_at",
        "cursor",
        "probe_bytes",
        "probe_s",
        "probed_at",
        "skipped",
        "transport",
        "write",
    )

    def __init__(self, transport: asyncio.Transport) -> None:
        self.transport = transport
        self.write = transport.write  # bound once, for the loop that runs per viewer per batch
        self.backlog_bytes = transport.get_write_buffer_size
        self.cursor = 0  # meaningful only while out of step with its group
        self.skipped = False  # since it was last in step
        self.confirmed_at = math.inf  # all that was sent by then arrived; infinite until it answers a ping
        self.probed_at = 0.0
        self.probe_bytes = 0
        self.probe_s = math.inf
        _bound_kernel_buffer(transport.get_extra_info("socket"))

    @property
    def answers_pings(self) -> bool:
        return self.confirmed_at != math.inf

    @property
    def drained(self) -> bool:
        return self.confirmed_at >= self.probed_at and not self.backlog_bytes()

    @property
    def speed_bytes_per_s(self) -> float:
        """How fast it took its last probe, the round trip included."""
        return self.probe_bytes / self.probe_s

    def probe(self, data: bytes, now: float, *, already_bytes: int = 0) -> None:
        """Sends `data` and times its arrival, with that of the bytes that were written just before."""
        self.probed_at, self.probe_bytes, self.probe_s = now, already_bytes + len(data), math.inf
        self.write(data + ping(now))

    def hear_pong(self, payload: bytes, now: float) -> None:
        """A client can send any pong it likes, but can mislead us only about itself."""
        if len(payload) != _STAMP.size:
            return
        (pinged_at,) = _STAMP.unpack(payload)
        if not 0 <= pinged_at < now:
            return
        self.confirmed_at = max(self.confirmed_at, pinged_at) if self.answers_pings else pinged_at
        if pinged_at == self.probed_at:
            self.probe_s = now - pinged_at


def _bound_kernel_buffer(sock: socket.socket) -> None:
    for name, value in _TCP_OPTIONS.items():
        with suppress(AttributeError, OSError):  # macOS has no user timeout, and the peer may have left
            sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
