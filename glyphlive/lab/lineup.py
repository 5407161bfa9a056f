"""Fills a run with duels: what an interrupted run left, or else tasks for the leagues that are least sure."""

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from typing import Annotated
from zlib import crc32

from msgspec import Meta, Struct

from glyphlive.lab.bookings import Booking, open_bookings
from glyphlive.lab.evidence import Pair, pair_of
from glyphlive.lab.files import Lab
from glyphlive.lab.privacy import Privacy
from glyphlive.lab.records import Kind, League, Task
from glyphlive.lab.schedule import least_sure
from glyphlive.lab.settings import domain_name
from glyphlive.lab.survey import Survey

USUAL_DUELS = 20
MOST_DUELS = 10_000


class Wanted(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    duels: Annotated[int, Meta(ge=1, le=MOST_DUELS)] | None = None  # None: the usual, or all that were left
    domain: str | None = None
    kind: Kind | None = None
    recipes: list[str] | None = None
    local_only: bool = False

    def takes(self, league: League) -> bool:
        in_domain = not self.domain or domain_name(self.domain) == league.domain
        return in_domain and self.kind in (None, league.kind)


class Lineup:
    """`ready` holds the recipes that can be called, and `home` those of them that the gate finds local."""

    def __init__(self, lab: Lab, wanted: Wanted, ready: Set[str], home: Set[str]) -> None:
        self._lab, self._wanted, self._ready, self._home = lab, wanted, ready, home
        self.survey, self.privacy = Survey(lab), Privacy(lab)
        self._live, self._left = open_bookings(lab)
        self._taken = self.survey.held() | {it.key for it in self._live}
        self._stays_home: dict[str, bool] = {}

    def resumed(self) -> list[Booking]:
        bookings = []
        for booking in self._left:
            if task := self._lab.task(booking.task):
                league, pair = self.survey.placed(task.league), pair_of(booking.a, booking.b)
                if self._wanted.takes(league) and {*pair} <= {*self.field(league)} and self._fits(task, pair):
                    self._taken.add(booking.key)
                    bookings.append(Booking(task.id, league, booking.a, booking.b))
        return bookings[: self._wanted.duels]

    def fresh(self) -> list[Booking]:
        failed = [duel for duel in self.survey.duels.values() if duel.outcome == "error"]
        tasks = self._tasks_by_league({duel.task.id for duel in failed})
        queues: dict[tuple[League, Pair], Iterator[Task]] = {}
        bookings = []

        def book(league: League, pair: Pair) -> bool:
            queue = queues.setdefault((league, pair), iter(tasks[league]))
            if task := next((task for task in queue if self._fits(task, pair)), None):
                self._taken.add((task.id, pair))
                bookings.append(Booking(task.id, league, *random.sample(pair, 2)))
            return task is not None

        waiting = Counter((it.league, pair_of(it.a, it.b)) for it in self._live)
        for duel in self.survey.pending() + failed:  # or a league that always fails would take every run
            waiting[self.survey.league_of(duel), pair_of(duel.a.recipe, duel.b.recipe)] += 1
        fields = {league: self.field(league) for league in tasks}
        sizes = {league: len(tasks[league]) for league in tasks}
        # Challengers meet each other only once the holders have run out of tasks.
        for every_pair in (False, True):
            chosen = least_sure(self.survey.standings, fields, sizes, waiting, book, every_pair=every_pair)
            list(itertools.islice(chosen, (self._wanted.duels or USUAL_DUELS) - len(bookings)))
        return bookings

    def field(self, league: League) -> list[str]:
        field = self.survey.field
        able = self._home if field.stays_home(league.domain) else self._ready
        return [recipe for recipe in field.allowed(league.domain) if recipe in able]

    def stays_home(self, task: Task) -> bool:
        if task.id not in self._stays_home:
            self._stays_home[task.id] = self.privacy.why_task_stays(task) is not None
        return self._stays_home[task.id]

    def _fits(self, task: Task, pair: Pair) -> bool:
        return (task.id, pair) not in self._taken and (self._home >= {*pair} or not self.stays_home(task))

    def _tasks_by_league(self, failed: Set[str]) -> dict[League, list[Task]]:
        """First those that need no pick, and last those on which a call has failed. Otherwise shuffled, but
        the same way every time, so that a run sends what its dry run showed."""
        leagues: defaultdict[League, list[Task]] = defaultdict(list)
        for task in self._lab.tasks().values():
            if task.source != "sentinel":
                leagues[self.survey.placed(task.league)].append(task)
        return {
            league: sorted(
                tasks, key=lambda it: (it.id in failed, not (it.check or it.expected), crc32(it.id.encode()))
            )
            for league, tasks in leagues.items()
            if self._wanted.takes(league)
        }
