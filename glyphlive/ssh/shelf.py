"""Things that must be fetched, kept where a painter that never waits can pick them up."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from glyphlive.errors import GlyphError, Unavailable

Item = TypeVar("Item")

RETRY_AFTER_S = 3.0

log = logging.getLogger(__name__)


@dataclass
class _Entry(Generic[Item]):
    task: asyncio.Task[None] = field(init=False)
    found: Item | GlyphError | None = None
    stale_at: float = float("inf")


class Shelf(Generic[Item]):
    """One fetch serves everyone who asks. Past `size` items, the one used longest ago goes."""

    def __init__(self, size: int, on_arrival: Callable[[], None], fresh_s: float = float("inf")) -> None:
        self._size, self._on_arrival, self._fresh_s = size, on_arrival, fresh_s
        self._entries: OrderedDict[Hashable, _Entry[Item]] = OrderedDict()

    def get(self, key: Hashable, fetch: Callable[[], Awaitable[Item]]) -> Item | GlyphError | None:
        """The item, or why it could not be had, or None while it is on its way."""
        entry = self._entries.get(key)
        if entry is None or entry.stale_at < time.monotonic():
            entry = self._entries[key] = _Entry()
            entry.task = asyncio.create_task(self._fill(entry, fetch))
        self._entries.move_to_end(key)
        if len(self._entries) > self._size:
            self._entries.popitem(last=False)[1].task.cancel()
        return entry.found

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    async def close(self) -> None:
        tasks = [entry.task for entry in self._entries.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _fill(self, entry: _Entry[Item], fetch: Callable[[], Awaitable[Item]]) -> None:
        lasts_s = RETRY_AFTER_S
        try:
            entry.found, lasts_s = await fetch(), self._fresh_s
        except GlyphError as error:
            entry.found = error.with_traceback(None)
        except Exception:
            log.exception("A terminal viewer's request failed")
            entry.found = Unavailable("That could not be loaded. Try again in a moment.")
        entry.stale_at = time.monotonic() + lasts_s
        self._on_arrival()
