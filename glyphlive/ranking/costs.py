"""What answers, and whole tournaments, are going to cost."""

from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

from glyphlive.duel.bout import Venue
from glyphlive.duel.compose import new_call
from glyphlive.duel.records import Contestant, Kind
from glyphlive.errors import ProviderError, Refused
from glyphlive.ranking.draw import Draw
from glyphlive.ranking.plans import Tournament
from glyphlive.ranking.records import Leaderboard
from glyphlive.wording import counted, dollars


class Price(NamedTuple):
    """Of one answer."""

    likely_usd: float  # the model's mean so far; with no history, the same as `full_usd`
    full_usd: float  # with its whole token budget used, which is what the gate reserves


class Estimate(Struct, kw_only=True):
    fewest_duels: int
    most_duels: int  # if every match of a knockout goes to its last tie-break
    likely_usd: float  # of the fewest duels
    high_usd: float  # of the most duels, with every answer and repair using its whole token budget
    left_usd: float  # under this month's cap
    summary: str


async def full_price_usd(venue: Venue, kind: Kind, contestant: Contestant, prompt: str) -> float:
    """Nothing for a script, a local model, or a call that could not be sent."""
    if contestant.model is None:
        return 0
    try:
        target = await venue.gate.target(contestant.model)
    except (ProviderError, Refused):
        return 0
    budget = target.budget(contestant.max_tokens, contestant.thinking)
    _, call = new_call(contestant, venue.rigs[kind].task(prompt), budget)
    return await venue.gate.worst_case_usd(call)


async def prices(
    venue: Venue, board: Leaderboard, contestants: Mapping[str, Contestant], prompt: str
) -> dict[str, Price]:
    means_usd = {standing.name: standing.cost_usd for standing in board.standings}
    found = {}
    for name, contestant in contestants.items():
        full_usd = await full_price_usd(venue, board.kind, contestant, prompt)
        found[name] = Price(min(means_usd.get(name) or full_usd, full_usd), full_usd)
    return found


async def estimate(venue: Venue, board: Leaderboard, tournament: Tournament) -> Estimate:
    """Of the duels still to play."""
    draw, plan = Draw(tournament), tournament.plan
    each = (await prices(venue, board, tournament.active, max(tournament.prompts, key=len))).values()
    full_usd = sorted(price.full_usd for price in each)
    dearest_duel_usd = sum(full_usd[-2:]) if plan.format == "knockout" else 2 * fmean(full_usd)
    likely_usd = draw.fewest_left * 2 * fmean(price.likely_usd for price in each)
    high_usd = draw.most_left * dearest_duel_usd * (2 if plan.repair else 1)
    spend = await venue.gate.spend()
    left_usd = max(spend.cap_usd - spend.spent_usd, 0)
    return Estimate(
        fewest_duels=draw.fewest_left,
        most_duels=draw.most_left,
        likely_usd=likely_usd,
        high_usd=high_usd,
        left_usd=left_usd,
        summary=f"{_duels(draw)}. {_money(likely_usd, high_usd, left_usd)}",
    )


def _duels(draw: Draw) -> str:
    if draw.fewest_left != draw.most_left:
        return f"{draw.fewest_left:,} to {draw.most_left:,} duels"
    return counted(draw.most_left, "duel")


def _money(likely_usd: float, high_usd: float, left_usd: float) -> str:
    if high_usd == 0:
        return "It costs nothing."
    likely = f"About {dollars(likely_usd)}, or " if dollars(likely_usd) != dollars(high_usd) else ""
    pause = " It will pause if it reaches the cap." if high_usd > left_usd else ""
    return (
        f"{likely}{dollars(high_usd)} if every answer uses its whole token budget. "
        f"{dollars(left_usd)} is left under this month's cap.{pause}"
    )
