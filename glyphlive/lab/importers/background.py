"""An import inside a server, in a process of its own, so that picks and runs do not wait behind it."""

import asyncio
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from glyphlive.disk import read_bytes
from glyphlive.errors import Conflict
from glyphlive.lab.importers.intake import import_paths
from glyphlive.lab.importers.report import Report
from glyphlive.lab.service import NICENESS
from glyphlive.lab.session import Session
from glyphlive.workers import Workers


class ImportState(Struct, frozen=True):
    running: bool
    share: float  # of the bytes, from 0 to 1


class BackgroundImport:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._gauge: Path | None = None
        self._share = 0.0

    async def run(self, paths: Sequence[Path]) -> Report:
        """Raises what `import_paths` does, and Conflict. Cancelling stops it; what was added stays."""
        if self._gauge:
            raise Conflict("An import is going on. Wait for it to finish.")
        workers = Workers(1, niceness=NICENESS)
        with tempfile.TemporaryDirectory(prefix="glyphlive-") as folder:
            self._gauge, self._share = Path(folder, "share"), 0.0
            try:
                return await workers.run(import_paths, self._session.lab, paths, partial(_tell, self._gauge))
            finally:
                self._gauge = None
                await asyncio.to_thread(workers.close)

    async def state(self) -> ImportState:
        if self._gauge:  # it is empty for an instant at each writing
            self._share = float(await asyncio.to_thread(read_bytes, self._gauge) or self._share)
        return ImportState(self._gauge is not None, self._share)


def _tell(gauge: Path, done_bytes: int, total_bytes: int) -> None:
    gauge.write_text(f"{done_bytes / (total_bytes or 1):.3f}")
