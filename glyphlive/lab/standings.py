"""Which recipe a league's evidence favours.

What a league's own duels prove comes first. Short of proof, each recipe has a strength that starts at its
strength in the pool above and moves as the league's own duels come in, so leagues start pooled and split.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import combinations, permutations
from typing import Literal, NamedTuple

import numpy as np

from glyphlive.lab.evidence import Evidence
from glyphlive.lab.records import ANY, League
from glyphlive.lab.rule import EVEN_BOUND, Tally, is_better, is_even

POOL_WEIGHT = 30
"""How many of a league's own duels the pool's opinion is worth, until the leagues show how alike they are."""
SPLIT_GAMES = 10
"""From this many duels a league has a route of its own, even without proof."""
CONCESSION = 0.038
"""The lead that the policy gives up, on average over its leagues, to use cheaper recipes."""

_POOL_WEIGHTS = POOL_WEIGHT * 2.0 ** np.linspace(-3, 3, 25)
_MARGINS: list[float] = np.linspace(CONCESSION, EVEN_BOUND, 256).tolist()

Proof = Literal["best", "equivalent_cheaper"]


class Price(NamedTuple):
    """A recipe's mean answer. Between recipes that cost the same, the quicker counts as the cheaper."""

    usd: float
    ms: float


UNPRICED = Price(float("inf"), float("inf"))


class Choice(NamedTuple):
    league: League  # whose duels it rests on
    recipe: str
    rival: str | None  # the strongest other recipe, by preference one that it has met in this league
    tally: Tally  # against the rival, in this league
    proof: Proof | None


class Standings:
    """A view of the evidence as it is now: make a new one after adding to it."""

    def __init__(self, evidence: Evidence, prices: Mapping[str, Price]) -> None:
        self.evidence = evidence
        self._prices = prices
        self._recipes = sorted({recipe for pair in evidence.tallies(League()) for recipe in pair})
        self._strengths: dict[League, np.ndarray] = {}
        self._leagues = [it for it in evidence.leagues() if ANY not in (it.domain, it.weight)]
        self.pool_weight = self._likeliest_pool_weight()
        self.margin = self._widest_margin()

    def price(self, recipe: str) -> Price:
        return self._prices.get(recipe, UNPRICED)

    def price_rank(self, recipe: str) -> tuple[Price, str]:
        return self.price(recipe), recipe

    def strengths(self, league: League) -> dict[str, float]:
        """The difference of two strengths is the expected lead: wins minus losses per duel."""
        return dict(zip(self._recipes, self._fit(league).tolist(), strict=True))

    def choose(self, league: League, candidates: Sequence[str]) -> Choice:
        """The choice of the narrowest pool that has evidence enough to make one."""
        tried = [recipe for recipe in candidates if recipe in self._recipes]
        if len(tried) < 2:
            return Choice(League(), (tried or candidates)[0], None, Tally(), None)
        for pool in league.lookup_order():
            choice = self._choose_within(pool, tried)
            met = sum(self.evidence.tally(pool, *pair).games for pair in combinations(tried, 2))
            if choice.proof or met >= SPLIT_GAMES:
                break
        return choice

    def _choose_within(self, league: League, recipes: list[str]) -> Choice:
        chosen = _cheapest_within(self.margin, self._contenders(league, recipes))
        strengths = self.strengths(league)
        tallies = {it: self.evidence.tally(league, chosen, it) for it in recipes if it != chosen}
        rival = max(tallies, key=lambda it: (tallies[it].games > 0, strengths[it]))
        return Choice(league, chosen, rival, tallies[rival], self._proof(league, chosen, rival))

    def _contenders(self, league: League, recipes: list[str]) -> dict[str, float]:
        """The recipes that no proof rules out, cheapest first, with their strengths."""
        proofs = [(loser, self._proof(league, winner, loser)) for winner, loser in permutations(recipes, 2)]
        unbeaten = set(recipes) - {loser for loser, proof in proofs if proof == "best"}
        unmatched = unbeaten - {loser for loser, proof in proofs if proof}
        strengths = self.strengths(league)
        return {it: strengths[it] for it in sorted(unmatched or unbeaten or recipes, key=self.price_rank)}

    def _likeliest_pool_weight(self) -> float:
        """High where the leagues' leads scatter no more than by chance, and low where they scatter more."""
        pooled = self.evidence.tallies(League())
        log_odds = -(np.log(_POOL_WEIGHTS / POOL_WEIGHT) ** 2) / 2
        for league in self._leagues:
            for pair, tally in self.evidence.tallies(league).items():
                whole = pooled[pair]
                variance = max(whole.variance() - whole.lead**2, 0.01) * (1 / tally.games + 1 / _POOL_WEIGHTS)
                if tally.games < whole.games:
                    log_odds -= (np.log(variance) + (tally.lead - whole.lead) ** 2 / variance) / 2
        return float(_POOL_WEIGHTS[log_odds.argmax()])

    def _widest_margin(self) -> float:
        """How far behind a cheaper recipe may be: the concession goes first where it costs least."""
        fields = [
            (max(self.strengths(league).values()), self._contenders(league, self._recipes))
            for league in self._leagues
        ]

        def conceded(margin: float) -> float:
            return sum(top - field[_cheapest_within(margin, field)] for top, field in fields)

        affordable = bisect_left(_MARGINS, CONCESSION * len(fields), key=conceded)
        return _MARGINS[max(affordable - 1, 0)]

    def _proof(self, league: League, recipe: str, over: str) -> Proof | None:
        tally = self.evidence.tally(league, recipe, over)
        if not tally.games:
            return None
        if self.price_rank(recipe) > self.price_rank(over):
            return "best" if is_better(tally) and not is_even(tally) else None
        return "best" if is_better(tally) else "equivalent_cheaper" if is_even(tally.flipped()) else None

    def _fit(self, league: League) -> np.ndarray:
        """Least squares on the league's leads, each weighed by its precision, pulled toward the pool."""
        if league not in self._strengths:
            size = len(self._recipes)
            pull = 2.0 if league == League() else 2.0 * self.pool_weight
            games, leads = np.eye(size) * pull, self._prior(league) * pull
            for (one, other), tally in self.evidence.tallies(league).items():
                signs = np.zeros(size)
                signs[self._recipes.index(one)], signs[self._recipes.index(other)] = 1, -1
                usual = self.evidence.tally(League(), one, other).variance()
                steadiness = usual / tally.variance(usual, POOL_WEIGHT)
                games += np.outer(signs, signs) * tally.games * steadiness
                leads += signs * (tally.wins - tally.losses) * steadiness
            self._strengths[league] = np.linalg.solve(games, leads)
        return self._strengths[league]

    def _prior(self, league: League) -> np.ndarray:
        """The nearest pool that knows more than this league does, so that no duel is counted twice over."""
        own = self.evidence.games(league)
        for pool in league.lookup_order()[1:]:
            if pool == League() or self.evidence.games(pool) > own:
                return self._fit(pool)
        return np.zeros(len(self._recipes))


def _cheapest_within(margin: float, strengths: dict[str, float]) -> str:
    top = max(strengths.values())
    return next(recipe for recipe, strength in strengths.items() if top - strength <= margin)
