"""Stored duels, summed up as leaderboards."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, median

from glyphlive.duel.records import Corner, Duel, Kind
from glyphlive.duel.verdict import voids, works
from glyphlive.models.calls import NO_KEY
from glyphlive.ranking.ratings import Game, Outcome, rate
from glyphlive.ranking.records import Leaderboard, Standing, Tally
from glyphlive.store import finished_duels

_OUTCOMES: dict[str, Outcome] = {"a": "left", "b": "right", "tie": "tie"}
_COMPILED = ("OK", "BLANK", "STATIC")


def stored_leaderboards(history: Path, kind: Kind) -> dict[bool, Leaderboard]:
    """Blocks, so servers call it in a worker."""
    return leaderboards(finished_duels(history, kind), kind)


def leaderboards(duels: Iterable[Duel], kind: Kind) -> dict[bool, Leaderboard]:
    """By whether only the audience's verdicts count."""
    fresh = [duel for duel in duels if duel.label is None]
    answers, games = _answers(fresh), _games(fresh)
    tallies = [tally for name in sorted(answers) if (tally := _tally(name, answers[name], kind))]
    boards = {}
    for audience_only in (False, True):
        counted = [(game, rung) for game, rung in games if rung == "audience" or not audience_only]
        standings, meetings = rate(game for game, _ in counted)
        for standing in standings:
            _describe(standing, answers[standing.name])
        boards[audience_only] = Leaderboard(
            kind=kind,
            audience_only=audience_only,
            standings=standings,
            meetings=meetings,
            tallies=tallies,
            decided_by=dict(Counter(rung for _, rung in counted)),
        )
    return boards


def _answers(duels: Sequence[Duel]) -> dict[str, list[Corner]]:
    """Each model's answers. One that was carried over from a void duel keeps its nonce, and counts once."""
    answers: defaultdict[str, dict[str, Corner]] = defaultdict(dict)
    for duel in duels:
        for side, corner in duel.corners.items():
            if corner.source == "model":
                answers[corner.name][corner.nonce or duel.id + side] = corner
    return {name: list(corners.values()) for name, corners in answers.items()}


def _games(duels: Sequence[Duel]) -> list[tuple[Game, str]]:
    """One game, and the rung that decided it, for each pair of answers by two different models."""
    games: dict[frozenset[str], tuple[Game, str]] = {}
    for duel in duels:
        a, b, verdict = duel.corners.a, duel.corners.b, duel.verdict
        if verdict and verdict.rung and a.source == b.source == "model" and a.name != b.name:
            answers = frozenset((a.nonce or duel.id, b.nonce or duel.id))
            games[answers] = (a.name, b.name, _OUTCOMES[verdict.winner]), verdict.rung
    return list(games.values())


def _describe(standing: Standing, answers: Sequence[Corner]) -> None:
    sent = [corner for corner in answers if corner.status != "REFUSED" and corner.detail != NO_KEY]
    own = [corner for corner in sent if not voids(corner)]
    times_s = [corner.answer_s for corner in own if corner.answer_s is not None]
    costs_usd = [corner.cost_usd for corner in own if corner.cost_usd is not None]
    standing.provider_error_rate = _mean([corner.status == "PROVIDER_ERROR" for corner in sent])
    standing.failure_rate = _mean([not works(corner) for corner in own])
    standing.answer_s = round(median(times_s), 3) if times_s else None
    standing.cost_usd = _mean(costs_usd)
    standing.cost_estimated = any(corner.cost_estimated for corner in own)


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 9) if values else None


def _tally(name: str, answers: Sequence[Corner], kind: Kind) -> Tally | None:
    own = [corner for corner in answers if not voids(corner)]
    good = [corner for corner in own if (works(corner) if kind == "terminal" else corner.status in _COMPILED)]
    repaired = sum(corner.repaired_from is not None for corner in good)
    return Tally(name, len(good) - repaired, repaired, len(own) - len(good)) if own else None
