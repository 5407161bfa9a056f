"""An open websocket on a socket of our own.

No transport stands between us and the descriptor, so a whole group can be written to in one C loop, and a
descriptor cannot be closed, and its number given to a file, without its group hearing of it first.
"""

import asyncio
import ctypes
import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from itertools import repeat

from websockets.extensions.permessage_deflate import PerMessageDeflate
from websockets.frames import Frame, Opcode
from websockets.protocol import OPEN, SERVER, Protocol
from websockets.utils import apply_mask

from glyphlive import tcp
from glyphlive.broadcast.frames import WINDOW_BITS
from glyphlive.limits import BACKLOG_BYTES, INBOUND_MESSAGE_BYTES

UNSENT_BYTES = 16 * 1024
DEAD_S = 120  # a viewer who takes nothing for this long is gone
INBOUND_FRAMES_PER_S = 100

_READ_BYTES = 1024  # a millisecond or two of parsing, at worst
_PARTS_PER_SEND = 64
_PONG_HEADER, _PONG_BYTES = b"\x8a\x88", 14  # then a mask of four bytes, and the eight of our ping

# `socket.send` lets go of the interpreter lock, and beside a busy thread would wait 5 ms each time for it.
_send = ctypes.PyDLL(None).send
_send.restype = ctypes.c_ssize_t


def send_to_all(fds: Sequence[int], data: bytes) -> list[tuple[int, int]]:
    """Returns the descriptors that did not take it all, each with the count of bytes that it did take."""
    size = len(data)
    sent = list(map(_send, fds, repeat(data), repeat(ctypes.c_size_t(size)), repeat(0)))
    if sent.count(size) == len(sent):
        return []
    return [(fd, max(0, count)) for fd, count in zip(fds, sent, strict=True) if count != size]


class Connection(ABC):
    """Its `fd` is in `backed_up` while it has unsent bytes, and nobody else may then send on it.

    It keeps few objects and no cycles, since the garbage collector stops the show while it walks a crowd's.
    """

    def __init__(self, sock: socket.socket, backed_up: set[int]) -> None:
        self.fd = sock.fileno()
        self.backlog_bytes = 0
        self._sock = sock
        self._backed_up = backed_up
        self._unsent: list[memoryview] = []  # of bytes that other viewers share
        self._parser: Protocol | None = None  # made for the first thing it says that is not a lone pong
        self._read_until = 0.0  # how far ahead its allowance of inbound frames is spent
        self._loop = asyncio.get_running_loop()
        tcp.tune(sock, UNSENT_BYTES, DEAD_S)
        self._listen()

    @abstractmethod
    def on_pong(self, payload: bytes, now: float) -> None: ...

    @abstractmethod
    def on_close(self) -> None:
        """Called once, while the descriptor is still open."""

    @property
    def closed(self) -> bool:
        return self._sock.fileno() < 0

    def write(self, *parts: bytes | memoryview) -> None:
        """Never waits, raises or closes: a broken socket is closed on the loop's next turn."""
        self._unsent += map(memoryview, filter(None, parts))
        self.backlog_bytes += sum(map(len, parts))
        if self.fd not in self._backed_up:
            self._flush()

    def close(self) -> None:
        """At once. A polite close would wait for a viewer who may never read again."""
        if self.closed:
            return
        self._loop.remove_reader(self.fd)
        self._loop.remove_writer(self.fd)
        self._backed_up.discard(self.fd)
        self._unsent.clear()
        self.on_close()
        with suppress(OSError):  # unread bytes would turn the close into a reset, which can lose our goodbye
            self._sock.recv(BACKLOG_BYTES)
        self._sock.close()

    def _flush(self) -> None:
        try:
            while self._unsent:
                self._forget(self._sock.sendmsg(self._unsent[:_PARTS_PER_SEND]))
        except OSError as error:
            if not isinstance(error, BlockingIOError):
                self._loop.call_soon(self.close)
            if self.fd not in self._backed_up:
                self._backed_up.add(self.fd)
                self._loop.add_writer(self.fd, self._flush)
        else:
            if self.fd in self._backed_up:
                self._backed_up.remove(self.fd)
                self._loop.remove_writer(self.fd)

    def _forget(self, sent_bytes: int) -> None:
        self.backlog_bytes -= sent_bytes
        while sent_bytes:
            part = self._unsent.pop(0)
            if len(part) > sent_bytes:
                self._unsent.insert(0, part[sent_bytes:])
                return
            sent_bytes -= len(part)

    def _listen(self) -> None:
        if not self.closed:
            self._loop.add_reader(self.fd, self._read)

    def _read(self) -> None:
        try:
            data = self._sock.recv(_READ_BYTES)
            self._sock.getpeername()  # fails after a reset, of which uvloop tells us only this once
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self.close()
        elif self._parser is None and len(data) == _PONG_BYTES and data.startswith(_PONG_HEADER):
            self.on_pong(apply_mask(data[6:], data[2:6]), time.monotonic())
            self._pace(1)
        else:
            self._parse(data)

    def _parse(self, data: bytes) -> None:
        if self._parser is None:
            self._parser = Protocol(SERVER, max_size=INBOUND_MESSAGE_BYTES)
            self._parser.extensions = [PerMessageDeflate(True, True, WINDOW_BITS, WINDOW_BITS)]  # no windows
        self._parser.receive_data(data)
        frames = self._parser.events_received()
        for frame in frames:
            if isinstance(frame, Frame) and frame.opcode is Opcode.PONG:
                self.on_pong(bytes(frame.data), time.monotonic())
        if (replies := self._parser.data_to_send()) and not self._has_piled_up_replies():
            self.write(b"".join(replies))
        if self._parser.state is OPEN:
            self._pace(max(1, len(frames)))
        else:
            self.close()

    def _pace(self, frames: int) -> None:
        """Viewers have nothing to say but pings and pongs. One who chatters is read slowly."""
        now = time.monotonic()
        self._read_until = max(self._read_until, now - 1) + frames / INBOUND_FRAMES_PER_S
        if self._read_until > now:
            self._loop.remove_reader(self.fd)
            self._loop.call_later(self._read_until - now, self._listen)

    def _has_piled_up_replies(self) -> bool:
        return self.backlog_bytes > BACKLOG_BYTES or len(self._unsent) > INBOUND_FRAMES_PER_S
