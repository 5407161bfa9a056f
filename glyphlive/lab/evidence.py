"""Decided duels, tallied by league and by every pool that a league belongs to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from glyphlive.lab.records import Duel, League, Outcome, Pick
from glyphlive.lab.rule import Tally

Pair = tuple[str, str]
"""Two recipe ids, in alphabetical order."""

_WIN, _LOSS, _TIE = range(3)


def pair_of(one: str, other: str) -> Pair:
    return (one, other) if one < other else (other, one)


def outcome_of(duel: Duel, picks: Mapping[str, Pick]) -> Outcome:
    """A failed call is an error, never a loss; and a pick counts even if a crash kept it out of the duel."""
    if not (duel.a.ok and duel.b.ok):
        return "error"
    return picks[duel.id].winner if duel.outcome == "pending" and duel.id in picks else duel.outcome


class Evidence:
    """Each task counts once for a pair of recipes, so repeating a duel cannot manufacture certainty."""

    def __init__(self) -> None:
        self._counts: defaultdict[League, dict[Pair, list[int]]] = defaultdict(dict)
        self._counted: dict[tuple[str, Pair], tuple[League, int]] = {}
        self._pools: dict[League, list[dict[Pair, list[int]]]] = {}

    def add(self, league: League, task: str, a: str, b: str, outcome: Outcome) -> None:
        """Counts a decided duel, in place of any earlier one of the same task and recipes."""
        if outcome in ("pending", "error") or a == b:
            return
        pair = pair_of(a, b)
        result = _TIE if outcome == "tie" else _WIN if (outcome == "a") == (a == pair[0]) else _LOSS
        if earlier := self._counted.get((task, pair)):
            self._count(pair, *earlier, -1)
        self._counted[task, pair] = league, result
        self._count(pair, league, result, 1)

    def _count(self, pair: Pair, league: League, result: int, step: int) -> None:
        if league not in self._pools:
            self._pools[league] = [self._counts[pool] for pool in league.lookup_order()]
        for pool in self._pools[league]:
            pool.setdefault(pair, [0, 0, 0])[result] += step

    def snapshot(self) -> "Evidence":
        """The tallies as they are now, to read while this one goes on being added to."""
        frozen = Evidence()
        for league, pairs in self._counts.items():
            frozen._counts[league] = {pair: counts.copy() for pair, counts in pairs.items()}
        return frozen

    def leagues(self) -> Iterable[League]:
        return [league for league in self._counts if self.games(league)]

    def tallies(self, league: League) -> dict[Pair, Tally]:
        """Each pair's record, as the first of the two sees it."""
        return {pair: Tally(*counts) for pair, counts in self._counts.get(league, {}).items() if any(counts)}

    def tally(self, league: League, recipe: str, against: str) -> Tally:
        tally = Tally(*self._counts.get(league, {}).get(pair_of(recipe, against), ()))
        return tally if recipe < against else tally.flipped()

    def record(self, league: League, recipe: str) -> Tally:
        """A recipe's record against all comers."""
        mine = [
            tally if recipe == pair[0] else tally.flipped()
            for pair, tally in self.tallies(league).items()
            if recipe in pair
        ]
        return Tally(*map(sum, zip(*mine, strict=True)))

    def games(self, league: League) -> int:
        return sum(map(sum, self._counts.get(league, {}).values()))
