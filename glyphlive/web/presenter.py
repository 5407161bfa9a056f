"""The presenter's routes: starting duels, moving them on, and the state that the control page shows."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated

from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec import Meta, Struct

from glyphlive.broadcast.messages import Playback
from glyphlive.desk import Desk, Settings
from glyphlive.duel.records import Duel, DuelRequest
from glyphlive.duel.show import Show
from glyphlive.duel.views import for_presenter, for_token_holder
from glyphlive.web.bodies import json_reply, read_json
from glyphlive.web.guards import PresenterDoor
from glyphlive.web.pages import page


class ReplayPosition(Struct):
    duel: str
    playing: bool
    t: Annotated[float, Meta(ge=0, le=3600)]
    speed: Annotated[float, Meta(ge=0.05, le=16)] = 1


class PresenterRoutes:
    def __init__(self, show: Show, desk: Desk, door: PresenterDoor) -> None:
        self._show, self._desk, self._door = show, desk, door

    def routes(self) -> list[web.RouteDef]:
        show = self._show
        actions: dict[str, Callable[[str], Awaitable[Duel | None]]] = {
            "run": show.release,
            "repair": show.repair,
            "reveal": show.reveal,
            "cancel": show.cancel,
            "rerun": partial(show.again, same_code=True),
            "rematch": partial(show.again, same_code=False),
            "pin": partial(show.pin, pinned=True),
            "unpin": partial(show.pin, pinned=False),
        }
        guarded = [
            web.post("/api/duels", self._start),
            *(
                web.post(f"/api/duels/{{id}}/{name}", self._acting(action))
                for name, action in actions.items()
            ),
            web.delete("/api/duels/{id}", self._delete),
            web.post("/api/playback", self._playback),
            web.get("/api/presenter", self._state),
            web.put("/api/presenter/settings", self._save_settings),
            web.get("/api/presenter/duels/{id}", self._unmasked),
        ]
        pages = [web.get(f"/{name}", partial(self._private_page, name)) for name in ("present", "lab")]
        return [*pages, *self._door.guard(guarded)]

    async def view_for_token(self, request: web.Request) -> Duel | None:
        """The cookie does not count here: the stage is open in the presenter's own browser."""
        return for_token_holder(await self._duel(request)) if self._door.has_token(request) else None

    async def _private_page(self, name: str, request: web.Request) -> web.Response:
        # The redirect takes the token out of the address bar.
        redirect = web.Response(status=303, headers={"Location": name})
        if self._door.sign_in(request, redirect):
            return redirect
        return page(name) if self._door.admits(request) else page("signin", 401)

    async def _start(self, request: web.Request) -> web.Response:
        return json_reply(
            for_token_holder(await self._show.submit(await read_json(request, DuelRequest))), 202
        )

    def _acting(self, action: Callable[[str], Awaitable[Duel | None]]) -> Handler:
        async def act(request: web.Request) -> web.Response:
            if new_duel := await action(request.match_info["id"]):
                return json_reply(for_token_holder(new_duel), 202)
            return json_reply(for_token_holder(await self._duel(request)))

        return act

    async def _delete(self, request: web.Request) -> web.Response:
        await self._show.delete(request.match_info["id"])
        return web.Response(status=204)

    async def _playback(self, request: web.Request) -> web.Response:
        position = await read_json(request, ReplayPosition)
        playback = Playback(position.duel, position.playing, position.t, time.time(), position.speed)
        await self._show.hold_replay(playback)
        return json_reply(playback)

    async def _state(self, _: web.Request) -> web.Response:
        return json_reply(await self._desk.state())

    async def _save_settings(self, request: web.Request) -> web.Response:
        await self._desk.save(await read_json(request, Settings))
        return json_reply(self._desk.settings)

    async def _unmasked(self, request: web.Request) -> web.Response:
        return json_reply(for_presenter(await self._duel(request)))

    async def _duel(self, request: web.Request) -> Duel:
        return await self._show.duel(request.match_info["id"])
