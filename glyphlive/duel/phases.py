"""The duel's state machine. It does no I/O, and takes time and chance as arguments."""

from collections import Counter
from random import Random

from msgspec.structs import replace

from glyphlive import limits
from glyphlive.duel.prompts import PRESETS
from glyphlive.duel.records import CHOICES, Choice, Contestant, Corner, Corners, Duel, DuelRequest, Phase
from glyphlive.duel.verdict import decide
from glyphlive.errors import BadInput, Conflict, TooLarge

NEXT: dict[Phase, set[Phase]] = {
    "queued": {"composing", "cancelled"},
    "composing": {"ready", "cancelled"},
    "ready": {"running", "composing", "voting", "cancelled"},
    "running": {"voting", "done", "composing", "ready", "cancelled"},
    "voting": {"done", "cancelled"},
    "done": {"queued"},  # for the repair of a duel that took no votes
    "cancelled": set(),
}


def check(request: DuelRequest) -> None:
    if request.prompt is not None:
        if not request.prompt.strip():
            raise BadInput("The prompt is empty. Write one, or leave it out to get the default.")
        _check_size("prompt", request.prompt, limits.PROMPT_BYTES)
    for side, contestant in (("a", request.a), ("b", request.b)):
        given = [
            value for value in (contestant.model, contestant.house, contestant.script) if value is not None
        ]
        if len(given) != 1:
            raise BadInput(f"Corner {side} needs exactly one of `model`, `house` and `script`.")
        if not given[0].strip():
            raise BadInput(f"Corner {side} is empty. Give it a model, a house script or some code.")
        if contestant.script is not None:
            _check_size(f"script of corner {side}", contestant.script, limits.SCRIPT_BYTES)
        else:
            _check_size(f"name in corner {side}", given[0], 1024)


def _check_size(what: str, text: str, limit_bytes: int) -> None:
    if len(text.encode(errors="replace")) > limit_bytes:
        raise TooLarge(f"The {what} is over the limit of {limit_bytes // 1024} kB. Shorten it.")


def swaps_sides(request: DuelRequest, chance: Random) -> bool:
    return request.blind and chance.random() < 0.5


def new_duel(duel_id: str, request: DuelRequest, now: float) -> Duel:
    return Duel(
        id=duel_id,
        kind=request.kind,
        phase="queued",
        prompt=request.prompt or PRESETS[request.kind][0].prompt,
        corners=Corners(empty_corner(request.a), empty_corner(request.b)),
        created_at=now,
        blind=request.blind,
        hold=request.hold,
        vote_s=request.vote_s,
        repair=request.repair or ("off" if request.kind == "terminal" else "manual"),
    )


def empty_corner(contestant: Contestant) -> Corner:
    if contestant.model:
        return Corner(name=contestant.model, source="model")
    if contestant.house:
        return Corner(name=f"house/{contestant.house}", source="house")
    return Corner(name=(contestant.name or "").strip() or "pasted script", source="script")


def unplayed(corner: Corner) -> Corner:
    """The corner's answer, without anything that came of running it."""
    return replace(
        corner, status=None, detail=None, cure=None, error_lines=[], exit_code=None, bytes=None, sha256=None,
        duration_s=None, throttled=False, log=None, renderer=None, recorded=False, playable=False,
        repairable=False, measures=None,
    )  # fmt: skip


def kept(corner: Corner) -> Corner:
    """What of a corner need not be asked for, or paid for, again."""
    if corner.status in ("NO_CODE", "TRUNCATED"):
        return replace(corner)
    if corner.call_failed or corner.code is None:
        return Corner(name=corner.name, source=corner.source)
    return unplayed(corner)


def enter(duel: Duel, phase: Phase, closes_at: float | None = None) -> None:
    if phase != duel.phase and phase not in NEXT[duel.phase]:
        raise Conflict(f"A duel that is {duel.phase} cannot become {phase}.")
    duel.phase, duel.closes_at = phase, closes_at
    if phase in ("voting", "cancelled"):
        duel.corners.a.repairable = duel.corners.b.repairable = False


def require(duel: Duel, action: str, *allowed: Phase) -> None:
    if duel.phase not in allowed:
        raise Conflict(f"This duel is {duel.phase}; it can be {action} only when {' or '.join(allowed)}.")


def finish(duel: Duel, votes: Counter[Choice]) -> None:
    enter(duel, "done")
    _count(duel, votes)
    duel.verdict = decide(duel)


def cancel(duel: Duel, votes: Counter[Choice]) -> None:
    enter(duel, "cancelled")
    if votes:
        _count(duel, votes)


def _count(duel: Duel, votes: Counter[Choice]) -> None:
    if duel.blind:
        duel.votes = {choice: votes[choice] for choice in CHOICES}
