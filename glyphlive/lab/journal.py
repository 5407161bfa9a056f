"""A JSONL file that mostly grows, parsed once: later reads parse only what was added."""

import threading
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from glyphlive.vault import Lines, Tail

Record = TypeVar("Record")
Version = tuple[int, int, int]


def version_of(path: Path) -> Version:
    """A file's time of change in nanoseconds, size and inode; zeros when it is absent."""
    try:
        status = path.stat()
    except OSError:
        return 0, 0, 0
    return status.st_mtime_ns, status.st_size, status.st_ino


class Reading(Generic[Record]):
    """The file at one moment. It is shared, so nothing in it may be altered."""

    def __init__(self, lines: Lines[Record], key: str) -> None:
        self.lines, self._key = lines, key

    @cached_property
    def latest(self) -> dict[str, Record]:
        """The last record with each key."""
        return {getattr(record, self._key): record for record in self.lines.records}


class Journal(Generic[Record]):
    def __init__(self, path: Path, shape: type[Record], key: str) -> None:
        self._path, self._tail, self._key = path, Tail(path, shape), key
        self._reading = threading.Lock()
        self._whole: Lines[Record] = Lines([], [])
        self._last: tuple[Version, Reading[Record]] | None = None

    def read(self) -> Reading[Record]:
        with self._reading:
            version = version_of(self._path)
            if self._last is None or self._last[0] != version:
                growth = self._tail.read()
                self._whole = growth.added if growth.afresh else _joined(self._whole, growth.added)
                self._last = version, Reading(_joined(self._whole, growth.unfinished), self._key)
            return self._last[1]


def _joined(first: Lines[Record], second: Lines[Record]) -> Lines[Record]:
    return Lines(first.records + second.records, first.problems + second.problems)
