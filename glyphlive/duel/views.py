"""What each kind of reader may see of a duel. Every view is a copy, so it stays as it was when taken."""

from collections.abc import Callable

from msgspec.structs import replace

from glyphlive.duel.records import Attempt, Corner, Corners, Duel, Side, Status

SUMMARY_PROMPT_CHARS = 300

# Real details can name a model or quote its code, so a blind duel gets these.
BLIND_DETAILS: dict[Status, str] = {
    "ERROR": "It ended with an error.",
    "TIMEOUT": "It ran out of time.",
    "VIOLATION": "It broke the rules, so it was not run.",
    "NO_CODE": "The reply held no code.",
    "TRUNCATED": "The reply was cut off.",
    "PROVIDER_ERROR": "The call failed.",
    "REFUSED": "The call was not made.",
    "COMPILE_ERROR": "It did not compile. The log is shown at the reveal.",
    "BLANK": "It drew nothing.",
    "STATIC": "It never moved.",
}


def for_viewers(duel: Duel) -> Duel:
    if duel.secret:
        return replace(_with_corners(duel, lambda side, corner: _masked(side, corner, duel)), votes=None)
    return _with_corners(duel, lambda _, corner: _open(corner, duel))


def for_presenter(duel: Duel) -> Duel:
    return _with_corners(duel, lambda _, corner: replace(corner, detail=corner.cure or corner.detail))


def for_token_holder(duel: Duel) -> Duel:
    """The presenter's view, except that blind stays blind until they ask to look."""
    return for_viewers(duel) if duel.secret else for_presenter(duel)


def summary(duel: Duel, view: Callable[[Duel], Duel] = for_viewers) -> Duel:
    """A view that is small enough for lists."""

    def brief(_: Side, corner: Corner) -> Corner:
        before = corner.repaired_from and replace(corner.repaired_from, code=None, log=None)
        return replace(corner, code=None, log=None, repaired_from=before)

    prompt = (
        duel.prompt if len(duel.prompt) <= SUMMARY_PROMPT_CHARS else duel.prompt[:SUMMARY_PROMPT_CHARS] + "…"
    )
    return replace(_with_corners(view(duel), brief), prompt=prompt)


def _with_corners(duel: Duel, view: Callable[[Side, Corner], Corner]) -> Duel:
    return replace(duel, corners=Corners(view("a", duel.corners.a), view("b", duel.corners.b)))


def _open(corner: Corner, duel: Duel) -> Corner:
    may_hang_a_gpu = duel.kind != "terminal" and corner.status in (None, "TIMEOUT")
    return replace(corner, cure=None, code=None if may_hang_a_gpu else corner.code)


def _masked(side: Side, corner: Corner, duel: Duel) -> Corner:
    """Lists what may be shown, so that a field added later is secret by default."""
    if duel.phase in ("queued", "composing"):
        return Corner(name=side.upper())  # which corner answers first is a clue too
    before = corner.repaired_from
    return Corner(
        name=side.upper(),
        status=corner.status,
        detail=corner.status and BLIND_DETAILS.get(corner.status),
        exit_code=corner.exit_code,
        bytes=corner.bytes,
        sha256=corner.sha256,
        duration_s=corner.duration_s,
        throttled=corner.throttled,
        renderer=corner.renderer,
        recorded=corner.recorded,
        repairable=corner.repairable,
        repaired_from=before
        and Attempt(status=before.status, code=None, detail=None, log=None, error_lines=[]),
    )
