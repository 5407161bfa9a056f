"""Plays one tournament's duels until it is over or has to pause, storing each step as it goes."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from glyphlive.broadcast.messages import BracketChanged
from glyphlive.duel import phases
from glyphlive.duel.records import Corner, Corners, Duel, Verdict
from glyphlive.duel.show import Show
from glyphlive.duel.verdict import voids
from glyphlive.errors import Conflict, GlyphError, NotFound
from glyphlive.ranking.costs import full_price_usd
from glyphlive.ranking.draw import Draw, Fixture
from glyphlive.ranking.plans import Tournament
from glyphlive.wording import dollars

VOIDS_IN_A_ROW = 2
PHASE_POLL_S = 0.05

log = logging.getLogger(__name__)


class _Play(NamedTuple):
    fixture: Fixture
    duel: Duel  # the show's own object, so it moves on by itself


class Director:
    def __init__(self, tournament: Tournament, show: Show, save: Callable[[], Awaitable[None]]) -> None:
        self.tournament = tournament
        self.directing = True  # until it has decided to queue no more, whatever the state becomes
        self._show, self._venue, self._save = show, show.venue, save
        self._on_stage: Fixture | None = None
        self._voids: Counter[str] = Counter()
        self._set_aside: dict[str, str] = {}  # entrants that cannot answer, and why

    async def run(self) -> None:
        """Cancelling pauses the tournament. It never raises otherwise."""
        tournament = self.tournament
        try:
            await self._play()
        except GlyphError as error:
            self._pause(str(error))
        except Exception:
            log.exception("Tournament %s stopped", tournament.id)
            self._pause("It hit a bug in glyphlive. The log has the details.")
        finally:
            self.directing, self._on_stage = False, None
            if tournament.state != "cancelled":
                tournament.state = "paused" if Draw(tournament).due else "done"
            self.announce()
            with suppress(GlyphError):  # what was stored last is enough to resume from
                await self._save()

    def announce(self) -> None:
        over = self.tournament.state == "cancelled"
        self._venue.hub.publish(
            BracketChanged(None if over else Draw(self.tournament).bracket(self._on_stage))
        )

    async def cancel_duels(self) -> None:
        """The last queued goes first, so that it never takes the stage."""
        for duel_id in reversed([duel for duel in self.tournament.duels.values() if self._show.bout(duel)]):
            with suppress(Conflict, NotFound):
                await self._show.cancel(duel_id)

    async def _play(self) -> None:
        self.announce()
        current = await self._queue_next()
        while current:
            await _while_in(current.duel, "queued")
            self._on_stage = current.fixture
            self.announce()
            await _while_in(current.duel, "composing")
            sound = not any(_failed_call(corner) for corner in current.duel.corners)
            following = await self._queue_next(current.fixture) if sound and not current.duel.over else None
            await self._settle(current)
            current = following or await self._queue_next()
        if self.tournament.state == "running" and self._set_aside and Draw(self.tournament).due:
            reasons = " ".join(f"{name} cannot answer. {why}" for name, why in self._set_aside.items())
            self._pause(f"{reasons} Resume when that is put right, or resume without it.")

    async def _queue_next(self, playing: Fixture | None = None) -> _Play | None:
        tournament = self.tournament
        if tournament.state != "running" or not (fixture := self._next_fixture(playing)):
            return None
        earlier = await self._earlier_duel(fixture)
        if earlier and earlier.verdict and earlier.verdict.winner != "void":
            return _Play(fixture, earlier)  # it ended just before a crash
        request = tournament.request(fixture.first, fixture.second, fixture.prompt)
        answers = Corners(phases.empty_corner(request.a), phases.empty_corner(request.b))
        # A crowd that has seen an animation revealed would know it again.
        if earlier and not (tournament.live and earlier.phase == "done"):
            answers = Corners(*(_carried_over(earlier, empty) for empty in answers))
        if shortfall := await self._shortfall(fixture, answers):
            if playing is None:
                self._pause(shortfall)
            return None
        if tournament.state != "running":
            return None
        duel = await self._show.submit(request, tournament=tournament.id, unattended=True, answers=answers)
        tournament.duels[fixture.slot] = duel.id
        if self.tournament.state == "cancelled":
            await self.cancel_duels()
        await self._save()
        return _Play(fixture, duel)

    def _next_fixture(self, playing: Fixture | None) -> Fixture | None:
        others = (fixture for fixture in Draw(self.tournament).due if fixture != playing)
        return next((f for f in others if self._set_aside.keys().isdisjoint((f.first, f.second))), None)

    async def _earlier_duel(self, fixture: Fixture) -> Duel | None:
        """The last try at this fixture, closed if a crash left it open."""
        if fixture.slot not in self.tournament.duels:
            return None
        try:
            await self._show.finished(self.tournament.duels[fixture.slot])
            entry = await self._venue.library.entry(self.tournament.duels[fixture.slot])
        except NotFound:
            return None
        if not entry.duel.over:
            entry.duel.interrupted = True
            phases.cancel(entry.duel, Counter())
            await self._venue.library.save(entry)
        return entry.duel

    async def _shortfall(self, fixture: Fixture, answers: Corners) -> str | None:
        """Both answers must fit under the cap, or one would be paid for with nothing to meet."""
        tournament, needed_usd = self.tournament, 0.0
        for corner in answers:
            if corner.code is None and corner.status is None:
                entrant = tournament.entrants[corner.name]
                needed_usd += await full_price_usd(self._venue, tournament.plan.kind, entrant, fixture.prompt)
        if needed_usd == 0:
            return None
        spend = await self._venue.gate.spend()
        if spend.spent_usd + needed_usd <= spend.cap_usd:
            return None
        return (
            f"The next duel could cost {dollars(needed_usd)}, and {dollars(spend.spent_usd)} of this month's "
            f"{dollars(spend.cap_usd)} spend cap is spent. Raise `monthly_cap_usd` in [budget], or resume "
            "next month."
        )

    async def _settle(self, play: _Play) -> None:
        tournament, duel = self.tournament, play.duel
        with suppress(NotFound):
            await self._show.finished(duel.id)
        for corner in duel.corners:
            if corner.nonce and corner.cost_usd:
                tournament.costs_usd[corner.nonce] = corner.cost_usd
        match duel.verdict:
            case None:
                self._pause((duel.error and self._show.failure) or "One of its duels was cancelled.")
            case Verdict(winner="void"):
                self._note_void(duel)
            case Verdict(winner=winner):
                names = {str(side): corner.name for side, corner in duel.corners.items()}
                tournament.winners[play.fixture.slot] = names.get(winner)
                self._voids[play.fixture.first] = self._voids[play.fixture.second] = 0
        await self._save()
        self.announce()

    def _note_void(self, duel: Duel) -> None:
        """A void duel is nobody's loss, so it is played again."""
        for corner in filter(voids, duel.corners):
            why = corner.cure or corner.detail or "What it drew could not be measured."
            self._voids[corner.name] += 1
            if corner.status == "REFUSED":
                self._pause(why)
            elif self._voids[corner.name] >= VOIDS_IN_A_ROW:
                self._set_aside[corner.name] = why

    def _pause(self, problem: str) -> None:
        if self.tournament.state == "running":
            self.tournament.state, self.tournament.problem = "paused", problem
            log.info("Tournament %s is paused. %s", self.tournament.id, problem)


async def _while_in(duel: Duel, phase: str) -> None:
    while duel.phase == phase:
        await asyncio.sleep(PHASE_POLL_S)


def _failed_call(corner: Corner) -> bool:
    return corner.call_failed or corner.out_of_default_budget


def _carried_over(earlier: Duel, empty: Corner) -> Corner:
    """The answer that this entrant has already given, which is never paid for twice."""
    corner = next(corner for corner in earlier.corners if corner.name == empty.name)
    return empty if _failed_call(corner) else phases.kept(corner)
