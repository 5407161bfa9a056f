"""What an experiment is, and the server that it is run on."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

import aiohttp
import msgspec

from glyphlive.app.origin import Origin
from glyphlive.datadir import Home
from glyphlive.duel.records import Duel, DuelRequest

Result = TypeVar("Result")


class Failed(Exception):
    """What an experiment saw instead of what it should have."""


class Skipped(Exception):
    """Why an experiment cannot be run here."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failed(otherwise)


@dataclass(frozen=True)
class Trial:
    home: Home
    model: str | None  # a real model to use in place of the stand-in
    origin: Origin
    url: str
    ssh_port: int
    token: str
    http: aiohttp.ClientSession  # a viewer's: it takes paths, and has no token
    shared: dict[object, asyncio.Task[Any]] = field(default_factory=dict)

    async def duel(self, request: DuelRequest) -> Duel:
        """Starts a duel as a presenter would, and returns it finished."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        async with self.http.post(
            "/api/duels", data=msgspec.json.encode(request), headers=headers
        ) as response:
            answer = await response.json()
        if response.status != 202:
            raise Failed(answer["error"]["message"])
        duel = await self.origin.show.finished(answer["id"])
        expect(duel.phase == "done", f"the duel was cancelled: {duel.error}")
        return duel

    async def download(self, path: str) -> bytes:
        async with self.http.get(path) as response:
            expect(response.ok, f"{path} answered {response.status}")
            return await response.read()

    async def once(self, stage: Callable[["Trial"], Coroutine[Any, Any, Result]]) -> Result:
        """The outcome of a duel that several experiments look at. It is held for the first that asks."""
        if stage not in self.shared:
            self.shared[stage] = asyncio.create_task(stage(self))
        expect(not self.shared[stage].cancelled(), "its duel was given up by an earlier experiment")
        result: Result = await self.shared[stage]
        return result


@dataclass(frozen=True)
class Check:
    title: str
    run: Callable[[Trial], Awaitable[str]]  # returns the evidence, or raises Failed or Skipped
