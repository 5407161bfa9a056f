"""Leaderboards and brackets as viewers get them."""

from typing import Literal

from msgspec import Struct

from glyphlive.duel.records import Kind

Format = Literal["knockout", "round_robin"]
State = Literal["running", "paused", "done", "cancelled"]


class Standing(Struct, kw_only=True):
    """The record is of rated duels. The rest is of all the model's answers, and None for a file of votes."""

    name: str
    rating: float
    low: float
    high: float
    games: int
    wins: int = 0
    losses: int = 0
    ties: int = 0
    failure_rate: float | None = None  # answers that drew nothing that moved
    provider_error_rate: float | None = None  # calls that the provider failed
    answer_s: float | None = None  # median
    cost_usd: float | None = None  # mean
    cost_estimated: bool = False

    @property
    def record(self) -> str:
        return f"{self.wins}-{self.losses}-{self.ties}"


class Meeting(Struct, frozen=True, array_like=True):
    """All the duels of two models, by their places in the standings. The record is that of `higher`."""

    higher: int
    lower: int
    wins: int
    losses: int
    ties: int


class Tally(Struct):
    """How many of a model's shaders compiled, or its scripts drew, and at which try."""

    name: str
    first_time: int
    repaired: int
    failed: int


class Leaderboard(Struct, kw_only=True):
    kind: Kind
    audience_only: bool
    standings: list[Standing]  # best first
    meetings: list[Meeting] = []
    tallies: list[Tally] = []  # of every model that has answered, rated or not
    decided_by: dict[str, int] = {}  # rated duels, by the rung of their verdicts


class Match(Struct, kw_only=True):
    """Two entrants in seed order, which says nothing of their corners. None is a bye or not yet known."""

    first: str | None
    second: str | None
    first_wins: int = 0
    second_wins: int = 0
    ties: int = 0
    over: bool = False  # a round robin's match can end level, with no winner
    winner: str | None = None
    by: Literal["bye", "seed", "walkover"] | None = None  # how it was won, if not on the score
    playing: bool = False


class Entrant(Struct, kw_only=True):
    """The record is of duels. A win is a point, and a tie is half."""

    name: str
    seed: int  # from 1
    wins: int = 0
    losses: int = 0
    ties: int = 0
    withdrawn: bool = False

    @property
    def points(self) -> float:
        return self.wins + self.ties / 2

    @property
    def record(self) -> str:
        return f"{self.wins}-{self.losses}-{self.ties}"


class Bracket(Struct, kw_only=True):
    id: str
    format: Format
    state: State
    rounds: list[list[Match]]
    champion: str | None = None  # None too when a round robin ends level at the top
    kind: Kind = "terminal"
    best_of: int = 1
    entrants: list[Entrant] = []  # most points first
    played: int = 0
    to_play: int = 0  # at least; a knockout's close matches add to it
