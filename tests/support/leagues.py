"""Simulated leagues whose true gaps are known, played through the lab's own scheduler and decision rule."""

import csv
import itertools
import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from glyphlive.lab.evidence import Evidence
from glyphlive.lab.records import League
from glyphlive.lab.schedule import least_sure
from glyphlive.lab.standings import Price, Standings

RECIPES = ["dear", "cheap"]
PRICES = {"dear": Price(0.01, 1), "cheap": Price(0.001, 1)}
DUELS_A_ROUND = 20
GSM8K = Path(__file__).parents[3] / "shared" / "data" / "gsm8k"
STRONGER, WEAKER = "gpt-4-1106-preview", "mistralai/Mixtral-8x7B-Instruct-v0.1"


class Subject(NamedTuple):
    """Two recipes' accuracies, and a function giving whether each got the next task right."""

    dear: float
    cheap: float
    draw: Callable[[], tuple[bool, bool]]


class Result(NamedTuple):
    accuracy: float  # as a share of always using the dearer, better recipe
    dear_calls: float


def subjects(rng: random.Random, low_gap: float, high_gap: float, count: int = 40) -> list[Subject]:
    """The dearer recipe is 70-95% right. The cheaper trails it by a gap, and alone gets 4% right."""

    def subject() -> Subject:
        dear, gap = rng.uniform(0.70, 0.95), rng.uniform(low_gap, high_gap)
        only_cheap = 0.04
        only_dear = only_cheap + gap
        kinds = [(True, True), (True, False), (False, True), (False, False)]
        shares = [dear - only_dear, only_dear, only_cheap, 1 - dear - only_cheap]
        return Subject(dear, dear - gap, lambda: rng.choices(kinds, shares)[0])

    return [subject() for _ in range(count)]


def play(world: list[Subject], duels_a_league: int, *, adaptive: bool) -> list[str]:
    """Each league's routed recipe, after the same number of duels in all, spread evenly or adaptively."""
    leagues = {League(f"subject-{number}", "general", "middle"): it for number, it in enumerate(world)}
    evidence, tasks = Evidence(), itertools.count()

    def duel(league: League) -> None:
        dear, cheap = leagues[league].draw()
        evidence.add(
            league, str(next(tasks)), "dear", "cheap", "tie" if dear == cheap else "a" if dear else "b"
        )

    if adaptive:
        fields, sizes = dict.fromkeys(leagues, RECIPES), dict.fromkeys(leagues, 1)
        for left in range(duels_a_league * len(leagues), 0, -DUELS_A_ROUND):
            wanted = least_sure(Standings(evidence, PRICES), fields, sizes, Counter(), lambda *_: True)
            for league, _ in list(itertools.islice(wanted, min(left, DUELS_A_ROUND))):
                duel(league)
    else:
        for league in [*leagues] * duels_a_league:
            duel(league)
    standings = Standings(evidence, PRICES)
    return [standings.choose(league, RECIPES).recipe for league in leagues]


def score(world: list[Subject], routes: list[str]) -> Result:
    right = fmean(it.dear if route == "dear" else it.cheap for it, route in zip(world, routes, strict=True))
    return Result(right / fmean(it.dear for it in world), routes.count("dear") / len(routes))


def simulate(low_gap: float, high_gap: float, *, adaptive: bool, seeds: range) -> Result:
    worlds = [subjects(random.Random(seed), low_gap, high_gap) for seed in seeds]
    results = [score(world, play(world, 30, adaptive=adaptive)) for world in worlds]
    return Result(*map(fmean, zip(*results, strict=True)))


def read_rows(path: Path = GSM8K / "responses.csv") -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_marks(path: Path = GSM8K / "responses.csv") -> list[tuple[bool, bool]]:
    """For each question, whether the stronger and the weaker model got it right."""
    return [(row[STRONGER] == "True", row[WEAKER] == "True") for row in read_rows(path)]


def share_routed_to_the_weaker(marks: list[tuple[bool, bool]], trials: int) -> float:
    """Of seeded trials of 30 duels on distinct questions, where the weaker model is the cheaper."""
    drawn = (iter(random.Random(seed).sample(marks, 30)) for seed in range(trials))
    return fmean(play([Subject(0, 0, it.__next__)], 30, adaptive=False) == ["cheap"] for it in drawn)
