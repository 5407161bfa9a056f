"""What the lab's model-calling jobs share: the gate, and somewhere to do file work off the event loop."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from glyphlive.datadir import Home
from glyphlive.lab.files import Lab
from glyphlive.lab.policy import rebuild

if TYPE_CHECKING:
    from glyphlive.models.gate import Gate

Result = TypeVar("Result")
Args = TypeVarTuple("Args")


@dataclass(frozen=True)
class Session:
    home: Home
    gate: "Gate"
    offload: Callable[..., Awaitable[Any]] = asyncio.to_thread  # a server passes a worker process's `run`

    @property
    def lab(self) -> Lab:
        """Made afresh, since the presenter can change a provider at any time."""
        return Lab.open(self.home, self.gate.providers)

    async def do(self, job: Callable[[Lab, *Args], Result], *args: *Args) -> Result:
        result: Result = await self.offload(job, self.lab, *args)
        return result

    async def change(self, job: Callable[[Lab, *Args], Result], *args: *Args) -> Result:
        """As `do`, for a job that may move a route."""
        result = await self.do(job, *args)
        await self.do(rebuild)
        return result
