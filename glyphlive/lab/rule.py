"""What a head-to-head record proves about two recipes. docs/lab-policy.md explains the numbers."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

BAYES_FACTOR = 10
EVEN_BOUND = 0.2
EVEN_PROBABILITY = 0.9
EVEN_LEAD = 0.1
"""A lead is wins minus losses per duel. However many duels there are, this much is never called even."""

_GRID = (np.arange(400) + 0.5) / 400


class Tally(NamedTuple):
    """One recipe's record against another."""

    wins: int = 0
    losses: int = 0
    ties: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.losses + self.ties

    @property
    def lead(self) -> float:
        return (self.wins - self.losses) / self.games if self.games else 0.0

    def variance(self, prior: float = 0.5, prior_games: int = 2) -> float:
        """About that of one duel's lead: the share of duels not tied, drawn toward a prior share."""
        return (self.wins + self.losses + prior * prior_games) / (self.games + prior_games)

    def flipped(self) -> "Tally":
        return Tally(self.losses, self.wins, self.ties)

    def __str__(self) -> str:
        return f"{self.wins}–{self.losses}" + (f" with {self.ties} tied" if self.ties else "")


def is_better(tally: Tally) -> bool:
    """Whether the duels that were not tied favour some win rate over a coin by the Bayes factor."""
    wins, losses = tally.wins, tally.losses
    log_evidence = math.lgamma(wins + 1) + math.lgamma(losses + 1) - math.lgamma(wins + losses + 2)
    return wins > losses and log_evidence + (wins + losses) * math.log(2) >= math.log(BAYES_FACTOR)


def is_even(dearer: Tally) -> bool:
    """Whether the dearer recipe's lead is surely too small to pay for. Ties alone prove nothing: a recipe
    that ties most duels and wins the rest is far better."""
    return dearer.lead < EVEN_LEAD and chance_lead_below(dearer, EVEN_BOUND) >= EVEN_PROBABILITY


@lru_cache(maxsize=65_536)
def chance_lead_below(tally: Tally, bound: float) -> float:
    """P(P(win) − P(loss) < bound) under Dirichlet(wins + 1, losses + 1, ties + 1).

    The lead is decided × (2 × won − 1), where the share of duels decided and the share of those won are
    independent Betas, so one sum over a grid gives it.
    """
    decided = _beta_masses(tally.wins + tally.losses + 2, tally.ties + 1)
    won = _beta_masses(tally.wins + 1, tally.losses + 1)
    return float(decided @ np.interp((1 + bound / _GRID) / 2, _GRID, np.cumsum(won) - won / 2, right=1))


def _beta_masses(alpha: int, beta: int) -> np.ndarray:
    log_density = (alpha - 1) * np.log(_GRID) + (beta - 1) * np.log1p(-_GRID)
    density: np.ndarray = np.exp(log_density - log_density.max())
    density /= density.sum()
    return density
