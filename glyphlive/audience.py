"""All that a viewer can ask for. The origin answers directly; an edge asks the origin over the bus."""

from typing import Annotated, Protocol

from msgspec import Meta, Struct

from glyphlive.duel.records import Choice, Duel, Kind
from glyphlive.ranking.records import Leaderboard


class HistoryQuery(Struct, frozen=True):
    before: str | None = None  # the `next` of the page before
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    kind: Kind | None = None
    model: str | None = None
    against: str | None = None


class History(Struct):
    """Duels, newest first, without their code."""

    duels: list[Duel]
    next: str | None


class Artifact(Struct):
    filename: str
    content_type: str
    data: bytes
    gzipped: bool = False


class Audience(Protocol):
    """Answers are already fit for viewers, so blind stays blind. Failures are `GlyphError`s."""

    async def duel(self, duel_id: str) -> Duel: ...

    async def history(self, query: HistoryQuery) -> History: ...

    async def artifact(self, duel_id: str, name: str) -> Artifact:
        """`a.cast`, `a.frames`, `a.gif`, `a.png`, `a.code`, `a.diff` (or `b.`), `duel.gif`, `duel.diff`."""

    async def new_voter(self) -> str:
        """A signed identity, kept in a cookie or for the life of a connection."""

    async def vote(self, duel_id: str, voter: str, address: str, choice: Choice) -> None:
        """Returns once the vote would survive a crash."""

    async def ballot(self, duel_id: str, voter: str) -> Choice | None:
        """This voter's own choice."""

    async def leaderboard(self, kind: Kind, audience_only: bool) -> Leaderboard: ...
