"""What a tournament is asked to be, and all that is stored of it. The bracket follows from these."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from glyphlive.disk import read_text
from glyphlive.duel import phases
from glyphlive.duel.prompts import PRESETS
from glyphlive.duel.records import Contestant, DuelRequest, Kind
from glyphlive.errors import BadInput, TooLarge
from glyphlive.ranking.ratings import MEAN_RATING
from glyphlive.ranking.records import Format, State

ENTRANTS = 64
DUELS = 2_000
PROMPTS = 100
BEST_OF = 15


class Plan(Struct, frozen=True, forbid_unknown_fields=True):
    entrants: list[Contestant]
    format: Format = "round_robin"
    kind: Kind = "terminal"
    prompts: list[str] = []  # text, or a preset's title; none means every preset
    best_of: Annotated[int, Meta(ge=1, le=BEST_OF)] = 1
    seeding: Literal["rating", "given"] = "rating"
    vote_s: Annotated[float, Meta(gt=0, le=86_400)] = 30
    repair: bool = False


class Amendment(Struct, frozen=True, forbid_unknown_fields=True):
    """The cures for an entrant that cannot answer."""

    without: list[str] = []
    max_tokens: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None


class Tournament(Struct, kw_only=True):
    """A slot is a duel's place in the draw, as ROUND.MATCH.GAME."""

    id: str
    plan: Plan
    created_at: float
    entrants: dict[str, Contestant]  # by name, in seed order
    prompts: list[str]
    live: bool = False  # blind, with the crowd voting
    state: State = "paused"
    problem: str | None = None  # why it paused itself; for the presenter alone
    withdrawn: list[str] = []
    duels: dict[str, str] = {}  # the latest duel of each slot
    winners: dict[str, str | None] = {}  # of each decided slot; None is a tie
    costs_usd: dict[str, float] = {}  # by nonce, so that an answer carried over counts once

    @property
    def active(self) -> dict[str, Contestant]:
        return {name: entrant for name, entrant in self.entrants.items() if name not in self.withdrawn}

    def request(self, first: str, second: str, prompt: str) -> DuelRequest:
        plan, corners = self.plan, (self.entrants[first], self.entrants[second])
        repair: Literal["auto", "off"] = "auto" if plan.repair else "off"
        return DuelRequest(*corners, plan.kind, prompt, blind=self.live, vote_s=plan.vote_s, repair=repair)


def new_tournament(tournament_id: str, plan: Plan, ratings: Mapping[str, float], now: float) -> Tournament:
    """Raises BadInput or TooLarge for a plan that cannot be played."""
    prompts = spelled_out(plan.prompts, plan.kind)
    _check(plan, prompts)
    entrants = {phases.empty_corner(entrant).name: entrant for entrant in plan.entrants}
    if plan.seeding == "rating":
        entrants = dict(sorted(entrants.items(), key=lambda entry: -ratings.get(entry[0], MEAN_RATING)))
    return Tournament(id=tournament_id, plan=plan, created_at=now, entrants=entrants, prompts=prompts)


def spelled_out(prompts: Iterable[str], kind: Kind) -> list[str]:
    presets = {preset.title.casefold(): preset.prompt for preset in PRESETS[kind]}
    return [presets.get(prompt.strip().casefold(), prompt) for prompt in prompts] or list(presets.values())


def read_prompts(path: Path) -> list[str]:
    """One a line. Empty lines and code fences are passed over."""
    lines = read_text(path).split("\n")
    if prompts := [line.strip() for line in lines if line.strip() and not line.startswith("```")]:
        return prompts
    raise BadInput(f"{path} holds no prompt. Write one on each line.")


def _check(plan: Plan, prompts: list[str]) -> None:
    count = len(plan.entrants)
    if count < 2:
        raise BadInput("A tournament needs at least two entrants.")
    if count > ENTRANTS or len(prompts) > PROMPTS:
        raise TooLarge(f"A tournament takes at most {ENTRANTS} entrants and {PROMPTS} prompts.")
    if plan.format == "round_robin":
        if plan.best_of != 1:
            raise BadInput("Best-of is for a knockout. In a round robin each pair plays every prompt once.")
        if (duels := count * (count - 1) // 2 * len(prompts)) > DUELS:
            raise TooLarge(f"That makes {duels:,} duels, over the limit of {DUELS:,}. Use fewer prompts.")
    for number, entrant in enumerate(plan.entrants, 1):
        try:
            phases.check(DuelRequest(entrant, entrant))
        except BadInput:
            raise BadInput(f"Entrant {number} needs exactly one of `model`, `house` and `script`.") from None
    for prompt in prompts:
        phases.check(DuelRequest(plan.entrants[0], plan.entrants[1], prompt=prompt))
    [(name, times)] = Counter(phases.empty_corner(entrant).name for entrant in plan.entrants).most_common(1)
    if times > 1:
        raise BadInput(f"{name} is entered {times} times. Each entrant needs a name of its own.")
