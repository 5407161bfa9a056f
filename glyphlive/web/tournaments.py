"""The presenter's routes for tournaments. The caller guards them."""

from collections.abc import Awaitable, Callable
from functools import partial

from aiohttp import web

from glyphlive.ranking.plans import Amendment, Plan, Tournament
from glyphlive.ranking.tournaments import Tournaments
from glyphlive.web.bodies import json_reply, read_json


def routes(tournaments: Tournaments) -> list[web.RouteDef]:
    async def latest(_: web.Request) -> web.Response:
        return json_reply({"tournaments": await tournaments.reports()})

    async def estimate(request: web.Request) -> web.Response:
        return json_reply(await tournaments.estimate(await tournaments.draft(await read_json(request, Plan))))

    async def start(request: web.Request) -> web.Response:
        return await play(await tournaments.draft(await read_json(request, Plan)))

    async def resume(request: web.Request) -> web.Response:
        amendment = await read_json(request, Amendment) if await request.read() else Amendment()
        return await play(tournaments.amended(await tournaments.find(request.match_info["id"]), amendment))

    async def play(tournament: Tournament) -> web.Response:
        await tournaments.estimate(tournament)
        return json_reply(tournaments.report(await tournaments.play(tournament, live=True)), 202)

    async def act(action: Callable[[str], Awaitable[Tournament]], request: web.Request) -> web.Response:
        return json_reply(tournaments.report(await action(request.match_info["id"])))

    return [
        web.get("/api/tournaments", latest),
        web.post("/api/tournaments", start),
        web.post("/api/tournaments/estimate", estimate),
        web.get("/api/tournaments/{id}", partial(act, tournaments.find)),
        web.post("/api/tournaments/{id}/pause", partial(act, tournaments.pause)),
        web.post("/api/tournaments/{id}/resume", resume),
        web.post("/api/tournaments/{id}/cancel", partial(act, tournaments.cancel)),
    ]
