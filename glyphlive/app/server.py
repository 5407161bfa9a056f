"""`glyphlive serve`: the origin, its front, the presenter's routes and, if there is one, the bus."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from aiohttp import web
from prometheus_client.core import Metric

from glyphlive.app.front import Listen, claim_front
from glyphlive.app.origin import Origin, open_origin
from glyphlive.background import Background
from glyphlive.broadcast.bus.answerer import Answerer
from glyphlive.broadcast.bus.link import GOODBYE_S, Link
from glyphlive.broadcast.bus.publisher import Publisher
from glyphlive.datadir import Home
from glyphlive.desk import Desk
from glyphlive.duel.demo import run_demo
from glyphlive.duel.show import Show
from glyphlive.errors import GlyphError, Unavailable
from glyphlive.lab.service import open_lab
from glyphlive.listeners import Addresses
from glyphlive.ranking.channel import Channel
from glyphlive.vitals import Monitor
from glyphlive.web import lab as lab_page
from glyphlive.web import metrics, providers, referee, router, tournaments
from glyphlive.web.presenter import PresenterRoutes

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Server:
    origin: Origin
    addresses: Addresses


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
    async with AsyncExitStack() as stack:
        front = stack.enter_context(claim_front(home, listen))
        origin = await stack.enter_async_context(open_origin(home, lingers=lingers))
        await origin.store.mark_interrupted()
        desk = Desk(origin.show, origin.referee)
        await desk.load()
        link = Link(bus, home.config.bus, "glyphlive origin") if bus else None
        publisher = await stack.enter_async_context(_publishing(origin, link)) if link else None
        if link:
            desk.bus_trouble = lambda: link.trouble
        lab = await stack.enter_async_context(open_lab(home, origin.gate))
        monitor = Monitor(origin.hub)
        programme = _channel(home, origin) if channel else None  # bad settings must stop the start

        presenter = PresenterRoutes(origin.show, desk, front.door)
        guarded = [
            *providers.routes(origin.gate),
            *referee.routes(origin.referee),
            *tournaments.routes(origin.tournaments),
            *lab_page.routes(lab.session, lab.runner),
            *router.routes(lab.router),
            *_metrics_routes(origin, monitor, publisher),
        ]
        routes = [*presenter.routes(), *front.door.guard(guarded)]
        await stack.enter_async_context(
            front.serving(origin.hub, origin.audience, routes, presenter.view_for_token)
        )
        stack.push_async_callback(origin.show.close)  # first, so that viewers hear how the duel ended
        await stack.enter_async_context(origin.tournaments.on_air())

        background = await stack.enter_async_context(Background())
        background.start(monitor.run())
        background.start(_warm_up(origin.show, desk))
        if demo:
            background.start(run_demo(origin.show))
        if programme:
            background.start(programme.run())
        yield Server(origin, front.addresses)


def _channel(home: Home, origin: Origin) -> Channel:
    return Channel(
        home.config.channel, origin.show, origin.boards, origin.workers, lambda: origin.tournaments.busy
    )


@asynccontextmanager
async def _publishing(origin: Origin, link: Link) -> AsyncIterator[Publisher]:
    publisher, background = Publisher(link, origin.hub), Background()
    answerer = Answerer(link, publisher.origin, origin.audience, background)
    origin.hub.subscribe(publisher.hear)
    async with link, background:
        for job in (publisher.keep_sending(), publisher.keep_time(), answerer.keep_tidy()):
            background.start(job)
        try:
            yield publisher
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(publisher.send_waiting(), GOODBYE_S)


def _metrics_routes(origin: Origin, monitor: Monitor, publisher: Publisher | None) -> list[web.RouteDef]:
    tally = metrics.DuelTally()
    origin.hub.subscribe(tally.hear)

    async def read() -> list[Metric]:
        found = [
            *metrics.of_servers({**(publisher.edges if publisher else {}), "origin": monitor.vitals()}),
            *tally.metrics(),
            metrics.gauge("queued_duels", "Duels waiting for the stage.", len(origin.show.queue)),
            metrics.gauge("disk_ok", "Whether the last save worked.", not origin.show.venue.library.trouble),
        ]
        if publisher:
            found += [
                metrics.gauge("bus_connected", "Whether the broker is reached.", publisher.connected),
                metrics.gauge("edges", "Edges that report to this origin.", len(publisher.edges)),
                metrics.counter("bus_sent_bytes", "Bytes of the show published.", publisher.sent_bytes),
            ]
        with suppress(GlyphError):  # an unreadable ledger is the desk's to report
            spend = await origin.gate.spend()
            found += [
                metrics.gauge("spend_usd", "Spent this month, reservations included.", spend.spent_usd),
                metrics.gauge("spend_cap_usd", "The monthly cap.", spend.cap_usd),
            ]
        return found

    return metrics.routes(read)


async def _warm_up(show: Show, desk: Desk) -> None:
    try:
        await show.venue.rigs["terminal"].ensure_ready()
    except Unavailable as error:
        desk.sandbox_problem = str(error)
        log.error("No script can run, but replays are served. %s", error)
    await show.venue.warm_up()
