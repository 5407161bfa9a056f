"""The running order: one duel on stage, the rest queued, and everything that a presenter can do to them."""

import asyncio
import logging
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from glyphlive import house, limits
from glyphlive.background import Background
from glyphlive.broadcast.messages import DuelChanged, Playback, StageCleared
from glyphlive.duel import phases
from glyphlive.duel.bout import Bout, Venue
from glyphlive.duel.records import Corners, Duel, DuelRequest
from glyphlive.duel.views import for_viewers
from glyphlive.errors import Conflict, GlyphError, TooMany
from glyphlive.library import Entry, Keep

REVEAL_S = 5.0
RESULT_S = 3.0
BRACKET_S = 5.0
SHUTDOWN_S = 2.0

log = logging.getLogger(__name__)


class Show:
    def __init__(self, venue: Venue, *, lingers: bool = False) -> None:
        """With `lingers`, a result stays up for a moment before the next duel takes the stage."""
        self.venue = venue
        self.presenter_took_over = asyncio.Event()
        self.failure: str | None = None  # why the last duel could not be held, for the presenter
        self._lingers = lingers
        self._order: list[Bout] = []
        self._playing: dict[Bout, asyncio.Task[None]] = {}
        self._closed: dict[Bout, asyncio.Event] = {}
        self._background = Background()

    @property
    def queue(self) -> list[Duel]:
        return [bout.duel for bout in self._order if not bout.on_stage.is_set()]

    @property
    def idle(self) -> bool:
        return not self._order

    def bout(self, duel_id: str) -> Bout | None:
        """The duel, if it is queued or in play."""
        return _find(self._playing, duel_id)

    async def submit(
        self,
        request: DuelRequest,
        *,
        label: Literal["demo", "rerun"] | None = None,
        tournament: str | None = None,
        unattended: bool = False,
        keep: Keep = "always",
        answers: Corners | None = None,
    ) -> Duel:
        """Queues a duel. Anything that would stop it is raised here, before any money is spent."""
        await self.check(request)
        if phases.swaps_sides(request, secrets.SystemRandom()):
            request = replace(request, a=request.b, b=request.a)
            answers = answers and Corners(answers.b, answers.a)
        duel = phases.new_duel(secrets.token_hex(6), request, time.time())
        duel.label, duel.tournament, duel.unattended = label, tournament, unattended
        duel.corners = answers or duel.corners
        entry = Entry(duel, request, keep)
        self._enqueue(Bout(entry, self.venue))
        await self.venue.library.save(entry)
        return duel

    async def check(self, request: DuelRequest) -> None:
        phases.check(request)
        for contestant in (request.a, request.b):
            if contestant.model:
                self.venue.gate.providers.check(contestant.model)
            elif contestant.house:
                house.source(request.kind, contestant.house)
        await self.venue.rigs[request.kind].ensure_ready()

    async def again(self, duel_id: str, same_code: bool, *, keep: Keep = "always") -> Duel:
        """A rematch, a rerun of the same code or, for a duel that was cut short, the rest of it."""
        entry = await self.venue.library.entry(duel_id)
        old = entry.duel
        phases.require(old, "played again", "done", "cancelled")
        if not same_code:
            return await self.submit(entry.request, keep=keep)
        # Rerunning a finished duel asks nothing again, not even of a model whose call failed.
        done = old.phase == "done"
        answers = Corners(
            *(replace(it) if done and it.call_failed else phases.kept(it) for it in old.corners)
        )
        if done or old.label == "rerun":
            request = replace(entry.request, repair="off")
            return await self.submit(request, label="rerun", keep=keep, answers=answers)
        return await self.submit(
            entry.request, tournament=old.tournament, unattended=old.unattended, keep=keep, answers=answers
        )

    async def duel(self, duel_id: str) -> Duel:
        """One that has just ended is given only once it is stored, so that no crash takes a result back."""
        if (bout := _find(self._closed, duel_id)) and bout.duel.over:
            await self._closed[bout].wait()
        return (await self.venue.library.entry(duel_id)).duel

    async def finished(self, duel_id: str) -> Duel:
        """Waits until the duel is done or cancelled, and stored."""
        if bout := _find(self._closed, duel_id):
            await self._closed[bout].wait()
            return bout.duel
        return (await self.venue.library.entry(duel_id)).duel

    async def release(self, duel_id: str) -> None:
        (await self._in_play(duel_id)).release()

    async def reveal(self, duel_id: str) -> None:
        (await self._in_play(duel_id)).reveal()
        await self.finished(duel_id)

    async def cancel(self, duel_id: str) -> None:
        bout = await self._in_play(duel_id)
        self._playing[bout].cancel()
        await self.finished(duel_id)

    async def repair(self, duel_id: str) -> None:
        """A finished duel comes back on stage for it, and stays as it was stored until it is done again."""
        if not self.bout(duel_id):
            await self.finished(duel_id)
        entry = await self.venue.library.entry(duel_id)
        if bout := self.bout(duel_id):
            bout.ask_repair()
            return
        bout = Bout(Entry(entry.duel, entry.request, "when_done", entry.unsaved), self.venue)
        self._check_room()
        bout.ask_repair()
        phases.enter(bout.duel, "queued")
        bout.duel.verdict = None
        self._enqueue(bout)

    async def pin(self, duel_id: str, pinned: bool) -> None:
        entry = await self.venue.library.entry(duel_id)
        entry.duel.pinned = pinned
        if entry.keep == "never":
            entry.keep = "when_done"
        await self.venue.library.save(entry)

    async def delete(self, duel_id: str) -> None:
        if self.bout(duel_id):
            await self.cancel(duel_id)
        await self.finished(duel_id)
        await self.venue.library.store.delete(duel_id)
        self.venue.library.drop(duel_id)
        if self._showing(duel_id):
            self.venue.hub.publish(StageCleared())

    async def hold_replay(self, playback: Playback) -> None:
        """Puts a duel's replay on every screen, at the presenter's position."""
        duel = (await self.venue.library.entry(playback.duel)).duel
        phases.require(duel, "replayed", "voting", "done")
        if not self._showing(duel.id):
            await asyncio.gather(*(self.cancel(bout.duel.id) for bout in self._end_demo()))
            if self._playing:
                raise Conflict("Another duel is on stage. Let it end, or cancel it, before showing a replay.")
            self.venue.hub.publish(DuelChanged(for_viewers(duel)))
        self.venue.hub.publish(playback)

    async def close(self) -> None:
        """Stops every duel, and stores each as interrupted."""
        self._lingers = False
        for bout, playing in self._playing.items():
            bout.duel.interrupted = True
            playing.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(SHUTDOWN_S):
                for closed in list(self._closed.values()):
                    await closed.wait()
        await self._background.close()

    async def _in_play(self, duel_id: str) -> Bout:
        if bout := self.bout(duel_id):
            return bout
        raise Conflict(f"This duel is already {(await self.finished(duel_id)).phase}.")

    def _showing(self, duel_id: str) -> bool:
        return self.venue.hub.duel is not None and self.venue.hub.duel.id == duel_id

    def _end_demo(self) -> list[Bout]:
        self.presenter_took_over.set()
        return [bout for bout in self._playing if bout.duel.label == "demo"]

    def _check_room(self) -> None:
        if len(self.queue) >= limits.QUEUED_DUELS:
            raise TooMany(f"{limits.QUEUED_DUELS} duels are already queued. Wait for some, or cancel some.")

    def _enqueue(self, bout: Bout) -> None:
        self._check_room()
        if bout.duel.label != "demo":
            for demo in self._end_demo():
                self._playing[demo].cancel()
        self.venue.library.hold(bout.entry)
        self._order.append(bout)
        self._closed[bout] = asyncio.Event()
        self._playing[bout] = asyncio.create_task(bout.play())
        self._background.start(self._see_through(bout))
        self._advance()

    def _advance(self) -> None:
        for place, bout in enumerate(self._order[:2]):
            if place == 0:
                bout.on_stage.set()
            if place == 0 or bout.duel.tournament:
                bout.may_compose.set()

    async def _see_through(self, bout: Bout) -> None:
        duel, playing = bout.duel, self._playing[bout]
        await asyncio.wait([playing])
        del self._playing[bout]
        if not playing.cancelled():
            self._note_failure(duel, playing.exception())
        if not duel.over:
            phases.cancel(duel, await bout.box.tally())
        if not bout.entry.belongs_on_disk and duel.label != "demo" and bout.entry.keep == "when_done":
            self.venue.library.drop(duel.id)  # an abandoned repair leaves the stored duel as it was
        await self.venue.library.shelve()
        bout.changed()
        self._closed.pop(bout).set()
        log.info("Duel %s is %s: %s, %s", duel.id, duel.phase, *(it.status or "-" for it in duel.corners))
        if self._lingers and duel.phase == "done" and duel.label != "demo":
            await asyncio.sleep(_linger_s(duel))
        self._order.remove(bout)
        self._advance()

    def _note_failure(self, duel: Duel, error: BaseException | None) -> None:
        self.failure = None
        if error:
            expected = isinstance(error, GlyphError)
            log.error("Duel %s could not be held: %s", duel.id, error, exc_info=None if expected else error)
            duel.error = "The server could not hold this duel."
            self.failure = (
                str(error) if expected else "The last duel hit a bug in glyphlive. The log has the details."
            )


def _find(bouts: Iterable[Bout], duel_id: str) -> Bout | None:
    return next((bout for bout in bouts if bout.duel.id == duel_id), None)


def _linger_s(duel: Duel) -> float:
    """Time to take in the result. A duel that was over in a blink needs no longer than it ran."""
    ran_s = time.time() - (duel.started_at or duel.created_at)
    result_s = REVEAL_S if duel.blind else RESULT_S
    bracket_s = BRACKET_S if duel.tournament else 0
    return min(result_s, ran_s) + min(bracket_s, ran_s)
