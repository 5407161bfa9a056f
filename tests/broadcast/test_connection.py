"""The socket under a viewer, on both event loops, since they report a broken one differently."""

import asyncio
import socket
import struct
from contextlib import ExitStack, closing, contextmanager

import pytest
import uvloop
from websockets.frames import Frame, Opcode

from glyphlive.broadcast.connection import INBOUND_FRAMES_PER_S, Connection, send_to_all
from tests.support.server import until

PONG = Frame(Opcode.PONG, b"12345678").serialize(mask=True)
RESET_ON_CLOSE = struct.pack("ii", 1, 0)

on_both_loops = pytest.mark.parametrize("run", [asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])


@contextmanager
def socket_pair():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        theirs = socket.create_connection(listener.getsockname())
        ours, _ = listener.accept()
    with ours, theirs:
        ours.setblocking(False)
        theirs.setblocking(False)
        yield ours, theirs


class Watched(Connection):
    def __init__(self, sock):
        self.backed_up, self.pongs, self.closes = set(), [], []
        super().__init__(sock, self.backed_up)

    def on_pong(self, payload, now):
        self.pongs.append((now, payload))

    def on_close(self):
        self.closes.append(self._sock.fileno())


@on_both_loops
def test_what_the_kernel_will_not_take_yet_arrives_whole_and_in_order(run):
    parts = [bytes([n]) * (n * 311) for n in range(150)]

    async def scene():
        with socket_pair() as (ours, theirs), closing(Watched(ours)) as watched:
            for start in (0, 75):
                watched.write(*parts[start : start + 75])
            assert watched.backed_up == {ours.fileno()} and watched.backlog_bytes
            received, expected = bytearray(), b"".join(parts)
            while len(received) < len(expected):
                received += await asyncio.get_running_loop().sock_recv(theirs, 1 << 16)
            assert received == expected
            assert not watched.backed_up and not watched.backlog_bytes

    run(scene())


@on_both_loops
@pytest.mark.parametrize("last_words", [b"", PONG, PONG * 1000], ids=["silent", "a pong", "chatter"])
@pytest.mark.parametrize("backlog_bytes", [0, 2_000_000])
def test_a_reset_closes_it_once_while_its_descriptor_is_still_ours(run, last_words, backlog_bytes, caplog):
    async def scene():
        with socket_pair() as (ours, theirs), closing(Watched(ours)) as watched:
            fd = ours.fileno()
            watched.write(bytes(backlog_bytes))
            theirs.send(last_words)
            theirs.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET_ON_CLOSE)
            theirs.close()
            await until(lambda: watched.closed, timeout_s=10)
        assert watched.closes == [fd] and not watched.backed_up

    run(scene())
    assert not caplog.records


async def test_a_pong_is_heard_whole_or_in_pieces():
    with socket_pair() as (ours, theirs), closing(Watched(ours)) as watched:
        for heard, piece in enumerate([PONG, PONG + PONG[:5], PONG[5:] + PONG[:5], PONG[5:]], 1):
            theirs.send(piece)
            await until(lambda heard=heard: len(watched.pongs) == heard)
        assert {payload for _, payload in watched.pongs} == {b"12345678"}


async def test_chatter_is_read_slowly():
    with socket_pair() as (ours, theirs), closing(Watched(ours)) as watched:
        theirs.send(PONG * 5000)
        await until(lambda: len(watched.pongs) > 1.5 * INBOUND_FRAMES_PER_S)
        assert len(watched.pongs) < 1000 and watched.pongs[-1][0] - watched.pongs[0][0] > 0.2


def test_a_send_to_all_reports_those_who_took_less():
    with ExitStack() as stack:
        (quick, reader), (full, _), (broken, _) = (stack.enter_context(socket_pair()) for _ in range(3))
        ((_, taken_bytes),) = send_to_all([full.fileno()], bytes(30_000_000))
        assert 0 < taken_bytes < 30_000_000
        broken.shutdown(socket.SHUT_WR)
        short = send_to_all([broken.fileno(), quick.fileno()], b"a\0b")
        assert short == [(broken.fileno(), 0)]
        reader.setblocking(True)
        assert reader.recv(9) == b"a\0b"
