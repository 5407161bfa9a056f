"""Leaderboards for a crowd: made in a worker, once for each new result, whichever process stored it."""

import asyncio
from collections import defaultdict
from typing import NamedTuple

from glyphlive.duel.records import Kind
from glyphlive.ranking.records import Leaderboard
from glyphlive.ranking.standings import stored_leaderboards
from glyphlive.store import Store
from glyphlive.workers import Workers


class _Edition(NamedTuple):
    results: int  # how many the store had noted when these were made
    boards: dict[bool, Leaderboard]


class Boards:
    def __init__(self, store: Store, workers: Workers) -> None:
        self._store, self._workers = store, workers
        self._editions: dict[Kind, _Edition] = {}
        self._making: defaultdict[Kind, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def leaderboard(self, kind: Kind, audience_only: bool) -> Leaderboard:
        """Holds every result stored before the call. Callers share the object, so they must not change it."""
        results = await self._store.document("results", int) or 0
        async with self._making[kind]:
            if kind not in self._editions or self._editions[kind].results < results:
                boards = await self._workers.run(stored_leaderboards, self._store.path, kind)
                self._editions[kind] = _Edition(results, boards)
            return self._editions[kind].boards[audience_only]
