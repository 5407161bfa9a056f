"""The duel object and its parts, as stored and as sent. Times ending in `_at` are epoch seconds."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

Kind = Literal["terminal", "glsl", "wgsl"]
Side = Literal["a", "b"]
Phase = Literal["queued", "composing", "ready", "running", "voting", "done", "cancelled"]
Choice = Literal["a", "b", "tie", "both_bad"]
Source = Literal["model", "house", "script"]
Extraction = Literal["fence", "heuristic"]
RepairMode = Literal["off", "manual", "auto"]
Status = Literal[
    "OK", "ERROR", "TIMEOUT", "VIOLATION", "NO_CODE", "TRUNCATED", "PROVIDER_ERROR", "REFUSED",
    "COMPILE_ERROR", "BLANK", "STATIC",
]  # fmt: skip

SIDES: tuple[Side, Side] = ("a", "b")
CHOICES: tuple[Choice, ...] = ("a", "b", "tie", "both_bad")
EXTENSIONS: dict[Kind, str] = {"terminal": "js", "glsl": "glsl", "wgsl": "wgsl"}

Event = tuple[Side, float, str]
"""One read of a PTY: the corner, seconds since the start, and the text."""


def recording_name(kind: Kind, side: Side) -> str:
    return f"{side}.cast" if kind == "terminal" else f"{side}.frames"


class Contestant(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Who fills a corner: exactly one of `model` (PROVIDER/MODEL), `house` and `script`."""

    model: str | None = None
    house: str | None = None
    script: str | None = None
    name: Annotated[str, Meta(max_length=200)] | None = None
    max_tokens: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    thinking: bool | None = None


class DuelRequest(Struct, frozen=True, forbid_unknown_fields=True):
    a: Contestant
    b: Contestant
    kind: Kind = "terminal"
    prompt: str | None = None
    blind: bool = False
    hold: bool = False
    vote_s: Annotated[float, Meta(gt=0, le=86_400)] = 30
    repair: RepairMode | None = None  # None: manual for shaders, off for terminals


class Measures(Struct, frozen=True, kw_only=True):
    """Automatic measures of a corner; docs/measures.md defines each. None where one does not apply."""

    works: bool  # drew visible, changing frames
    fps: float | None = None
    jitter_ms: float | None = None
    flicker: float | None = None  # 0 to 1, like coverage, motion and interest
    coverage: float = 0
    colours: int = 0
    motion: float = 0
    interest: float = 0
    duration_error_s: float | None = None
    malformed: int | None = None
    scrolls: int | None = None
    restored: bool | None = None


class Attempt(Struct, frozen=True, kw_only=True):
    """What a corner held before its one repair."""

    status: Status
    code: str | None
    detail: str | None
    log: str | None
    error_lines: list[int]


class Corner(Struct, kw_only=True):
    name: str
    source: Source | None = None
    status: Status | None = None
    detail: str | None = None  # safe for viewers
    cure: str | None = None  # for the presenter alone: may hold provider URLs, error bodies and paths

    code: str | None = None
    extraction: Extraction | None = None
    error_lines: list[int] = []  # 1-based: the rule broken, or the compiler's complaints
    nonce: str | None = None
    answer_sha256: str | None = None
    possible_cache: bool = False
    out_of_default_budget: bool = False  # failed only for want of tokens that nobody chose
    first_token_s: float | None = None
    answer_s: float | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None
    cost_estimated: bool = False

    exit_code: int | None = None
    bytes: int | None = None
    sha256: str | None = None
    duration_s: float | None = None
    throttled: bool = False
    log: str | None = None
    renderer: str | None = None
    recorded: bool = False  # its cast, or the referee's frames, can be fetched
    playable: bool = False  # a shader that the referee found safe to give to a viewer's GPU

    repairable: bool = False
    repaired_from: Attempt | None = None
    measures: Measures | None = None

    @property
    def call_failed(self) -> bool:
        return self.status in ("PROVIDER_ERROR", "REFUSED")


class Corners(Struct):
    a: Corner
    b: Corner

    def __getitem__(self, side: Side) -> Corner:
        return self.a if side == "a" else self.b

    def __setitem__(self, side: Side, corner: Corner) -> None:
        setattr(self, side, corner)

    def __iter__(self) -> Iterator[Corner]:
        return iter((self.a, self.b))

    def items(self) -> Iterator[tuple[Side, Corner]]:
        return ((side, self[side]) for side in SIDES)


class Verdict(Struct, frozen=True):
    """`none` is a duel that nothing decided; `void` is one that must not count."""

    winner: Literal["a", "b", "tie", "none", "void"]
    rung: Literal["works", "audience", "measures"] | None = None


class Duel(Struct, kw_only=True):
    id: str
    kind: Kind
    phase: Phase
    prompt: str
    corners: Corners
    created_at: float
    blind: bool = False
    hold: bool = False
    vote_s: float = 30
    repair: RepairMode = "off"
    take: int = 1  # goes up when a repair makes the duel run again; screens then start afresh
    started_at: float | None = None  # second zero of this take's casts and shaders
    closes_at: float | None = None  # when the vote, or the wait for a repair, ends by itself
    votes: dict[Choice, int] | None = None
    verdict: Verdict | None = None
    interrupted: bool = False
    error: str | None = None  # why it was cancelled, when nobody asked; safe for viewers
    label: Literal["demo", "rerun"] | None = None
    unattended: bool = False  # the measures may decide it
    tournament: str | None = None
    pinned: bool = False
    expired: bool = False  # the disk quota took its recordings

    @property
    def over(self) -> bool:
        return self.phase in ("done", "cancelled")

    @property
    def secret(self) -> bool:
        """Whether viewers must not learn who is who. A tournament plays a cancelled duel's answers again."""
        return self.blind and (self.phase != "done" if self.tournament else not self.over)
