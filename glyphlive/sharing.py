"""One piece of work for everyone who asks for it while it is being done."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Shared(Generic[Result]):
    def __init__(self) -> None:
        self._under_way: dict[Hashable, asyncio.Future[Result]] = {}

    async def get(self, key: Hashable, work: Callable[[], Awaitable[Result]]) -> Result:
        """Cancelling one caller leaves the work running for the others."""
        if key not in self._under_way:
            self._under_way[key] = asyncio.ensure_future(work())
            self._under_way[key].add_done_callback(partial(self._forget, key))
        return await asyncio.shield(self._under_way[key])

    async def close(self) -> None:
        for work in self._under_way.values():
            work.cancel()
        await asyncio.gather(*self._under_way.values(), return_exceptions=True)

    def _forget(self, key: Hashable, done: asyncio.Future[Result]) -> None:
        del self._under_way[key]
        if not done.cancelled():
            done.exception()  # everyone who asked may have left
