"""The always-on channel: fresh duels while someone watches and the budget allows, and reruns in between."""

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from itertools import cycle
from random import Random

from msgspec.structs import replace

from glyphlive import config, house
from glyphlive.audience import HistoryQuery
from glyphlive.duel import phases
from glyphlive.duel.records import Contestant, Corners, Duel, DuelRequest
from glyphlive.duel.show import Show
from glyphlive.duel.verdict import voids, works
from glyphlive.errors import BadInput, GlyphError
from glyphlive.models.ledger import Spend
from glyphlive.ranking.boards import Boards
from glyphlive.ranking.costs import prices
from glyphlive.ranking.plans import spelled_out
from glyphlive.ranking.programming import Day, least_sure_first
from glyphlive.workers import Workers

POLL_S = 0.25
RETRY_S = 10
FIRST_REST_S = 60
LONGEST_REST_S = 6 * 3600
RERUN_POOL = 100
TOO_RECENT = 3  # a duel is not rerun, while there is a choice, until this many others have been shown

log = logging.getLogger(__name__)


class Channel:
    def __init__(
        self, settings: config.Channel, show: Show, boards: Boards, workers: Workers, busy: Callable[[], bool]
    ) -> None:
        """Raises BadInput for settings that could never play. It yields the stage while `busy`."""
        self._settings, self._boards, self._workers, self._busy = settings, boards, workers, busy
        self._show, self._venue = show, show.venue
        self._models = {model: Contestant(model=model) for model in map(str.strip, settings.models)}
        prompts = spelled_out(settings.prompts, settings.kind)
        self._check(prompts)
        self._chance = Random()
        self._prompts = cycle(self._chance.sample(prompts, len(prompts)))
        self._prompt = next(self._prompts)
        self._shown: deque[str] = deque(maxlen=RERUN_POOL)
        self._voids: Counter[str] = Counter()
        self._rests_until: dict[str, float] = {}

    async def run(self) -> None:
        """Runs until cancelled."""
        while True:
            fresh = await self._air(self._fresh_duel)
            if not await self._air(self._rerun if fresh else self._filler) and not fresh:
                await asyncio.sleep(RETRY_S)

    def _check(self, prompts: list[str]) -> None:
        try:
            if len(self._models) < 2:
                raise BadInput('List two or more, as `models = ["PROVIDER/MODEL", "PROVIDER/OTHER"]`.')
            for model in self._models:
                self._venue.gate.providers.check(model)
            a, b, *_ = self._models
            for prompt in prompts:
                phases.check(self._request(a, b, prompt))
        except GlyphError as error:
            raise BadInput(f"--channel cannot use the models and prompts under [channel]. {error}") from None

    @property
    def _wanted(self) -> bool:
        return any(self._venue.hub.crowd()) and self._show.idle and not self._busy()

    async def _air(self, submit: Callable[[], Awaitable[Duel | None]]) -> bool:
        """Whether anything was shown."""
        while not self._wanted:
            await asyncio.sleep(POLL_S)
        try:
            if not (duel := await submit()):
                return False
            await self._show.finished(duel.id)
        except GlyphError as error:
            log.warning("The channel could not hold a duel. %s", error)
            return False
        if duel.label is None:
            self._shown.append(duel.id)
            self._rest_failing_models(duel)
        if duel.error:  # a broken stage must not be paid for again and again
            await asyncio.sleep(FIRST_REST_S)
        return True

    async def _fresh_duel(self) -> Duel | None:
        now = time.monotonic()
        ready = {name: model for name, model in self._models.items() if self._rests_until.get(name, 0) <= now}
        if len(ready) < 2:
            return None
        board = await self._boards.leaderboard(self._settings.kind, False)
        pairs = await self._workers.run(least_sure_first, list(ready), board, Random(self._chance.random()))
        each = await prices(self._venue, board, ready, self._prompt)
        spend = await self._venue.gate.spend()
        today = await self._today(spend)
        for a, b in pairs:
            full_usd = each[a].full_usd + each[b].full_usd
            under_cap = full_usd == 0 or spend.spent_usd + full_usd <= spend.cap_usd
            if under_cap and today.allows(each[a].likely_usd + each[b].likely_usd, spend) and self._wanted:
                request, self._prompt = self._request(a, b, self._prompt), next(self._prompts)
                return await self._show.submit(request, unattended=True)
        return None

    def _request(self, a: str, b: str, prompt: str) -> DuelRequest:
        kind, vote_s = self._settings.kind, self._settings.vote_s
        return DuelRequest(self._models[a], self._models[b], kind, prompt, True, vote_s=vote_s, repair="off")

    async def _today(self, spend: Spend) -> Day:
        """It is stored, so that a restart does not bring a second day's part."""
        store, date = self._venue.library.store, datetime.now(UTC).date()
        today = await store.document("channel", Day)
        if today is None or today.date != date:
            today = Day(date, spend.spent_usd)
            await store.put_document("channel", today)
        return today

    def _rest_failing_models(self, duel: Duel) -> None:
        """Each void duel wastes the other corner's answer, so its cause sits out longer each time."""
        for corner in duel.corners:
            if duel.phase == "done" and voids(corner):
                rest_s = min(FIRST_REST_S * 2 ** self._voids[corner.name], LONGEST_REST_S)
                self._voids[corner.name] += 1
                self._rests_until[corner.name] = time.monotonic() + rest_s
                why = corner.cure or corner.detail or ""
                log.warning("The channel rests %s for %d min. %s", corner.name, rest_s // 60, why)
            elif duel.phase == "done":
                self._voids[corner.name] = 0

    async def _rerun(self, too_recent: int = TOO_RECENT) -> Duel | None:
        """The stored duel that was shown longest ago, run again from its code. It takes no votes."""
        query = HistoryQuery(limit=RERUN_POOL, kind=self._settings.kind)
        shown_at = {duel_id: place for place, duel_id in enumerate(self._shown, -len(self._shown))}
        stored = [
            duel for duel in (await self._venue.library.store.history(query)).duels if _rerunnable(duel)
        ]
        self._chance.shuffle(stored)
        for duel in sorted(stored, key=lambda duel: shown_at.get(duel.id, -RERUN_POOL)):
            if shown_at.get(duel.id, -RERUN_POOL) >= -too_recent:
                break
            entry = await self._venue.library.entry(duel.id)
            request = replace(entry.request, blind=False, hold=False, repair="off")
            answers = Corners(*(phases.unplayed(corner) for corner in entry.duel.corners))
            try:
                rerun = await self._show.submit(request, label="rerun", keep="never", answers=answers)
            except BadInput:  # its provider has since been removed
                continue
            self._shown.append(duel.id)
            return rerun
        return None

    async def _filler(self) -> Duel:
        """With nothing fresh to show, any rerun will do; with none of those, house scripts."""
        if rerun := await self._rerun(too_recent=0):
            return rerun
        kind = self._settings.kind
        a, b = (Contestant(house=name) for name in self._chance.sample(house.names(kind), 2))
        return await self._show.submit(DuelRequest(a, b, kind), label="demo", keep="never")


def _rerunnable(duel: Duel) -> bool:
    return duel.phase == "done" and duel.label is None and works(duel.corners.a) and works(duel.corners.b)
