"""Leaderboards and brackets as viewers get them."""

from typing import Literal

from msgspec import Struct

from glyphlive.duel.records import Kind


class Standing(Struct, kw_only=True):
    name: str
    rating: float
    low: float
    high: float
    games: int
    wins: int = 0
    losses: int = 0
    ties: int = 0
    failure_rate: float | None = None
    answer_s: float | None = None
    cost_usd: float | None = None


class Leaderboard(Struct, kw_only=True):
    kind: Kind
    audience_only: bool
    standings: list[Standing]


class Match(Struct, kw_only=True):
    """Two entrants in seed order, which says nothing of their corners. None is a bye or not yet known."""

    first: str | None
    second: str | None
    first_wins: int = 0
    second_wins: int = 0
    winner: str | None = None
    playing: bool = False


class Bracket(Struct, kw_only=True):
    id: str
    format: Literal["knockout", "round_robin"]
    state: Literal["running", "paused", "done", "cancelled"]
    rounds: list[list[Match]]
    champion: str | None = None
