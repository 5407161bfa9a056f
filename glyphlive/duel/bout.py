"""Drives one duel through its phases: compose, check, run, repair, vote."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from glyphlive.broadcast.hub import Hub
from glyphlive.broadcast.messages import DuelChanged
from glyphlive.duel import phases, renders
from glyphlive.duel.composer import Composer
from glyphlive.duel.records import SIDES, Choice, Corner, Duel, Event, Kind, Phase, Side, recording_name
from glyphlive.duel.rig import Rig
from glyphlive.duel.views import for_viewers
from glyphlive.duel.votes import BallotBox
from glyphlive.errors import Conflict, GlyphError
from glyphlive.library import Entry, Library
from glyphlive.models.gate import Gate
from glyphlive.workers import Workers

REPAIR_WAIT_S = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Venue:
    """What every duel shares."""

    hub: Hub
    gate: Gate
    library: Library
    workers: Workers
    rigs: Mapping[Kind, Rig]
    voters_per_address: int

    async def warm_up(self) -> None:
        """Starts a worker for each corner, so that the first duel does not wait for them."""
        await together(*(self.workers.run(renders.warm_up) for _ in SIDES))


class Bout:
    """Waits for `may_compose`, then for `on_stage`. Viewers hear of it only once it is on stage."""

    def __init__(self, entry: Entry, venue: Venue) -> None:
        self.entry, self.duel = entry, entry.duel
        self.may_compose, self.on_stage = asyncio.Event(), asyncio.Event()
        self.box = BallotBox(venue.voters_per_address, self._write_votes)
        self._venue = venue
        self._rig = venue.rigs[self.duel.kind]
        self._composer = Composer(entry, venue.gate, venue.hub, self._rig, self.on_stage)
        self._cue = asyncio.Event()
        self._held = self.duel.hold and self.duel.started_at is None
        self._to_repair: list[Side] = []
        self._offered_repair = {
            side for side, corner in self.duel.corners.items() if corner.repairable or corner.repaired_from
        }
        self._last_shown: Duel | None = None

    async def play(self) -> None:
        """Ends with the duel done. After an error or a cancellation the caller must close it."""
        await self.may_compose.wait()
        ticking = asyncio.create_task(self._composer.tick_blind()) if self.duel.blind else None
        try:
            await self._play()
        finally:
            if ticking:
                ticking.cancel()

    async def _play(self) -> None:
        await self._prepare()
        while True:
            await self._repair_if_asked()
            await self._enter("ready")
            if self._held:
                await self._await_cue(None)
                if self._to_repair:
                    continue
            await self._run()
            await self._offer_repair_before_vote()
            if not self._to_repair:
                break
        await together(self._vote(), *(self._measure(side) for side in SIDES))
        phases.finish(self.duel, await self.box.tally())

    def release(self) -> None:
        """Ends the hold or the wait for a repair. A hold that has not begun yet is called off."""
        phases.require(self.duel, "run", "queued", "composing", "ready")
        self._held = False
        self._cue.set()

    def reveal(self) -> None:
        phases.require(self.duel, "revealed", "voting")
        self._cue.set()

    def ask_repair(self) -> None:
        sides = [side for side, corner in self.duel.corners.items() if corner.repairable]
        if not sides:
            raise Conflict(
                "Nothing here can be repaired. Only a model's failed code can, once, before the vote."
            )
        for side in sides:
            self.duel.corners[side].repairable = False
        self._to_repair += sides
        self._cue.set()
        self.changed()

    def changed(self) -> None:
        view = for_viewers(self.duel)
        if self.on_stage.is_set() and view != self._last_shown:
            self._last_shown = view
            self._venue.hub.publish(DuelChanged(view))

    def started(self, epoch_s: float) -> None:
        self.duel.started_at = epoch_s
        phases.enter(self.duel, "running")
        self.changed()

    def output(self, events: list[Event]) -> None:
        self._venue.hub.output(self.duel.id, events)

    def keep(self, side: Side, recording: bytes) -> None:
        self.entry.unsaved[recording_name(self.duel.kind, side)] = recording
        self.duel.corners[side].recorded = True

    async def _enter(self, phase: Phase, lasting_s: float | None = None) -> None:
        phases.enter(self.duel, phase, lasting_s and time.time() + lasting_s)
        self._cue.clear()
        self.changed()
        await self._venue.library.save(self.entry)

    async def _await_cue(self, timeout_s: float | None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                if not self._to_repair:
                    await self._cue.wait()

    async def _prepare(self) -> None:
        async def take_stage() -> None:
            await self.on_stage.wait()
            await self._enter("composing")
            staged.set()

        async def fill(side: Side) -> None:
            if self.duel.corners[side].status is None:
                answer = await self._composer.answer(side)
                self.duel.corners[side] = answer
                await self._venue.library.save(self.entry)  # a paid answer must survive a crash
                await staged.wait()
                await self._check(side)

        staged = asyncio.Event()
        await together(take_stage(), *(fill(side) for side in SIDES))

    async def _check(self, side: Side) -> None:
        corner = self.duel.corners[side]
        if corner.status is None and (recording := await self._rig.check(corner)):
            self.keep(side, recording)
        self._offer_repair(side, corner)
        self.changed()

    def _offer_repair(self, side: Side, corner: Corner) -> None:
        if self.duel.repair == "off" or corner.source != "model" or side in self._offered_repair:
            return
        if corner.status in self._rig.repairs:
            self._offered_repair.add(side)
            corner.repairable = True
            if self.duel.repair == "auto":
                self.ask_repair()

    async def _repair_if_asked(self) -> None:
        async def repair(side: Side) -> None:
            self.duel.corners[side] = await self._composer.repair(side)
            await self._venue.library.save(self.entry)
            await self._check(side)

        while self._to_repair:
            sides, self._to_repair = self._to_repair, []
            if self.duel.started_at is not None:
                self.duel.take += 1
                self.duel.started_at = None
            await self._enter("composing")
            await together(*(repair(side) for side in sides))

    async def _run(self) -> None:
        await self._rig.run(self)
        for side, corner in self.duel.corners.items():
            self._offer_repair(side, corner)
        self.changed()

    async def _offer_repair_before_vote(self) -> None:
        if self.duel.blind and any(corner.repairable for corner in self.duel.corners):
            await self._enter("ready", REPAIR_WAIT_S)
            await self._await_cue(REPAIR_WAIT_S)

    async def _vote(self) -> None:
        if self.duel.blind:
            await self._enter("voting", self.duel.vote_s)
            await self._await_cue(self.duel.vote_s)

    async def _measure(self, side: Side) -> None:
        corner = self.duel.corners[side]
        try:
            if recording := await self._venue.library.recording(self.entry, side):
                corner.measures = await self._venue.workers.run(renders.measure, self.duel.kind, recording)
        except GlyphError as error:
            log.warning("Corner %s of duel %s was not measured: %s", side, self.duel.id, error)

    async def _write_votes(self, votes: Mapping[str, Choice]) -> None:
        if self.entry.keep == "always":
            if not self.entry.stored:
                await self._venue.library.save(self.entry)
            await self._venue.library.store.add_votes(self.duel.id, votes)


async def together(*steps: Awaitable[None]) -> None:
    """Runs them all at once. The first failure cancels the rest and is raised as it is."""
    tasks = [asyncio.ensure_future(step) for step in steps]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
