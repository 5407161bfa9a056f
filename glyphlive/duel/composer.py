"""Gets a corner its code, or its one repair, and lets viewers watch that happen."""

import asyncio
import time

from msgspec.structs import replace

from glyphlive import house
from glyphlive.broadcast.hub import Hub
from glyphlive.broadcast.messages import Composing
from glyphlive.duel.compose import compose
from glyphlive.duel.prompts import repair_prompt
from glyphlive.duel.records import SIDES, Attempt, Contestant, Corner, Side
from glyphlive.duel.rig import Rig
from glyphlive.library import Entry
from glyphlive.models.calls import Progress
from glyphlive.models.gate import Gate

BLIND_TICK_S = 0.5


class Composer:
    def __init__(self, entry: Entry, gate: Gate, hub: Hub, rig: Rig, on_stage: asyncio.Event) -> None:
        self._duel, self._request = entry.duel, entry.request
        self._gate, self._hub, self._rig = gate, hub, rig
        self._on_stage = on_stage

    async def answer(self, side: Side) -> Corner:
        corner, contestant = self._duel.corners[side], self._contestant(side)
        if corner.code is not None:
            return corner
        if contestant.model:
            return await self._ask(side, self._rig.task(self._duel.prompt))
        return replace(
            corner,
            code=house.source(self._duel.kind, contestant.house) if contestant.house else contestant.script,
        )

    async def repair(self, side: Side) -> Corner:
        """The repaired corner or, if the model gave no code, the failed one with the reason added."""
        failed = self._duel.corners[side]
        assert failed.status is not None
        fixed = await self._ask(side, repair_prompt(self._rig.task(self._duel.prompt), failed))
        costs = [cost for cost in (failed.cost_usd, fixed.cost_usd) if cost is not None]
        cost_usd = sum(costs) if costs else None
        if fixed.status is not None:
            detail = f"{failed.detail} The repair failed too: "
            cure = fixed.cure and detail + fixed.cure
            return replace(failed, detail=f"{detail}{fixed.detail}", cure=cure, cost_usd=cost_usd)
        before = Attempt(
            status=failed.status,
            code=failed.code,
            detail=failed.detail,
            log=failed.log,
            error_lines=failed.error_lines,
        )
        return replace(fixed, repaired_from=before, cost_usd=cost_usd)

    async def tick_blind(self) -> None:
        """Runs until cancelled. A blind duel shows only a clock, the same for both, as pace names a model."""
        await self._on_stage.wait()
        since_s = time.monotonic()
        while True:
            await asyncio.sleep(BLIND_TICK_S)
            if self._duel.phase != "composing":
                since_s = time.monotonic()
                continue
            for side in SIDES:
                self._hub.publish(Composing(self._duel.id, side, "writing", time.monotonic() - since_s))

    async def _ask(self, side: Side, task: str) -> Corner:
        typed, shown = "", 0

        def relay(progress: Progress) -> None:
            nonlocal typed, shown
            typed, shown = typed[: progress.offset] + progress.text, min(shown, progress.offset)
            if self._on_stage.is_set() and not self._duel.blind:
                state = (progress.state, progress.elapsed_s, progress.chunks)
                self._hub.publish(Composing(self._duel.id, side, *state, shown, typed[shown:]))
                shown = len(typed)

        corner = await compose(self._gate, self._duel.kind, self._contestant(side), task, relay)
        corner.name = self._duel.corners[side].name  # ratings go by the model, whatever the request called it
        rival = self._duel.corners["b" if side == "a" else "a"]
        if (rival.name, rival.answer_sha256) == (corner.name, corner.answer_sha256):
            rival.possible_cache = corner.possible_cache = rival.possible_cache or corner.possible_cache
        return corner

    def _contestant(self, side: Side) -> Contestant:
        return self._request.a if side == "a" else self._request.b
