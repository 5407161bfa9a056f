"""A data folder's tournaments: starting, pausing and resuming them, one at a time across all processes."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from glyphlive.broadcast.messages import BracketChanged, DuelChanged, Message
from glyphlive.disk import claim, is_claimed
from glyphlive.duel.show import Show
from glyphlive.errors import BadInput, Conflict, GlyphError, NotFound
from glyphlive.ranking import costs
from glyphlive.ranking.boards import Boards
from glyphlive.ranking.director import Director
from glyphlive.ranking.draw import Draw
from glyphlive.ranking.plans import Amendment, Plan, Tournament, new_tournament
from glyphlive.ranking.records import Bracket

LISTED = 20
_TAKEN = "A tournament is already being played from this data folder. Let it end, or pause it."

log = logging.getLogger(__name__)


class Report(Struct, kw_only=True):
    """A tournament as its presenter sees it."""

    bracket: Bracket
    created_at: float
    live: bool
    spent_usd: float
    problem: str | None


class Tournaments:
    def __init__(self, show: Show, boards: Boards) -> None:
        self._show, self._boards = show, boards
        self._store, self._hub = show.venue.library.store, show.venue.hub
        self._director: Director | None = None
        self._task: asyncio.Task[None] | None = None
        self._changing = asyncio.Lock()
        self._lock_path = self._store.path.with_name("tournament.lock")
        self._hub.subscribe(self._clear_old_bracket)

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    @asynccontextmanager
    async def on_air(self) -> AsyncIterator[None]:
        """For a server. A live tournament carries on after a crash; a deliberate stop leaves it paused."""
        try:
            for tournament in (await self._stored())[:1]:
                if tournament.live and tournament.state == "running":
                    await self.play(tournament, live=True)
        except GlyphError as error:
            log.error("The tournament in progress was not resumed. %s", error)
        try:
            yield
        finally:
            await self.close()

    async def draft(self, plan: Plan) -> Tournament:
        """Checked and seeded, but neither stored nor started."""
        board = await self._boards.leaderboard(plan.kind, False)
        ratings = {standing.name: standing.rating for standing in board.standings}
        return new_tournament(secrets.token_hex(4), plan, ratings, time.time())

    async def find(self, tournament_id: str) -> Tournament:
        if director := self._directing(tournament_id):
            return director.tournament
        if tournament := await self._store.document(f"tournament/{tournament_id}", Tournament):
            return tournament
        raise NotFound("There is no such tournament. `glyphlive tournament --list` shows the latest.")

    async def unfinished(self, plan: Plan) -> Tournament | None:
        """The latest tournament that was started from this same plan, if it can be resumed."""
        same = next((tournament for tournament in await self._stored() if tournament.plan == plan), None)
        return same if same and same.state in ("running", "paused") else None

    async def reports(self) -> list[Report]:
        """The latest played comes first."""
        stored = await self._stored()
        for place, tournament in enumerate(stored):
            if tournament.state == "running" and (place > 0 or not is_claimed(self._lock_path)):
                tournament.state, tournament.problem = "paused", "It was cut short."
        return [self.report(tournament) for tournament in stored]

    def report(self, tournament: Tournament) -> Report:
        return Report(
            bracket=Draw(tournament).bracket(),
            created_at=tournament.created_at,
            live=tournament.live,
            spent_usd=round(sum(tournament.costs_usd.values()), 9),
            problem=tournament.problem if tournament.state == "paused" else None,
        )

    async def estimate(self, tournament: Tournament) -> costs.Estimate:
        """Raises whatever would stop an entrant from playing, so that it is known before money is spent."""
        for name, entrant in tournament.active.items():
            await self._show.check(tournament.request(name, name, tournament.prompts[0]))
            if entrant.model:
                await self._show.venue.gate.target(entrant.model)
        board = await self._boards.leaderboard(tournament.plan.kind, False)
        return await costs.estimate(self._show.venue, board, tournament)

    def amended(self, tournament: Tournament, amendment: Amendment) -> Tournament:
        _require_unfinished(tournament)
        if amendment == Amendment():
            return tournament
        if self._directing(tournament.id):
            raise Conflict("Pause the tournament, and let its duels end, before changing it.")
        if unknown := [name for name in amendment.without if name not in tournament.entrants]:
            raise BadInput(f"{unknown[0]} is not one of the entrants: {', '.join(tournament.entrants)}.")
        entrants = {
            name: replace(entrant, max_tokens=amendment.max_tokens or entrant.max_tokens)
            for name, entrant in tournament.entrants.items()
        }
        withdrawn = list(dict.fromkeys(tournament.withdrawn + amendment.without))
        if len(withdrawn) == len(entrants):
            raise BadInput("That would leave no entrant. Cancel the tournament instead.")
        return replace(tournament, entrants=entrants, withdrawn=withdrawn)

    async def play(self, tournament: Tournament, *, live: bool) -> Tournament:
        """Starts or resumes it, and returns at once. Raises Conflict while another is being played."""
        async with self._changing:
            if director := self._directing(tournament.id):
                director.tournament.state, director.tournament.problem = "running", None
                director.announce()
                await self._save(director.tournament)
                return director.tournament
            if self._director and not self._director.directing:
                await self.finished()
            with ExitStack() as stack:
                stack.enter_context(claim(self._lock_path, _TAKEN))
                with suppress(NotFound):  # it may have been played on since the caller read it
                    stored = await self.find(tournament.id)
                    tournament = replace(stored, entrants=tournament.entrants, withdrawn=tournament.withdrawn)
                _require_unfinished(tournament)
                tournament.state, tournament.problem, tournament.live = "running", None, live
                await self._save(tournament)
                ids = dict.fromkeys([tournament.id, *await self._ids()])
                await self._store.put_document("tournaments", list(ids)[:LISTED])
                self._director = Director(tournament, self._show, partial(self._save, tournament))
                self._task = asyncio.create_task(self._director.run())
                held = stack.pop_all()
                self._task.add_done_callback(lambda _: held.close())
            return tournament

    async def pause(self, tournament_id: str) -> Tournament:
        """The duels that are already paid for are played first."""
        if not (director := self._directing(tournament_id)):
            await self.find(tournament_id)
            raise Conflict("This server is not playing that tournament.")
        director.tournament.state = "paused"
        director.announce()
        await self._save(director.tournament)
        return director.tournament

    async def cancel(self, tournament_id: str) -> Tournament:
        """Its finished duels stay in the history and the ratings."""
        async with self._changing:
            tournament = await self.find(tournament_id)
            _require_unfinished(tournament)
            if director := self._directing(tournament_id):
                director.tournament.state = "cancelled"
                await director.cancel_duels()
                await self.finished()
                return director.tournament
            if is_claimed(self._lock_path) and (await self._ids())[:1] == [tournament_id]:
                raise Conflict("Another process is playing this tournament. Stop it there first.")
            tournament.state = "cancelled"
            await self._save(tournament)
            if self._hub.bracket and self._hub.bracket.id == tournament_id:
                self._hub.publish(BracketChanged(None))
            return tournament

    async def finished(self) -> None:
        """Waits until no tournament is being played here."""
        if self._task:
            await asyncio.wait([self._task])

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
        await self.finished()

    def _directing(self, tournament_id: str) -> Director | None:
        director = self._director
        return (
            director if director and director.directing and director.tournament.id == tournament_id else None
        )

    async def _ids(self) -> list[str]:
        return await self._store.document("tournaments", list[str]) or []

    async def _stored(self) -> list[Tournament]:
        return [await self.find(tournament_id) for tournament_id in await self._ids()]

    async def _save(self, tournament: Tournament) -> None:
        await self._store.put_document(f"tournament/{tournament.id}", tournament)

    def _clear_old_bracket(self, message: Message) -> None:
        """A bracket stays up after its last duel, until another duel takes the stage."""
        if not isinstance(message, DuelChanged) or self.busy:
            return
        if self._hub.bracket and self._hub.bracket.id != message.duel.tournament:
            asyncio.get_running_loop().call_soon(self._hub.publish, BracketChanged(None))


def _require_unfinished(tournament: Tournament) -> None:
    if tournament.state in ("done", "cancelled"):
        raise Conflict(f"This tournament is already {tournament.state}.")
