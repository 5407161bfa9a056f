"""The models that have been seen to reason, so that their next duel starts with a budget that allows it."""

import asyncio
import logging
from pathlib import Path

import msgspec

from glyphlive.errors import GlyphError
from glyphlive.vault import read_json_file, replace_file

log = logging.getLogger(__name__)


class Reasoners:
    """It holds only hints, so a file that cannot be read or written stops nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._saving = asyncio.Lock()
        self._models: set[str] = set()
        try:
            self._models.update(read_json_file(path, list[str]) or ())
        except GlyphError as error:
            log.warning("%s", error)

    def __contains__(self, model: str) -> bool:
        return model in self._models

    async def add(self, model: str) -> None:
        if model in self._models:
            return
        self._models.add(model)
        async with self._saving:
            try:
                await asyncio.to_thread(replace_file, self._path, msgspec.json.encode(sorted(self._models)))
            except GlyphError as error:
                log.warning("%s", error)
