"""What holds duels, for a server or a command."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass

from glyphlive.archive import Archive
from glyphlive.audience import Audience
from glyphlive.broadcast.hub import Hub
from glyphlive.datadir import Home
from glyphlive.duel.bout import Venue
from glyphlive.duel.records import Kind
from glyphlive.duel.rig import Rig
from glyphlive.duel.show import Show
from glyphlive.duel.votes import Voters
from glyphlive.library import Library
from glyphlive.models.gate import Gate
from glyphlive.models.providers import Providers
from glyphlive.ranking.boards import Boards
from glyphlive.ranking.tournaments import Tournaments
from glyphlive.shader.referee import Referee
from glyphlive.shader.rig import ShaderRig
from glyphlive.store import Store
from glyphlive.terminal.rig import TerminalRig
from glyphlive.vault import Vault
from glyphlive.workers import Workers


@dataclass(frozen=True)
class Origin:
    """Everything that holds duels, with nothing listening."""

    show: Show
    store: Store
    gate: Gate
    hub: Hub
    referee: Referee
    audience: Audience
    workers: Workers  # for what viewers ask, not for the duel in play
    boards: Boards
    tournaments: Tournaments


def open_gate(home: Home) -> Gate:
    return Gate(Providers(home.config, home.data), Vault(home.vault), home.config.budget.monthly_cap_usd)


@asynccontextmanager
async def open_origin(home: Home, *, lingers: bool = False) -> AsyncIterator[Origin]:
    settings = home.config.server
    async with AsyncExitStack() as stack:
        store = stack.enter_context(closing(Store(home.history)))
        duel_workers = stack.enter_context(closing(Workers(2, niceness=5)))
        audience_workers = stack.enter_context(closing(Workers(2, niceness=15)))
        gate = await stack.enter_async_context(open_gate(home))
        hub = await stack.enter_async_context(Hub())
        judge = await stack.enter_async_context(Referee(settings.chromium))
        rigs: dict[Kind, Rig] = {
            "terminal": TerminalRig(duel_workers),
            "glsl": ShaderRig("glsl", judge),
            "wgsl": ShaderRig("wgsl", judge),
        }
        library = Library(store, settings.disk_quota_mb)
        show = Show(
            Venue(hub, gate, library, duel_workers, rigs, settings.voters_per_address), lingers=lingers
        )
        stack.push_async_callback(show.close)
        boards = Boards(store, audience_workers)
        tournaments = Tournaments(show, boards)
        stack.push_async_callback(tournaments.close)
        audience = Archive(show, audience_workers, Voters(home.voter_key()), boards.leaderboard)
        yield Origin(show, store, gate, hub, judge, audience, audience_workers, boards, tournaments)
