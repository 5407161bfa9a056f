"""The channel's choices: which pair is worth a duel, and whether today's share of the budget allows it."""

import calendar
from collections.abc import Sequence
from datetime import date
from itertools import combinations
from random import Random

from msgspec import Struct

from glyphlive.models.ledger import Spend
from glyphlive.ranking.ratings import fit, win_chance
from glyphlive.ranking.records import Leaderboard


class Day(Struct, frozen=True):
    """A day in UTC, as the spend cap's month is."""

    date: date
    spent_before_usd: float  # this month, when the channel first looked that day

    def allows(self, duel_usd: float, spend: Spend) -> bool:
        """Each day gets an equal part of what is left, so a quiet day's part goes to those that follow."""
        days = calendar.monthrange(self.date.year, self.date.month)[1]
        share_usd = (spend.cap_usd - self.spent_before_usd) / (days - self.date.day + 1)
        today_usd = spend.spent_usd - self.spent_before_usd
        if duel_usd == 0 or today_usd + duel_usd <= share_usd:
            return True
        # A duel that is dearer than a day's part is played once enough days have been saved up for it.
        return today_usd <= 0 and spend.spent_usd <= spend.cap_usd * (self.date.day - 1) / days


def least_sure_first(models: Sequence[str], board: Leaderboard, chance: Random) -> list[tuple[str, str]]:
    """Every pair, by what one more duel would teach: the doubt about their gap, times that about who wins."""
    places = {standing.name: place for place, standing in enumerate(board.standings)}
    for model in models:
        places.setdefault(model, len(places))
    fitted = fit(len(places), board.meetings)
    variances = fitted.covariance.diagonal()
    gap_variances = variances[:, None] + variances - 2 * fitted.covariance
    chances = win_chance(fitted.strengths[:, None] - fitted.strengths)
    lessons = (gap_variances * chances * (1 - chances)).round(6)
    pairs = list(combinations(models, 2))
    chance.shuffle(pairs)
    return sorted(pairs, key=lambda pair: -lessons[places[pair[0]], places[pair[1]]])
