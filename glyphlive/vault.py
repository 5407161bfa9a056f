"""The vault's plain files, which several processes and a person with an editor may all be using.

Everything here blocks on the disk, so call it from a thread when an event loop is running.
"""

import codecs
import io
import os
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import filelock
import msgspec

from glyphlive.disk import UNREADABLE_JSON, disk_errors, read_bytes, read_json_file, replace_file
from glyphlive.errors import Unavailable

Record = TypeVar("Record")

LOCK_TIMEOUT_S = 30
DAY_MS = 86_400_000


def now_ms() -> int:
    """The `ts` of a line."""
    return int(time.time() * 1000)


@dataclass(frozen=True)
class Lines(Generic[Record]):
    """What a JSONL file held, and a message for each line that had to be skipped."""

    records: list[Record]
    problems: list[str]


class Vault:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.arena = root / "build" / "_meta" / "arena"
        self._lock = filelock.FileLock(self.arena / ".lock", timeout=LOCK_TIMEOUT_S)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Keeps other threads and processes out. One thread may nest it; never hold it across an await."""
        with disk_errors(self.arena):
            self.arena.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire(poll_interval=0.005)
            except filelock.Timeout as error:
                held = f"Another process has held {self.arena} for {LOCK_TIMEOUT_S} s. Try again."
                raise Unavailable(held) from error
        try:
            yield
        finally:
            self._lock.release()

    def append(self, name: str, *records: object) -> None:
        """Adds a line for each record, and returns once they are on the disk."""
        lines = msgspec.json.Encoder().encode_lines(records)
        path = self.arena / name
        with self.lock(), disk_errors(path), path.open("a+b") as file:
            size = file.tell()
            torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write(b"\n" + lines if torn else lines)
            file.flush()
            os.fsync(file.fileno())

    def read_lines(self, name: str, shape: type[Record]) -> Lines[Record]:
        """Reads a JSONL file; an absent one is empty."""
        path = self.arena / name
        return parse_lines(path, io.BytesIO(read_bytes(path)), shape)

    def read_json(self, name: str, shape: type[Record]) -> Record | None:
        return read_json_file(self.arena / name, shape)

    def write_atomic(self, name: str, data: bytes) -> None:
        replace_file(self.arena / name, data)


def parse_lines(path: Path, lines: Iterable[bytes], shape: type[Record], first: int = 1) -> Lines[Record]:
    decode = msgspec.json.Decoder(shape).decode
    found: Lines[Record] = Lines([], [])
    for number, line in enumerate(lines, first):
        if line := line.removeprefix(codecs.BOM_UTF8).strip():
            try:
                found.records.append(decode(line))
            except UNREADABLE_JSON as error:
                found.problems.append(f"{path}, line {number}, was skipped: {error}. Mend or delete it.")
    return found


@dataclass(frozen=True)
class Growth(Generic[Record]):
    afresh: bool  # the file was edited, so `added` is all of it, in place of what was read before
    added: Lines[Record]
    unfinished: Lines[Record]  # a last line with no line break, which the next reading gives again


class Tail(Generic[Record]):
    """Reads a JSONL file that mostly grows, parsing only what is new."""

    def __init__(self, path: Path, shape: type[Record]) -> None:
        self._path, self._shape = path, shape
        self._bytes = self._lines = self._crc = 0

    def read(self) -> Growth[Record]:
        data = read_bytes(self._path)
        if afresh := zlib.crc32(memoryview(data)[: self._bytes]) != self._crc:
            self._bytes = self._lines = self._crc = 0
        end = max(data.rfind(b"\n") + 1, self._bytes)
        new = data[self._bytes : end]
        added = parse_lines(self._path, io.BytesIO(new), self._shape, self._lines + 1)
        self._bytes, self._lines, self._crc = end, self._lines + new.count(b"\n"), zlib.crc32(new, self._crc)
        return Growth(afresh, added, parse_lines(self._path, [data[end:]], self._shape, self._lines + 1))
