"""`glyphlive edge`: a front whose hub and audience are fed by the bus."""

import asyncio
import os
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from aiohttp import web
from prometheus_client.core import Metric

from glyphlive.app.front import Listen, claim_front
from glyphlive.audience import Audience
from glyphlive.background import Background
from glyphlive.broadcast.bus.asker import Asker
from glyphlive.broadcast.bus.audience import BusAudience
from glyphlive.broadcast.bus.follower import Follower
from glyphlive.broadcast.bus.link import Link
from glyphlive.broadcast.hub import Hub
from glyphlive.datadir import Home
from glyphlive.errors import Unavailable
from glyphlive.listeners import Addresses
from glyphlive.vitals import Monitor
from glyphlive.web import metrics
from glyphlive.web.bodies import json_reply

FIRST_SNAPSHOT_S = 2.0


@dataclass(frozen=True)
class Edge:
    hub: Hub
    audience: Audience
    follower: Follower
    addresses: Addresses


@asynccontextmanager
async def open_edge(home: Home, listen: Listen, bus: str) -> AsyncIterator[Edge]:
    # Containers can share both a host name and a process id.
    name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
    link = Link(bus, home.config.bus, f"glyphlive edge {name}")
    async with AsyncExitStack() as stack:
        front = stack.enter_context(claim_front(home, listen))
        hub = await stack.enter_async_context(Hub())
        monitor = Monitor(hub)
        follower = Follower(link, hub, name, monitor.vitals)
        audience = BusAudience(Asker(link, follower))

        await stack.enter_async_context(link)
        stack.push_async_callback(follower.leave)
        background = await stack.enter_async_context(Background())
        for job in (monitor.run, follower.keep_time, follower.keep_reporting, audience.keep_running_errands):
            background.start(job())
        if link.connected:  # so that the first viewers find the show, and not an empty stage
            with suppress(TimeoutError):
                await asyncio.wait_for(follower.in_step.wait(), FIRST_SNAPSHOT_S)

        async def readiness(_: web.Request) -> web.Response:
            if not follower.in_step.is_set():
                raise Unavailable("This edge is not hearing its origin.")
            return json_reply({"status": "ok"})

        async def read_metrics() -> list[Metric]:
            return [
                *metrics.of_servers({name: monitor.vitals()}),
                metrics.gauge("bus_connected", "Whether the broker is reached.", link.connected),
                metrics.gauge("in_step", "Whether the origin is being followed.", follower.in_step.is_set()),
                metrics.counter("catch_ups", "Times that it started from a keyframe.", follower.catch_ups),
            ]

        routes = [web.get("/readyz", readiness), *front.door.guard(metrics.routes(read_metrics))]
        await stack.enter_async_context(front.serving(hub, audience, routes))
        yield Edge(hub, audience, follower, front.addresses)
