"""The blind pick: the queue of undecided duels, the user's choice, and taking it back."""

import hashlib
from typing import Annotated, Literal

from msgspec import Meta, Struct

from glyphlive.errors import Conflict, NotFound
from glyphlive.lab import policy
from glyphlive.lab.evidence import outcome_of
from glyphlive.lab.files import DUELS, PICKS, Lab
from glyphlive.lab.recipes import read_recipes
from glyphlive.lab.records import Duel, League, Letter, Pick, Policy, Unblinding, Winner
from glyphlive.lab.survey import Survey
from glyphlive.vault import now_ms

Choice = Literal["left", "right", "tie"]


class BlindPair(Struct, frozen=True, kw_only=True):
    """Nothing here says which recipe wrote which answer."""

    duel: str
    league: League
    prompt: str
    expected: str | None
    left: str
    right: str
    note: str | None  # why the lower rungs passed it up


class Queue(Struct, frozen=True):
    waiting: int
    pairs: list[BlindPair]


class Picked(Struct, frozen=True, forbid_unknown_fields=True):
    duel: str
    choice: Choice
    ms: Annotated[float, Meta(ge=0, le=1e12)] = 0


class Named(Struct, frozen=True, kw_only=True):
    side: Letter
    recipe: str
    name: str
    model: str
    cost_usd: float
    ms: float


class Reveal(Struct, frozen=True, kw_only=True):
    duel: str
    choice: Choice
    left: Named
    right: Named
    route_before: str | None
    route_after: str | None
    unblinding: Unblinding


def next_pairs(lab: Lab, count: int) -> Queue:
    pending = Survey(lab).pending()
    return Queue(len(pending), [_blind(duel) for duel in pending[:count]])


def pick(lab: Lab, picked: Picked) -> Reveal:
    """Records the route as it stood before this pick, so that no pick is scored against its own effect."""
    league = Survey(lab).league_of(duel := _duel(lab, picked.duel))
    left, right = _letters(duel)
    winner: Winner = "tie" if picked.choice == "tie" else left if picked.choice == "left" else right
    with lab.vault.lock():
        if outcome_of(_duel(lab, duel.id), lab.picks()) != "pending":
            raise Conflict("That duel has been decided already.")
        before = _routed(policy.in_force(lab), league)
        lab.vault.append(PICKS, Pick(now_ms(), duel.id, winner, left, round(picked.ms), before or ""))
        lab.amend(DUELS, Duel, {duel.id: {"outcome": winner, "decided_by": "pick"}})
        after = policy.rebuild(lab)
    return Reveal(
        duel=duel.id,
        choice=picked.choice,
        left=_named(lab, duel, left),
        right=_named(lab, duel, right),
        route_before=before,
        route_after=_routed(after, league),
        unblinding=after.unblinding,
    )


def undo(lab: Lab, duel_id: str | None) -> BlindPair:
    """Puts a duel back in the queue; by default the one picked last."""
    with lab.vault.lock():
        picks = lab.picks()
        duel_id = duel_id or next((it for it in reversed(list(picks)) if it in lab.duels()), None)
        if duel_id is None or duel_id not in picks:
            raise NotFound("There is no pick to undo.")
        duel = _duel(lab, duel_id)
        if duel.decided_by == "pick":
            lab.amend(DUELS, Duel, {duel.id: {"outcome": "pending", "decided_by": "none"}})
        lab.drop_lines(PICKS, Pick, lambda it: it.duel == duel.id)
        policy.rebuild(lab)
    return _blind(duel)


def _duel(lab: Lab, duel_id: str) -> Duel:
    if (duel := lab.duels().get(duel_id)) is None:
        raise NotFound(f"There is no duel {duel_id[:64]}.")
    return duel


def _letters(duel: Duel) -> tuple[Letter, Letter]:
    """Left and right, by a coin that the duel's random id tosses, so every process shows the same sides."""
    return ("a", "b") if hashlib.sha256(duel.id.encode()).digest()[0] % 2 else ("b", "a")


def _blind(duel: Duel) -> BlindPair:
    left, right = map(duel.side, _letters(duel))
    return BlindPair(
        duel=duel.id,
        league=duel.league,
        prompt=duel.task.prompt,
        expected=duel.task.expected,
        left=left.reply,
        right=right.reply,
        note=duel.why,
    )


def _named(lab: Lab, duel: Duel, letter: Letter) -> Named:
    side = duel.side(letter)
    recipe = next((it for it in read_recipes(lab).records if it.id == side.recipe), None)
    return Named(
        side=letter,
        recipe=side.recipe,
        name=recipe.name if recipe else side.recipe,
        model=side.model or (recipe.model if recipe else ""),
        cost_usd=side.cost_usd,
        ms=side.ms,
    )


def _routed(in_force: Policy, league: League) -> str | None:
    route = in_force.route_for(league)
    return route.recipe if route and route.recipe else None
