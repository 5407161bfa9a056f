"""Websocket viewers whose pace a test controls. The `websockets` library does all their parsing."""

import asyncio
import socket
import time
from contextlib import asynccontextmanager, suppress

import msgspec
from websockets.client import ClientProtocol
from websockets.extensions.permessage_deflate import ClientPerMessageDeflateFactory
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from glyphlive.broadcast.messages import Keyframe, Message, Output

_DECODER = msgspec.json.Decoder(Message)


class Transcript:
    """The messages that one connection has carried, each with the epoch time of its arrival."""

    def __init__(self, protocol):
        self.protocol = protocol
        self.arrivals = []
        self.wire_bytes = 0

    def read(self, data, at):
        self.wire_bytes += len(data)
        self.protocol.receive_data(data)
        assert not self.protocol.parser_exc, self.protocol.parser_exc
        for event in self.protocol.events_received():
            if isinstance(event, Frame) and event.opcode in (Opcode.TEXT, Opcode.BINARY):
                self.arrivals.append((at, _DECODER.decode(event.data)))

    def of(self, *types):
        return [message for _, message in self.arrivals if isinstance(message, types)]

    def events(self, duel_id, side):
        outputs = [output for output in self.of(Output) if output.duel == duel_id]
        return [event for output in outputs for event in output.events if event[0] == side]

    def written(self, duel_id, side):
        """All that the viewer's terminal holds: the corner's last keyframe and the output since."""
        text = []
        for message in self.of(Output, Keyframe):
            if message.duel == duel_id and isinstance(message, Output):
                text += [data for corner, _, data in message.events if corner == side]
            elif message.duel == duel_id and message.corner == side:
                text = [message.data]
        return "".join(text)

    def delays_s(self, duel_id, started_at):
        """From each PTY read, or each keyframe's moment, to its arrival."""
        return [
            at - started_at - t
            for at, message in self.arrivals
            if isinstance(message, Output | Keyframe) and message.duel == duel_id
            for t in (
                [message.t] if isinstance(message, Keyframe) else [event[1] for event in message.events]
            )
        ]


class PacedViewer(Transcript):
    """Set `bytes_per_s` to slow it, 0 to stall it, or None for full speed."""

    def __init__(self, protocol, sock, answers_pings):
        super().__init__(protocol)
        self.bytes_per_s = None
        self.closed = False
        self.sock = sock
        self._answers_pings = answers_pings

    async def keep_reading(self):
        loop = asyncio.get_running_loop()
        free_at = 0
        with suppress(ConnectionError):
            while data := await loop.sock_recv(self.sock, 1 << 18 if self.bytes_per_s is None else 2048):
                if self.bytes_per_s:
                    free_at = max(free_at, loop.time() - 0.005) + len(data) / self.bytes_per_s
                    await asyncio.sleep(free_at - loop.time())
                while self.bytes_per_s == 0:
                    await asyncio.sleep(0.01)
                self.read(data, time.time())
                if (replies := b"".join(self.protocol.data_to_send())) and self._answers_pings:
                    await loop.sock_sendall(self.sock, replies)
                await asyncio.sleep(0)
        self.closed = True


@asynccontextmanager
async def paced_viewer(url, *, deflate=True, answers_pings=True, receive_buffer_bytes=None):
    """Gives a PacedViewer of an http:// or ws:// URL on loopback, once the server has greeted it."""
    uri, loop = parse_uri(url.replace("http", "ws", 1)), asyncio.get_running_loop()
    protocol = ClientProtocol(
        uri, extensions=[ClientPerMessageDeflateFactory()] * deflate or None, max_size=None
    )
    protocol.send_request(protocol.connect())
    with socket.socket() as sock:
        sock.setblocking(False)
        if receive_buffer_bytes:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer_bytes)
        await loop.sock_connect(sock, (uri.host, uri.port))
        await loop.sock_sendall(sock, b"".join(protocol.data_to_send()))
        viewer = PacedViewer(protocol, sock, answers_pings)
        reader = asyncio.create_task(viewer.keep_reading())
        try:
            while not viewer.arrivals:
                assert not reader.done(), reader.result() or protocol.handshake_exc
                await asyncio.sleep(0.002)
            yield viewer
        finally:
            reader.cancel()
            with suppress(asyncio.CancelledError):
                await reader
