"""Made-up results with known strengths, for the tests and benchmarks of ratings."""

import secrets
import sqlite3
from contextlib import closing
from random import Random

from glyphlive import store
from glyphlive.duel.records import Attempt, Contestant, Corner, Corners, Duel, DuelRequest, Measures
from glyphlive.duel.verdict import decide

FAILED_ATTEMPT = Attempt(status="COMPILE_ERROR", code="x", detail=None, log=None, error_lines=[])


def simulated(ratings, games, seed=0, tie_rate=0.0):
    """Games between random pairs of {name: Elo rating}. Ties leave each side's expected points unchanged."""
    chance, names = Random(seed), list(ratings)
    for _ in range(games):
        left, right = chance.sample(names, 2)
        expected = 1 / (1 + 10 ** ((ratings[right] - ratings[left]) / 400))
        tie, draw = tie_rate * 4 * expected * (1 - expected), chance.random()
        yield left, right, "tie" if draw < tie else "left" if draw < expected + tie / 2 else "right"


def corner(name, works=True, **fields):
    usual = {"source": "model", "status": "OK" if works else "ERROR", "nonce": secrets.token_hex(8)}
    return Corner(name=name, measures=Measures(works=works), **usual | fields)


def duel(a, b, vote=None, kind="terminal", **fields):
    """A finished duel, with the verdict that the product gives it. A corner may be just a name."""
    corners = Corners(*(corner(side) if isinstance(side, str) else side for side in (a, b)))
    made = Duel(
        id=secrets.token_hex(6),
        kind=kind,
        phase="done",
        prompt="Draw.",
        corners=corners,
        created_at=0,
        **fields,
    )
    if vote:
        made.votes = {"a": 0, "b": 0, "tie": 0, "both_bad": 0} | {vote: 7}
    made.verdict = decide(made)
    return made


def season(models, duels, kind="terminal", seed=0):
    """Duels among {name: (rating, cost in USD)}, in which the weaker also fail more often."""
    chance = Random(seed)

    def answer(name):
        rating, cost_usd = models[name]
        failed, repaired = (chance.random() < (1400 - rating) / 2500 for _ in range(2))
        made = corner(name, not failed, cost_usd=cost_usd, answer_s=chance.uniform(0.5, 1.5) * rating / 100)
        if kind != "terminal":
            made.status = "COMPILE_ERROR" if failed else "OK"
            made.repaired_from = FAILED_ATTEMPT if repaired else None
        return made

    for left, right, outcome in simulated(
        {name: model[0] for name, model in models.items()}, duels, seed, 0.15
    ):
        yield duel(answer(left), answer(right), {"left": "a", "right": "b", "tie": "tie"}[outcome], kind)


def store_duels(path, duels):
    """In one transaction, as thousands of saves would take minutes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    store.Store(path).close()
    with closing(sqlite3.connect(path, timeout=10)) as db, db:
        for made in duels:
            contestants = (Contestant(model=side.name) for _, side in made.corners.items())
            store._put_duel(db, made, DuelRequest(*contestants, made.kind))
