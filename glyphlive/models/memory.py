"""What earlier answers showed about each model: that it reasons, and what it has already said."""

import asyncio
import logging
from pathlib import Path

import msgspec
from msgspec import Struct

from glyphlive.disk import read_json_file, replace_file
from glyphlive.errors import GlyphError

log = logging.getLogger(__name__)

ANSWERS_KEPT = 32


class _Seen(Struct):
    reasons: bool = False
    answers: list[str] = []


class Memory:
    """Only hints are kept here, so a file that cannot be read or written stops nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._saving = asyncio.Lock()
        try:
            self._models = read_json_file(path, dict[str, _Seen]) or {}
        except GlyphError as error:
            log.warning("%s", error)
            self._models = {}

    def reasons(self, model: str) -> bool:
        return model in self._models and self._models[model].reasons

    async def note_reasoning(self, model: str) -> None:
        if not self.reasons(model):
            self._models.setdefault(model, _Seen()).reasons = True
            await self._save()

    async def note_answer(self, model: str, sha256: str) -> bool:
        """Returns whether the model has lately given this very answer."""
        answers = self._models.setdefault(model, _Seen()).answers
        if sha256 in answers:
            return True
        answers[:] = [*answers, sha256][-ANSWERS_KEPT:]
        await self._save()
        return False

    async def _save(self) -> None:
        async with self._saving:
            try:
                await asyncio.to_thread(replace_file, self._path, msgspec.json.encode(self._models))
            except GlyphError as error:
                log.warning("%s", error)
