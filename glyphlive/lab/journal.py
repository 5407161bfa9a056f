"""A JSONL file that mostly grows, parsed once: later reads parse only what was added."""

import io
import threading
import zlib
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from glyphlive.vault import Lines, parse_lines, read_bytes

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
        self._path, self._shape, self._key = path, shape, key
        self._reading = threading.Lock()
        self._last: tuple[Version, Reading[Record]] | None = None
        self._forget()

    def _forget(self) -> None:
        self._whole: Lines[Record] = Lines([], [])
        self._bytes = self._lines = self._crc = 0

    def read(self) -> Reading[Record]:
        with self._reading:
            version = version_of(self._path)
            if self._last is None or self._last[0] != version:
                self._last = version, Reading(self._parse(read_bytes(self._path)), self._key)
            return self._last[1]

    def _parse(self, data: bytes) -> Lines[Record]:
        view = memoryview(data)
        if zlib.crc32(view[: self._bytes]) != self._crc:  # edited, not just added to
            self._forget()
        end = max(data.rfind(b"\n") + 1, self._bytes)
        added = parse_lines(self._path, io.BytesIO(data[self._bytes : end]), self._shape, self._lines + 1)
        self._whole = _joined(self._whole, added)
        self._crc = zlib.crc32(view[self._bytes : end], self._crc)
        self._lines += data.count(b"\n", self._bytes)
        self._bytes = end
        return _joined(self._whole, parse_lines(self._path, [data[end:]], self._shape, self._lines + 1))


def _joined(first: Lines[Record], second: Lines[Record]) -> Lines[Record]:
    return Lines(first.records + second.records, first.problems + second.problems)
