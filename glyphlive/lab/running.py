"""Holds a plan's duels, several at a time. Each is on the disk as soon as it is decided."""

import asyncio
import logging
import secrets
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from glyphlive.errors import Conflict, Forbidden, GlyphError
from glyphlive.lab import bookings, policy
from glyphlive.lab.answering import Attempt, Brief, brief_for
from glyphlive.lab.bookings import Booking
from glyphlive.lab.files import DUELS, Lab
from glyphlive.lab.ladder import climb
from glyphlive.lab.lineup import Wanted
from glyphlive.lab.planning import Plan, make_plan
from glyphlive.lab.privacy import Consent, Privacy, confirm
from glyphlive.lab.records import Duel, League, Recipe, Side, Task
from glyphlive.lab.routes import read_field
from glyphlive.lab.session import Session
from glyphlive.lab.survey import Survey
from glyphlive.vault import now_ms

log = logging.getLogger(__name__)

DUELS_AT_ONCE = 4
FAILURES_IN_A_ROW = 3
"""After this many a recipe sits out the rest of the run, so that no rival's answer is bought in vain."""

_MOST_ERRORS = 10


class Progress(Struct, kw_only=True):
    running: bool = False
    total: int = 0
    done: int = 0
    cost_usd: float = 0.0
    outcomes: dict[str, int] = {}  # by the rung that decided, or pending, error or skipped
    errors: list[str] = []
    stopped: str | None = None  # why it ended early


class Runner:
    """One run at a time: `plan`, show it to the user, then `start`."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._plan: Plan | None = None
        self._task: asyncio.Task[None] | None = None
        self.status = Progress()

    async def plan(self, wanted: Wanted) -> Plan:
        self._plan = await make_plan(self._session, wanted)
        return self._plan

    def start(self, plan_id: str, confirmed: bool, at_once: int = DUELS_AT_ONCE) -> None:
        """`confirmed` says that the user saw the plan's prompts and notes, and agreed to send them."""
        plan = self._plan
        if self.status.running:
            raise Conflict("A run is going on. Wait for it, or cancel it.")
        if plan is None or plan.id != plan_id:
            raise Conflict("That plan is out of date. Plan the run again.")
        if plan.needs_consent and not confirmed:
            raise Forbidden("Nothing was sent: confirm the prompts and notes that would go to a cloud model.")
        self._plan, self.status = None, Progress(running=True, total=len(plan.bookings))
        self._task = asyncio.create_task(_Run(self._session, plan, self.status).hold(at_once))

    async def wait(self, timeout_s: float | None = None) -> None:
        if self._task:
            await asyncio.wait([self._task], timeout=timeout_s)

    async def cancel(self) -> None:
        """Returns once the policy has been rebuilt. The next run takes up the duels that were left."""
        if self._task and not self._task.cancelling():
            self._task.cancel()
        await self.wait()
        self.status.running = False


class _Bout(NamedTuple):
    task: Task
    league: League
    brief: Brief
    recipes: list[Recipe]
    judge: Recipe | None


class _Run:
    def __init__(self, session: Session, plan: Plan, status: Progress) -> None:
        self._session, self._plan, self._status = session, plan, status
        self._failures: Counter[str] = Counter()

    async def hold(self, at_once: int) -> None:
        status = self._status
        try:
            try:
                with bookings.running(self._session.lab, self._plan.id):
                    await self._hold_all(at_once)
            except asyncio.CancelledError:
                status.stopped = "It was cancelled. The next run takes up the rest."
            await self._session.do(policy.rebuild)
        except* (GlyphError, OSError) as failures:
            status.stopped = str(failures.exceptions[0])
        except* Exception:
            log.exception("A run failed")
            status.stopped = "Something went wrong. The log has the details."
        finally:
            status.running = False

    async def _hold_all(self, at_once: int) -> None:
        mine = await self._session.do(_begin, self._plan)
        self._status.total, queue = len(mine), iter(mine)
        async with asyncio.TaskGroup() as group:
            for _ in range(at_once):
                group.create_task(self._work_through(queue))
        if not self._status.stopped:
            await self._session.do(bookings.finish, self._plan.id)

    async def _work_through(self, queue: Iterator[Booking]) -> None:
        status = self._status
        while not status.stopped and (booking := next(queue, None)):
            outcome = await self._duel(booking)
            status.outcomes[outcome] = status.outcomes.get(outcome, 0) + 1
            status.done += 1

    async def _duel(self, booking: Booking) -> str:
        session = self._session
        if max(self._failures[booking.a], self._failures[booking.b]) >= FAILURES_IN_A_ROW:
            return "skipped"
        if (bout := await session.do(_prepare, booking, self._plan.judge)) is None:
            return "skipped"
        a, b = await asyncio.gather(*(Attempt(session, recipe, bout.brief).side() for recipe in bout.recipes))
        for recipe, side in zip(bout.recipes, (a, b), strict=True):
            self._note(recipe, side)
        ruling = await climb(session, bout.task, bout.brief, a, b, bout.judge)
        self._status.cost_usd += ruling.judge_usd
        duel = Duel(
            id=secrets.token_hex(6),
            ts=now_ms(),
            task=bout.task,
            league=bout.league,
            a=ruling.a,
            b=ruling.b,
            outcome=ruling.outcome,
            decided_by=ruling.decided_by,
            why=ruling.why,
            model_labelled=ruling.decided_by == "judge",
            run=self._plan.id,
        )
        await session.do(_record, duel)
        return duel.outcome if duel.decided_by == "none" else duel.decided_by

    def _note(self, recipe: Recipe, side: Side) -> None:
        status = self._status
        status.cost_usd += side.cost_usd
        self._failures[recipe.id] = 0 if side.ok else self._failures[recipe.id] + 1
        if side.status == "budget":
            status.stopped = side.error
        elif not side.ok and len(status.errors) < _MOST_ERRORS:
            status.errors = [*dict.fromkeys([*status.errors, f"{recipe.name}: {side.error}"])]


def _begin(lab: Lab, plan: Plan) -> list[Booking]:
    confirm(lab, Consent([shown.id for shown in plan.prompts], plan.notes))
    with lab.vault.lock():
        return bookings.claim(lab, plan.id, plan.bookings, Survey(lab).held())


def _prepare(lab: Lab, booking: Booking, judge: str | None) -> _Bout | None:
    """Reads the task and the rules afresh, so that a change made during a run binds its next duel."""
    if (task := lab.task(booking.task)) is None:
        return None
    brief, field = brief_for(task, Privacy(lab)), read_field(lab)
    if not {booking.a, booking.b} <= set(field.allowed(brief.domain, home=brief.stays_here)):
        return None
    recipes = {recipe.id: recipe for recipe in field.recipes}
    pair = [recipes[booking.a], recipes[booking.b]]
    return _Bout(task, League(brief.domain, task.kind, task.weight), brief, pair, recipes.get(judge or ""))


def _record(lab: Lab, duel: Duel) -> None:
    lab.vault.append(DUELS, duel)
