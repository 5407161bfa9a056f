"""Bradley-Terry ratings on the Elo scale, with 95% intervals. Nothing here depends on the order of games."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from glyphlive.ranking.records import Meeting, Standing

Outcome = Literal["left", "right", "tie"]
Game = tuple[str, str, Outcome]
Floats = NDArray[np.float64]

MEAN_RATING = 1000.0
PRIOR_SD_POINTS = 800
POINTS_PER_LOGIT = 400 / math.log(10)

_PRIOR_PRECISION = (POINTS_PER_LOGIT / PRIOR_SD_POINTS) ** 2
_Z_95 = 1.959964
_SMALL_MOVE = 0.02  # logits
_MOST_STEPS = 100


@dataclass(frozen=True)
class Fit:
    """Strengths in logits, with a mean of zero, and their covariance."""

    strengths: Floats
    covariance: Floats


class _Posterior:
    """A tie is half a win each. The prior keeps an unbeaten model finite."""

    def __init__(self, count: int, meetings: Sequence[Meeting]) -> None:
        rows = [(m.higher, m.lower, m.wins, m.losses, m.ties) for m in meetings]
        self._count = count
        self._first, self._second, wins, losses, ties = np.array(rows, np.int64).reshape(-1, 5).T.copy()
        self._games, self._points = wins + losses + ties, wins + ties / 2

    def cost(self, strengths: Floats) -> float:
        """Minus the log density, give or take a constant. It is convex."""
        lead = self._leads(strengths)
        misfit = (self._games * np.logaddexp(0, lead) - self._points * lead).sum()
        return float(misfit + _PRIOR_PRECISION * (strengths @ strengths) / 2)

    def gradient(self, strengths: Floats) -> Floats:
        surplus = self._games * win_chance(self._leads(strengths)) - self._points
        up, down = (np.bincount(side, surplus, self._count) for side in (self._first, self._second))
        return np.asarray(up - down + _PRIOR_PRECISION * strengths)

    def curvature(self, strengths: Floats) -> Floats:
        chances = win_chance(self._leads(strengths))
        between = np.zeros((self._count, self._count))
        between[self._first, self._second] = self._games * chances * (1 - chances)
        between = between + between.T
        return np.asarray(np.diag(between.sum(axis=1) + _PRIOR_PRECISION) - between)

    def fit(self) -> Fit:
        """Newton's method, with each step halved until it helps."""
        strengths = np.zeros(self._count)
        for _ in range(_MOST_STEPS):
            step = np.linalg.solve(self.curvature(strengths), self.gradient(strengths))
            cost = self.cost(strengths)
            while np.abs(step).max() > 1e-4 and self.cost(strengths - step) > cost:
                step /= 2
            strengths = strengths - step
            if np.abs(step).max() < 1e-7:
                break
        # Only differences count, so the doubt about where everyone stands together is taken out.
        shared = 1 / (_PRIOR_PRECISION * self._count)
        return Fit(strengths, np.asarray(np.linalg.inv(self.curvature(strengths)) - shared))

    def interval(self, fit: Fit, index: int) -> tuple[float, float]:
        """Where the likelihood ratio rejects a strength, as the others move with it by their covariance.

        A symmetric interval would say that a model with ten wins and no losses might be the worst.
        """
        variance = fit.covariance[index, index]
        reach = _Z_95 * math.sqrt(variance)
        pace = self._leads(fit.covariance[index] / variance)
        # Most pairs hardly move, and for those the curvature at the peak is as good as the exact cost.
        moving = np.flatnonzero(np.abs(pace) > _SMALL_MOVE / reach)
        pace, games = pace[moving], self._games[moving]
        leads = fit.strengths[self._first[moving]] - fit.strengths[self._second[moving]]
        chances = win_chance(leads)
        stiffness = max(1 / variance - games @ (chances * (1 - chances) * pace**2), 0)

        def end(shift: float) -> float:
            for _ in range(_MOST_STEPS):
                moved = leads + shift * pace
                rises = np.logaddexp(0, moved) - np.logaddexp(0, leads) - chances * pace * shift
                rise = games @ rises + stiffness * shift**2 / 2
                slope = games @ ((win_chance(moved) - chances) * pace) + stiffness * shift
                step = (rise - _Z_95**2 / 2) / slope
                shift -= step
                if abs(step) < 1e-3:
                    break
            return float(fit.strengths[index] + shift)

        return end(-reach), end(reach)

    def _leads(self, strengths: Floats) -> Floats:
        return strengths[self._first] - strengths[self._second]


def win_chance(lead: Floats) -> Floats:
    return np.asarray((1 + np.tanh(lead / 2)) / 2)


def fit(count: int, meetings: Sequence[Meeting]) -> Fit:
    """Each pair of the `count` players meets at most once in the list, and may not meet at all."""
    return _Posterior(count, meetings).fit()


def rate(games: Iterable[Game]) -> tuple[list[Standing], list[Meeting]]:
    """Standings, best first, and every pair's record. Nobody may play themselves."""
    counts = Counter(games)
    names = sorted({name for left, right, _ in counts for name in (left, right)})
    if not names:
        return [], []
    posterior = _Posterior(len(names), _meetings(counts, names))
    fitted = posterior.fit()
    standings = []
    for index, name in enumerate(names):
        rating, low, high = map(_points, (fitted.strengths[index], *posterior.interval(fitted, index)))
        standings.append(Standing(name=name, rating=rating, low=low, high=high, games=0))
    standings.sort(key=lambda standing: -standing.rating)
    meetings = _meetings(counts, [standing.name for standing in standings])
    for meeting in meetings:
        _add_record(standings[meeting.higher], meeting.wins, meeting.losses, meeting.ties)
        _add_record(standings[meeting.lower], meeting.losses, meeting.wins, meeting.ties)
    return standings, meetings


def _meetings(counts: Mapping[Game, int], names: Sequence[str]) -> list[Meeting]:
    places = {name: place for place, name in enumerate(names)}
    records: dict[tuple[int, int], list[int]] = {}
    for (left, right, outcome), count in counts.items():
        one, other = places[left], places[right]
        record = records.setdefault((min(one, other), max(one, other)), [0, 0, 0])
        record[2 if outcome == "tie" else (outcome == "left") != (one < other)] += count
    return [Meeting(*pair, *record) for pair, record in sorted(records.items())]


def _add_record(standing: Standing, wins: int, losses: int, ties: int) -> None:
    standing.wins += wins
    standing.losses += losses
    standing.ties += ties
    standing.games += wins + losses + ties


def _points(strength: float) -> float:
    return round(MEAN_RATING + POINTS_PER_LOGIT * float(strength), 2)
