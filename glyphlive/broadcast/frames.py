"""Websocket frames, built once for any number of sockets."""

from collections.abc import Iterable

from websockets.frames import Close, CloseCode, Frame, Opcode
from zlib_ng import zlib_ng

WINDOW_BITS = 15
LEVEL = 6
_COMPRESSED = 0x40  # RSV1, set by hand because `Frame` allows it only through its own zlib
_SYNC_MARKER_BYTES = 4  # permessage-deflate leaves off the 00 00 FF FF that ends each flush


def frame(opcode: Opcode, payload: bytes) -> bytes:
    """An uncompressed frame. It leaves a client's deflate window alone, so it fits between any two others."""
    return Frame(opcode, payload).serialize(mask=False)


HEARTBEAT = frame(Opcode.PONG, b"")  # unasked for, it needs no answer
GOING_AWAY = frame(Opcode.CLOSE, Close(CloseCode.GOING_AWAY, "The server is stopping.").serialize())


class Framer:
    """Frames a run of messages. Compressed ones refer back to earlier ones, so a client needs the run from
    its start; what it read before that does not matter."""

    def __init__(self, opcode: Opcode, *, deflate: bool) -> None:
        self._opcode = opcode
        self._compressor = zlib_ng.compressobj(LEVEL, wbits=-WINDOW_BITS) if deflate else None

    def pack(self, payloads: Iterable[bytes]) -> bytes:
        return b"".join(map(self._pack_one, payloads))

    def _pack_one(self, payload: bytes) -> bytes:
        if self._compressor is None:
            return frame(self._opcode, payload)
        deflated = self._compressor.compress(payload) + self._compressor.flush(zlib_ng.Z_SYNC_FLUSH)
        framed = frame(self._opcode, deflated[:-_SYNC_MARKER_BYTES])
        return bytes([framed[0] | _COMPRESSED]) + framed[1:]
