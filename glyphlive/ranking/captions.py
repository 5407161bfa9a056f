"""A leaderboard's figures in words, for terminals."""

from collections.abc import Callable

from glyphlive.ranking.records import Standing
from glyphlive.wording import dollars

Figures = dict[str, Callable[[Standing], str]]
"""By their columns' titles, the most telling first."""

RECORD: Figures = {
    "rating": lambda s: f"{s.rating:.0f}",
    "95% interval": lambda s: f"{s.low:.0f} to {s.high:.0f}",
    "W-L-T": lambda s: s.record,
}
ANSWERS: Figures = {
    "failed": lambda s: "n/a" if s.failure_rate is None else f"{s.failure_rate:.0%}",
    "answer": lambda s: "n/a" if s.answer_s is None else f"{s.answer_s:.1f} s",
    "cost": lambda s: "n/a" if s.cost_usd is None else "~" * s.cost_estimated + dollars(s.cost_usd),
    "errors": lambda s: "n/a" if s.provider_error_rate is None else f"{s.provider_error_rate:.0%}",
}
