"""What anyone may ask for over HTTP. An edge serves these same routes."""

import asyncio
import io
from collections.abc import Awaitable, Callable
from contextlib import suppress

import segno
from aiohttp import web
from msgspec import Struct

from glyphlive.audience import Audience, HistoryQuery
from glyphlive.duel.records import Choice, Duel
from glyphlive.duel.renders import unpack
from glyphlive.errors import Unauthorized, Unavailable
from glyphlive.listeners import Addresses
from glyphlive.web.bodies import json_reply, read_json, read_query
from glyphlive.web.guards import Site
from glyphlive.web.pages import page

VOTER_COOKIE = "glyph_voter"
WRITE_BYTES = 256 * 1024

PrivilegedView = Callable[[web.Request], Awaitable[Duel | None]]


class Vote(Struct):
    choice: Choice


class ViewerRoutes:
    def __init__(
        self, audience: Audience, site: Site, addresses: Addresses, privileged: PrivilegedView | None = None
    ) -> None:
        """`privileged` may answer a request for one duel with a fuller view of it."""
        self._audience, self._site, self._privileged = audience, site, privileged
        self._info = {"url": str(addresses.public), "ssh": addresses.ssh_command}
        self._qr = io.BytesIO()
        segno.make(self._info["url"], micro=False).save(self._qr, "svg", light="white", omitsize=True)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/", self._home),
            web.get("/healthz", self._health),
            web.get("/api/info", self._addresses),
            web.get("/api/qr.svg", self._qr_code),
            web.get("/api/duels", self._history),
            web.get("/api/duels/{id}", self._duel),
            web.get("/api/duels/{id}/votes", self._ballot),
            web.post("/api/duels/{id}/votes", self._vote),
            web.get(r"/api/duels/{id}/{name:[a-z]+\.[a-z]+}", self._artifact),
        ]

    async def _home(self, request: web.Request) -> web.Response:
        response = page("index")
        if VOTER_COOKIE not in request.cookies:
            with suppress(Unavailable):  # an edge that has lost its origin still serves the page
                await self._enrol(request, response)
        return response

    async def _health(self, _: web.Request) -> web.Response:
        return json_reply({"status": "ok"})

    async def _addresses(self, _: web.Request) -> web.Response:
        return json_reply(self._info)

    async def _qr_code(self, _: web.Request) -> web.Response:
        return web.Response(body=self._qr.getvalue(), content_type="image/svg+xml")

    async def _history(self, request: web.Request) -> web.Response:
        return json_reply(await self._audience.history(read_query(request, HistoryQuery)))

    async def _duel(self, request: web.Request) -> web.Response:
        fuller = self._privileged and await self._privileged(request)
        return json_reply(fuller or await self._audience.duel(request.match_info["id"]))

    async def _ballot(self, request: web.Request) -> web.Response:
        try:
            choice = await self._audience.ballot(
                request.match_info["id"], request.cookies.get(VOTER_COOKIE, "")
            )
        except Unauthorized:  # no cookie yet, or one from another show on this host
            return await self._enrol(request, json_reply({"choice": None}))
        return json_reply({"choice": choice})

    async def _vote(self, request: web.Request) -> web.Response:
        self._site.check_origin(request)
        vote, voter = await read_json(request, Vote), request.cookies.get(VOTER_COOKIE, "")
        await self._audience.vote(request.match_info["id"], voter, self._site.address(request), vote.choice)
        return json_reply(vote)

    async def _enrol(self, request: web.Request, response: web.Response) -> web.Response:
        self._site.set_cookie(request, response, VOTER_COOKIE, await self._audience.new_voter())
        return response

    async def _artifact(self, request: web.Request) -> web.StreamResponse:
        artifact = await self._audience.artifact(request.match_info["id"], request.match_info["name"])
        is_picture = artifact.content_type.startswith("image/")
        disposition = "inline" if is_picture else "attachment"
        headers = {
            "Content-Type": artifact.content_type + ("" if is_picture else "; charset=utf-8"),
            "Content-Disposition": f'{disposition}; filename="{artifact.filename}"',
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-cache",
            "Vary": "Accept-Encoding",
        }
        data = artifact.data
        if artifact.gzipped and "gzip" in request.headers.get("Accept-Encoding", ""):
            headers["Content-Encoding"] = "gzip"
        elif artifact.gzipped:
            data = await asyncio.to_thread(unpack, data)
        response = web.StreamResponse(headers=headers)
        response.content_length = len(data)
        await response.prepare(request)
        if request.method != "HEAD":
            for start in range(0, len(data), WRITE_BYTES):  # in pieces, so that a slow reader holds no copy
                await response.write(memoryview(data)[start : start + WRITE_BYTES])
        return response
