"""Things that must be fetched, kept where a painter that never waits can pick them up."""

import asyncio
import logging
import math
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from glyphlive.errors import GlyphError, Unavailable

Item = TypeVar("Item")

RETRY_AFTER_S = 3.0
STILL_ON_SHOW_S = 1.0  # an item asked for this soon after going stale stays until the new one comes

log = logging.getLogger(__name__)


@dataclass
class _Entry(Generic[Item]):
    found: Item | GlyphError | None = None
    task: asyncio.Task[None] = field(init=False)
    stale_at: float = math.inf


class Shelf(Generic[Item]):
    """One fetch serves everyone who asks. Past `size` items, the one used longest ago goes."""

    def __init__(self, size: int, on_change: Callable[[], None], fresh_s: float | None = None) -> None:
        """`on_change` is called when an item arrives or goes stale: whoever shows it should ask again."""
        self._size, self._on_change, self._fresh_s = size, on_change, fresh_s
        self._entries: OrderedDict[Hashable, _Entry[Item]] = OrderedDict()

    def get(self, key: Hashable, fetch: Callable[[], Awaitable[Item]]) -> Item | GlyphError | None:
        """The item, or why it could not be had, or None while it is on its way."""
        entry, now = self._entries.get(key), time.monotonic()
        if entry is None or entry.stale_at <= now:
            on_show = entry.found if entry and now - entry.stale_at < STILL_ON_SHOW_S else None
            entry = self._entries[key] = _Entry(on_show)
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
        lasts_s: float | None = RETRY_AFTER_S
        try:
            entry.found, lasts_s = await fetch(), self._fresh_s
        except GlyphError as error:
            entry.found = error.with_traceback(None)
        except Exception:
            log.exception("A terminal viewer's request failed")
            entry.found = Unavailable("That could not be loaded. Try again in a moment.")
        self._on_change()
        if lasts_s is not None:
            await asyncio.sleep(lasts_s)
            entry.stale_at = time.monotonic()
            self._on_change()
