"""An edge's requests to its origin, and the pieces in which the answers come."""

import asyncio
import itertools
import secrets

import msgspec
from nats.aio.msg import Msg

from glyphlive.broadcast.bus import wire
from glyphlive.broadcast.bus.follower import Follower
from glyphlive.broadcast.bus.link import OUT_OF_TOUCH, Link
from glyphlive.errors import BadInput, Unavailable

ANSWER_S = 15.0


class Asker:
    def __init__(self, link: Link, follower: Follower) -> None:
        self._link, self._follower = link, follower
        self._topic = f"answer.{secrets.token_hex(8)}"
        self._numbers = itertools.count()
        self._waiting: dict[str, asyncio.Future[bytes]] = {}
        link.listen(f"{self._topic}.*", self._hear)
        follower.on_lost.append(self._give_up)

    @property
    def request_bytes(self) -> int:
        return self._link.piece_bytes

    async def ask(self, request: wire.Request, timeout_s: float = ANSWER_S) -> bytes:
        """The whole answer. Raises Unavailable; the origin may still have acted on the request."""
        first = await self._exchange(request, timeout_s)
        pieces, offset = [first.data], len(first.data)
        while offset < first.total_bytes:
            piece = await self._exchange(wire.GetPiece(first.parcel, offset), ANSWER_S)
            if not piece.data:
                raise Unavailable("The origin is busy with other downloads. Try again in a moment.")
            pieces.append(piece.data)
            offset += len(piece.data)
        return b"".join(pieces)

    async def _exchange(self, request: wire.Request, timeout_s: float) -> wire.Piece:
        if self._follower.origin is None:
            raise Unavailable(OUT_OF_TOUCH)
        try:
            data = wire.encode(request)
        except UnicodeError:
            raise BadInput("The request holds something that is not text.") from None
        number = str(next(self._numbers))
        reply = self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(timeout_s):
                await self._link.send(f"ask.{self._follower.origin}", data, f"{self._topic}.{number}")
                # The broker answers with nothing when no origin listens, and so does `_give_up`.
                return msgspec.msgpack.decode(await reply, type=wire.Piece)
        except (TimeoutError, msgspec.DecodeError):
            raise Unavailable(OUT_OF_TOUCH) from None
        finally:
            del self._waiting[number]

    def _hear(self, message: Msg) -> None:
        reply = self._waiting.get(message.subject.rpartition(".")[2])
        if reply and not reply.done():
            reply.set_result(message.data)

    def _give_up(self) -> None:
        for reply in self._waiting.values():
            if not reply.done():
                reply.set_result(b"")
