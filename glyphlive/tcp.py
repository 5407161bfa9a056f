"""TCP options, by number: a Python built against an old C library, as conda's is, lacks their names."""

import socket
import sys
from contextlib import suppress

_NOTSENT_LOWAT = 0x201 if sys.platform == "darwin" else 25
_USER_TIMEOUT = 18  # Linux only


def tune(sock: socket.socket, unsent_bytes: int, dead_s: int | None = None) -> None:
    """Bounds what the kernel holds beyond the data in flight, which by default hides megabytes of lag.

    With `dead_s`, a peer that takes nothing for so long is dropped.
    """
    with suppress(OSError):  # the peer may have left
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.setsockopt(socket.IPPROTO_TCP, _NOTSENT_LOWAT, unsent_bytes)
        if dead_s and sys.platform == "linux":
            sock.setsockopt(socket.IPPROTO_TCP, _USER_TIMEOUT, dead_s * 1000)
