"""The only place that wires the parts together."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from glyphlive.archive import Archive
from glyphlive.audience import Audience
from glyphlive.broadcast.hub import Hub
from glyphlive.datadir import Home
from glyphlive.desk import Desk
from glyphlive.duel import renders
from glyphlive.duel.bout import Venue
from glyphlive.duel.demo import run_demo
from glyphlive.duel.records import Kind
from glyphlive.duel.rig import Rig
from glyphlive.duel.show import Show
from glyphlive.duel.votes import Voters
from glyphlive.errors import Unavailable
from glyphlive.library import Library
from glyphlive.listeners import SSH_PORT, WEB_PORT, Addresses, allow_many_sockets, bind
from glyphlive.models.gate import Gate
from glyphlive.models.providers import Providers
from glyphlive.ranking.records import Leaderboard
from glyphlive.shader.referee import Referee
from glyphlive.shader.rig import ShaderRig
from glyphlive.store import Store
from glyphlive.terminal.rig import TerminalRig
from glyphlive.vault import Vault
from glyphlive.web import pages, providers, referee, sockets
from glyphlive.web.guards import PresenterDoor, Site
from glyphlive.web.presenter import PresenterRoutes
from glyphlive.web.server import serve_web
from glyphlive.web.viewer import ViewerRoutes
from glyphlive.workers import Workers

log = logging.getLogger(__name__)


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


@dataclass(frozen=True)
class Listen:
    host: str = "127.0.0.1"
    port: int | None = None
    ssh_port: int | None = None
    public_url: str | None = None


@dataclass(frozen=True)
class Server:
    origin: Origin
    addresses: Addresses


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

        async def rank(kind: Kind, audience_only: bool) -> Leaderboard:
            return Leaderboard(kind=kind, audience_only=audience_only, standings=[])

        audience = Archive(show, audience_workers, Voters(home.voter_key()), rank)
        yield Origin(show, store, gate, hub, judge, audience, audience_workers)


@asynccontextmanager
async def open_server(
    home: Home,
    listen: Listen,
    *,
    demo: bool = False,
    channel: bool = False,
    bus: str | None = None,
    lingers: bool = True,
) -> AsyncIterator[Server]:
    from glyphlive.ssh.server import serve_ssh

    allow_many_sockets()
    async with AsyncExitStack() as stack:
        stack.enter_context(home.claimed())
        web_socket = stack.enter_context(bind(listen.host, listen.port, WEB_PORT))
        ssh_socket = stack.enter_context(bind(listen.host, listen.ssh_port, SSH_PORT))
        addresses = Addresses.of(
            web_socket, ssh_socket, listen.public_url, home.config.server.public_ssh_port
        )
        origin = await stack.enter_async_context(open_origin(home, lingers=lingers))
        await origin.store.mark_interrupted()
        desk = Desk(origin.show, origin.referee)
        await desk.load()

        site = Site(addresses.public, home.config.server.trusted_proxies)
        door = PresenterDoor(site, home.token)
        presenter = PresenterRoutes(origin.show, desk, door)
        routes: list[web.AbstractRouteDef] = [
            *ViewerRoutes(origin.audience, site, addresses, presenter.view_for_token).routes(),
            *sockets.routes(origin.hub),
            *pages.routes(),
            *presenter.routes(),
            *door.guard([*providers.routes(origin.gate), *referee.routes(origin.referee)]),
        ]
        await stack.enter_async_context(serve_web(web_socket, site, routes))
        stack.callback(origin.hub.fanout.close)
        await stack.enter_async_context(
            serve_ssh(origin.hub, origin.audience, ssh_socket, home.ssh_host_key, str(addresses.public))
        )
        stack.push_async_callback(origin.show.close)  # first, so that viewers hear how the duel ended
        await stack.enter_async_context(_in_background(_warm_up(origin.show, desk)))
        if demo:
            await stack.enter_async_context(_in_background(run_demo(origin.show)))
        home.token()
        home.announce(str(addresses.local), addresses.ssh_port)
        gc.freeze()  # modules never become garbage, and scanning them makes the broadcast stutter
        yield Server(origin, addresses)


async def _warm_up(show: Show, desk: Desk) -> None:
    try:
        await show.venue.rigs["terminal"].ensure_ready()
    except Unavailable as error:
        desk.sandbox_problem = str(error)
        log.error("No script can run, but replays are served. %s", error)
    await asyncio.gather(*(show.venue.workers.run(renders.warm_up) for _ in "ab"))


@asynccontextmanager
async def _in_background(job: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """The show goes on if the job fails."""

    def report(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            log.error("A background job stopped", exc_info=error)

    task = asyncio.create_task(job)
    task.add_done_callback(report)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
