"""`Audience` on an edge. However large the crowd, the origin gets few requests from it."""

import asyncio
import hashlib
from collections import deque
from functools import partial
from typing import Any, TypeVar

import msgspec
from cachetools import LRUCache, TTLCache

from glyphlive import errors
from glyphlive.audience import Artifact, History, HistoryQuery
from glyphlive.broadcast.bus import wire
from glyphlive.broadcast.bus.asker import ANSWER_S, Asker
from glyphlive.duel.records import Choice, Duel, Kind
from glyphlive.errors import GlyphError, TooMany
from glyphlive.ranking.records import Leaderboard
from glyphlive.sharing import Shared

Value = TypeVar("Value")

CACHE_BYTES = 256 * 1024**2
CACHE_ENTRY_BYTES = 1024  # so that tiny files count too
RENDER_S = 120.0
GATHER_S = 0.1  # under a crowd, requests wait this long for others to join them
EAGER_LOOKUPS = 10  # of one thing, with no second's rest between them
WORTHWHILE_ERRANDS = 100
LOOKUPS_AT_ONCE = 256
DOWNLOADS_AT_ONCE = 4
ERRAND_BYTES = 384  # the most that one takes, once its words are clipped
WORD_CHARS = 96  # longer than any id, voter or address

_ERRORS = {
    kind.code: kind
    for kind in vars(errors).values()
    if isinstance(kind, type) and issubclass(kind, GlyphError)
}


class BusAudience:
    def __init__(self, asker: Asker) -> None:
        self._asker = asker
        self._shared: Shared[Any] = Shared()
        self._lookups = 0
        self._repeats: TTLCache[wire.Lookup, int] = TTLCache(LOOKUPS_AT_ONCE, 1.0)
        self._downloads = asyncio.Semaphore(DOWNLOADS_AT_ONCE)
        self._artifacts: LRUCache[tuple[wire.GetArtifact, bytes], Artifact] = LRUCache(CACHE_BYTES, _weight)
        self._errands: deque[tuple[wire.Errand, asyncio.Future[wire.Answer]]] = deque()
        self._errands_due = asyncio.Event()

    async def duel(self, duel_id: str) -> Duel:
        return await self._look_up(wire.GetDuel(_clipped(duel_id)), Duel)

    async def history(self, query: HistoryQuery) -> History:
        return await self._look_up(wire.GetHistory(query), History)

    async def leaderboard(self, kind: Kind, audience_only: bool) -> Leaderboard:
        return await self._look_up(wire.GetLeaderboard(kind, audience_only), Leaderboard, RENDER_S)

    async def artifact(self, duel_id: str, name: str) -> Artifact:
        """A copy is good while its duel is unchanged, so a reveal, repair or deletion shows at once."""
        duel = await self.duel(duel_id)
        lookup = wire.GetArtifact(duel.id, _clipped(name))
        key = (lookup, hashlib.sha256(wire.encode(duel)).digest())

        async def download() -> Artifact:
            async with self._downloads:
                artifact = self._artifacts[key] = await self._fetch(lookup, Artifact, RENDER_S)
            return artifact

        return self._artifacts.get(key) or await self._shared.get(key, download)

    async def new_voter(self) -> str:
        return _value(await self._run_errand(wire.NewVoter()), str)

    async def vote(self, duel_id: str, voter: str, address: str, choice: Choice) -> None:
        vote = wire.Vote(_clipped(duel_id), _clipped(voter), _clipped(address), choice)
        _value(await self._run_errand(vote), type(None))

    async def ballot(self, duel_id: str, voter: str) -> Choice | None:
        answer = await self._run_errand(wire.GetBallot(_clipped(duel_id), _clipped(voter)))
        return msgspec.convert(_value(answer, object), Choice | None)  # type: ignore[no-any-return]

    async def keep_running_errands(self) -> None:
        """Those that arrive during one round trip share the next."""
        try:
            while True:
                await self._errands_due.wait()
                most = max(1, self._asker.request_bytes // ERRAND_BYTES)
                count = min(len(self._errands), most)
                batch = [self._errands.popleft() for _ in range(count)]
                if not self._errands:
                    self._errands_due.clear()
                answers = await self._deliver([errand for errand, _ in batch])
                for (_, waiter), answer in zip(batch, answers, strict=True):
                    if not waiter.done():
                        waiter.set_result(answer)
                if 1 < count < min(most, WORTHWHILE_ERRANDS):
                    await asyncio.sleep(GATHER_S)
        finally:
            await self._shared.close()

    async def _deliver(self, errands: list[wire.Errand]) -> list[wire.Answer]:
        try:
            return msgspec.msgpack.decode(
                await self._asker.ask(wire.Errands(errands)), type=list[wire.Answer]
            )
        except GlyphError as error:
            return [wire.Answer(msgspec.Raw(), (error.code, str(error)))] * len(errands)

    async def _run_errand(self, errand: wire.Errand) -> wire.Answer:
        waiter: asyncio.Future[wire.Answer] = asyncio.get_running_loop().create_future()
        self._errands.append((errand, waiter))
        self._errands_due.set()
        return await waiter

    async def _look_up(self, lookup: wire.Lookup, shape: type[Value], timeout_s: float = ANSWER_S) -> Value:
        value: Value = await self._shared.get(lookup, partial(self._fetch, lookup, shape, timeout_s))
        return value

    async def _fetch(self, lookup: wire.Lookup, shape: type[Value], timeout_s: float) -> Value:
        if self._lookups >= LOOKUPS_AT_ONCE:
            raise TooMany("The server is busy. Try again in a moment.")
        self._lookups += 1
        repeats = self._repeats[lookup] = self._repeats.get(lookup, 0) + 1
        try:
            if repeats > EAGER_LOOKUPS:
                await asyncio.sleep(GATHER_S)
            data = await self._asker.ask(lookup, timeout_s)
        finally:
            self._lookups -= 1
        return _value(msgspec.msgpack.decode(data, type=wire.Answer), shape)


def _value(answer: wire.Answer, shape: type[Value]) -> Value:
    if answer.failure:
        code, message = answer.failure
        raise _ERRORS.get(code, GlyphError)(message)
    return msgspec.msgpack.decode(answer.value, type=shape)


def _clipped(word: str) -> str:
    """What was valid is unchanged and what was not stays invalid, but cannot spoil the others' batch."""
    return word[:WORD_CHARS].encode("ascii", "replace").decode()


def _weight(artifact: Artifact) -> int:
    return len(artifact.data) + CACHE_ENTRY_BYTES
