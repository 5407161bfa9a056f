"""The presenter's desk: their settings, and everything that they need to see at a glance."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct

from glyphlive import house
from glyphlive.duel.prompts import PRESETS, Preset
from glyphlive.duel.records import Duel, DuelRequest, Kind
from glyphlive.duel.show import Show
from glyphlive.duel.views import for_presenter, summary
from glyphlive.errors import GlyphError, NotFound
from glyphlive.models.ledger import Spend
from glyphlive.shader.referee import Referee

LEDGER_PROBLEMS_SHOWN = 3


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    draft: DuelRequest | None = None  # the form, as the presenter left it
    bandwidth_mbit: Annotated[float, Meta(gt=0)] | None = None
    page_referee: bool = False


class Notice(Struct):
    code: str
    message: str


class DeskState(Struct):
    current: Duel | None
    ballots: int | None  # how many have voted, while the vote is open
    queue: list[Duel]
    viewers: dict[str, int]
    spend: Spend | None
    notices: list[Notice]
    settings: Settings
    houses: dict[Kind, list[str]]
    prompts: dict[Kind, list[Preset]]


class Desk:
    def __init__(self, show: Show, referee: Referee) -> None:
        self.settings = Settings()
        self.sandbox_problem: str | None = None
        self.bus_trouble: Callable[[], str | None] = lambda: None
        self._show, self._venue, self._referee = show, show.venue, referee

    async def load(self) -> None:
        self._apply(await self._venue.library.store.document("settings", Settings) or Settings())

    async def save(self, settings: Settings) -> None:
        self._apply(settings)
        await self._venue.library.store.put_document("settings", settings)

    async def state(self) -> DeskState:
        problems = {
            "sandbox": self.sandbox_problem,
            "disk": self._venue.library.trouble,
            "bus": self.bus_trouble(),
            "duel": self._show.failure,
            "referee": self._referee.problem(),
            "referee_sandbox": self._referee.warning(),
        }
        try:
            spend = await self._venue.gate.spend()
            problems["ledger"] = " ".join(spend.problems[:LEDGER_PROBLEMS_SHOWN])
        except GlyphError as error:
            spend, problems["ledger"] = None, str(error)
        web, ssh = self._venue.hub.crowd()
        return DeskState(
            current=await self._current(),
            ballots=self._ballots(),
            queue=[summary(duel, for_presenter) for duel in self._show.queue],
            viewers={"web": web, "ssh": ssh},
            spend=spend,
            notices=[Notice(code, message) for code, message in problems.items() if message],
            settings=self.settings,
            houses={kind: house.names(kind) for kind in self._venue.rigs},
            prompts=PRESETS,
        )

    async def _current(self) -> Duel | None:
        if shown := self._venue.hub.duel:
            with suppress(NotFound):
                return for_presenter(await self._show.duel(shown.id))
        return None

    def _ballots(self) -> int | None:
        bout = self._venue.hub.duel and self._show.bout(self._venue.hub.duel.id)
        return len(bout.box.choices) if bout and bout.duel.phase == "voting" else None

    def _apply(self, settings: Settings) -> None:
        self.settings = settings
        self._venue.hub.bandwidth_bytes_per_s = settings.bandwidth_mbit and settings.bandwidth_mbit * 1e6 / 8
        self._referee.page_allowed = settings.page_referee
