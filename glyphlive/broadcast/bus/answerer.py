"""The origin's answers to edges. It has only an `Audience`, so nothing that viewers may not see can cross."""

import asyncio
import hashlib
import logging
from contextlib import suppress
from functools import partial
from typing import assert_never

import msgspec
from cachetools import TTLCache
from msgspec import Raw
from nats.aio.msg import Msg

from glyphlive.audience import Audience
from glyphlive.background import Background
from glyphlive.broadcast.bus import wire
from glyphlive.broadcast.bus.link import Link
from glyphlive.errors import GlyphError, Unavailable
from glyphlive.sharing import Shared

PARCEL_BYTES = 256 * 1024**2
PARCEL_S = 10.0  # since a piece was last asked for

_REQUEST = msgspec.msgpack.Decoder(wire.Request)
_NOTHING = Raw(wire.encode(None))

log = logging.getLogger(__name__)


class Answerer:
    def __init__(self, link: Link, origin: int, audience: Audience, background: Background) -> None:
        self._link, self._audience, self._background = link, audience, background
        self._lookups: Shared[wire.Piece] = Shared()
        self._parcels: TTLCache[bytes, bytes] = TTLCache(PARCEL_BYTES, PARCEL_S, getsizeof=len)
        link.listen(f"ask.{origin}", self._hear)

    async def keep_tidy(self) -> None:
        try:
            while True:
                await asyncio.sleep(PARCEL_S)
                self._parcels.expire()
        finally:
            await self._lookups.close()

    def _hear(self, message: Msg) -> None:
        # An edge that could name any topic could have us publish on the show's for it.
        if message.reply.startswith(f"{self._link.subject}.answer."):
            with suppress(*wire.UNREADABLE):
                request = _REQUEST.decode(message.data)
                self._background.start(self._reply(request, message.reply[len(self._link.subject) + 1 :]))

    async def _reply(self, request: wire.Request, topic: str) -> None:
        match request:
            case wire.GetPiece():
                piece = self._piece(request.parcel, request.offset)
            case wire.Errands():
                piece = await self._first_piece(await asyncio.gather(*map(self._answer, request.errands)))
            case _:
                piece = await self._lookups.get(request, partial(self._look_up, request))
        with suppress(Unavailable):
            await self._link.send(topic, wire.encode(piece))

    async def _look_up(self, lookup: wire.Lookup) -> wire.Piece:
        return await self._first_piece(await self._answer(lookup))

    async def _first_piece(self, answer: object) -> wire.Piece:
        data = wire.encode(answer)
        if len(data) <= self._link.piece_bytes:
            return wire.Piece(data, len(data))
        parcel = (await asyncio.to_thread(hashlib.sha256, data)).digest()  # one copy serves every edge
        self._parcels[parcel] = data
        return self._piece(parcel, 0)

    def _piece(self, parcel: bytes, offset: int) -> wire.Piece:
        if data := self._parcels.get(parcel, b""):
            self._parcels[parcel] = data
        return wire.Piece(data[offset : offset + self._link.piece_bytes], len(data), parcel)

    async def _answer(self, question: wire.Lookup | wire.Errand) -> wire.Answer:
        try:
            return wire.Answer(Raw(wire.encode(await self._put(question))))
        except GlyphError as error:
            return wire.Answer(_NOTHING, (error.code, str(error)))
        except Exception:
            log.exception("An edge's %s failed", type(question).__name__)
            return wire.Answer(
                _NOTHING, (GlyphError.code, "Something went wrong. The origin's log has the details.")
            )

    async def _put(self, question: wire.Lookup | wire.Errand) -> object:
        match question:
            case wire.Vote(duel, voter, address, choice):
                await self._audience.vote(duel, voter, address, choice)
                return None
            case wire.GetBallot(duel, voter):
                return await self._audience.ballot(duel, voter)
            case wire.NewVoter():
                return await self._audience.new_voter()
            case wire.GetDuel(duel):
                return await self._audience.duel(duel)
            case wire.GetHistory(query):
                return await self._audience.history(query)
            case wire.GetArtifact(duel, name):
                return await self._audience.artifact(duel, name)
            case wire.GetLeaderboard(kind, audience_only):
                return await self._audience.leaderboard(kind, audience_only)
            case _:
                assert_never(question)
