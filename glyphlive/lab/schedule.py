"""Which duels to hold next: those most likely to change a route."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from statistics import NormalDist

from glyphlive.lab.evidence import Pair, pair_of
from glyphlive.lab.records import League
from glyphlive.lab.rule import EVEN_LEAD
from glyphlive.lab.standings import POOL_WEIGHT, Standings

_NORMAL = NormalDist()


def least_sure(
    standings: Standings,
    fields: Mapping[League, Sequence[str]],
    sizes: Mapping[League, int],
    waiting: Counter[tuple[League, Pair]],
    book: Callable[[League, Pair], bool],
    *,
    every_pair: bool = False,
) -> Iterator[tuple[League, Pair]]:
    """Books duels one at a time, the most telling first, until no league has a task left.

    `fields` gives the recipes that compete for each league's route, `sizes` its number of tasks, and
    `waiting` the duels that await a pick. `book` finds a task for a pair, or says that there is none.
    Only challenges to a route's holder are booked, unless `every_pair`.
    """
    booked = waiting.copy()
    booked_anywhere: Counter[Pair] = Counter()
    for (_, pair), count in waiting.items():
        booked_anywhere[pair] += count
    strengths = {league: standings.strengths(league) for league in fields}

    def worth(league: League, pair: Pair) -> float:
        cheaper, dearer = sorted(pair, key=standings.price_rank)
        lead = strengths[league].get(dearer, 0) - strengths[league].get(cheaper, 0)
        own, pooled = (standings.evidence.tally(pool, *pair) for pool in (league, League()))
        variance = own.variance(pooled.variance(), POOL_WEIGHT)
        seen = (
            own.games + booked[league, pair] + standings.pool_weight,
            pooled.games + booked_anywhere[pair] + 2,
        )
        return math.sqrt(sizes[league]) * _regret_removed(
            lead - max(standings.margin, EVEN_LEAD), variance, seen
        )

    contests = {
        (league, pair_of(*pair))
        for league, field in fields.items()
        for pair in (combinations(field, 2) if every_pair else _challenges(standings, league, field))
    }
    heap = sorted((-worth(*contest), *contest) for contest in contests)
    while heap:
        _, league, pair = heapq.heappop(heap)
        fresh = (-worth(league, pair), league, pair)  # a booking elsewhere may have lowered it
        if heap and fresh > heap[0]:
            heapq.heappush(heap, fresh)
        elif book(league, pair):
            booked[league, pair] += 1
            booked_anywhere[pair] += 1
            heapq.heappush(heap, (-worth(league, pair), league, pair))
            yield league, pair


def _challenges(standings: Standings, league: League, field: Sequence[str]) -> Iterator[Pair]:
    if field:
        holder = standings.choose(league, field).recipe
        yield from (pair_of(holder, challenger) for challenger in field if challenger != holder)


def _regret_removed(distance: float, variance: float, seen: tuple[float, float]) -> float:
    """How fast one more duel shrinks the expected cost of being on the wrong side of the margin."""
    spread = math.sqrt(sum(variance / games for games in seen))
    return _NORMAL.pdf(distance / spread) * sum(variance / games**2 for games in seen) / spread
