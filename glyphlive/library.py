"""Finds a duel and its files, whether it is playing, stored, or held only in memory.

Memory holds what is playing, the last few demo loops, and whatever a failing disk would not take, so the
show goes on without one.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from glyphlive.duel.records import Duel, DuelRequest, Side, recording_name
from glyphlive.errors import NotFound, Unavailable
from glyphlive.store import Store

Keep = Literal["always", "when_done", "never"]

UNSTORED_DUELS_HELD = 8

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Entry:
    duel: Duel
    request: DuelRequest  # with its contestants in the corners that they really took
    keep: Keep = "always"
    unsaved: dict[str, bytes] = field(default_factory=dict)
    stored: bool = False  # whether the last save reached the disk

    @property
    def belongs_on_disk(self) -> bool:
        return self.keep == "always" or (self.keep == "when_done" and self.duel.phase == "done")


class Library:
    def __init__(self, store: Store, quota_mb: float | None) -> None:
        self.store = store
        self.trouble: str | None = None  # why saving fails, for the presenter
        self._quota_mb = quota_mb
        self._held: dict[str, Entry] = {}

    async def entry(self, duel_id: str) -> Entry:
        if duel_id in self._held:
            return self._held[duel_id]
        if found := await self.store.load(duel_id):
            return self._held.get(duel_id) or Entry(*found, stored=True)
        raise NotFound("There is no such duel. It may have been deleted, or have been a demo loop.")

    async def file(self, entry: Entry, name: str) -> bytes | None:
        return entry.unsaved.get(name) or await self.store.file(entry.duel.id, name)

    async def recording(self, entry: Entry, side: Side) -> bytes | None:
        """The corner's cast, or the referee's frames, gzipped."""
        if not entry.duel.corners[side].recorded:
            return None
        return await self.file(entry, recording_name(entry.duel.kind, side))

    async def cache(self, entry: Entry, name: str, data: bytes) -> None:
        """Keeps something rendered from the duel. Failing to is no loss."""
        if not entry.stored:
            entry.unsaved[name] = data
            return
        with suppress(Unavailable):
            await self.store.add_file(entry.duel.id, name, data)

    def hold(self, entry: Entry) -> None:
        self._held[entry.duel.id] = entry

    def drop(self, duel_id: str) -> None:
        self._held.pop(duel_id, None)

    async def save(self, entry: Entry) -> None:
        """Never raises: a failure becomes `trouble`, and the duel stays in memory."""
        if not entry.belongs_on_disk:
            return
        files = dict(entry.unsaved)
        try:
            await self.store.save(entry.duel, entry.request, files)
        except Unavailable as error:
            entry.stored = False
            self.trouble = (
                f"{error} Free some space in the data folder, or make it writable. Until then votes are "
                f"refused, and only the last {UNSTORED_DUELS_HELD} duels are held, in memory."
            )
            log.error("Duel %s was not saved: %s", entry.duel.id, error)
            return
        entry.stored, self.trouble = True, None
        for name in files:
            entry.unsaved.pop(name, None)

    async def shelve(self) -> None:
        """Saves the duels that are over, and lets go of them."""
        for entry in [held for held in self._held.values() if held.duel.over]:
            await self.save(entry)
            if entry.stored and entry.duel.over:
                self.drop(entry.duel.id)
        unstored = [held for held in self._held.values() if held.duel.over]
        unstored.sort(key=lambda held: held.belongs_on_disk)  # demo loops go before real duels
        for entry in unstored[:-UNSTORED_DUELS_HELD]:
            self.drop(entry.duel.id)
        if self._quota_mb is not None:
            with suppress(Unavailable):
                await self.store.expire(self._quota_mb * 1e6)
