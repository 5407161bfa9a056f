"""The vault's plain files, which several processes and a person with an editor may all be using.

Everything here blocks on the disk, so call it from a thread when an event loop is running.
"""

import codecs
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import filelock
import msgspec

from glyphlive.errors import BadInput, Unavailable

Record = TypeVar("Record")

LOCK_TIMEOUT_S = 30
UNREADABLE_JSON = (msgspec.DecodeError, UnicodeError, RecursionError)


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
        with _disk_errors(self.arena):
            self.arena.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(poll_interval=0.005)
        try:
            yield
        finally:
            self._lock.release()

    def append(self, name: str, *records: object) -> None:
        """Adds a line for each record, and returns once they are on the disk."""
        lines = msgspec.json.Encoder().encode_lines(records)
        path = self.arena / name
        with self.lock(), _disk_errors(path), path.open("a+b") as file:
            size = file.tell()
            torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write(b"\n" + lines if torn else lines)
            file.flush()
            os.fsync(file.fileno())

    def read_lines(self, name: str, shape: type[Record]) -> Lines[Record]:
        """Reads a JSONL file; an absent one is empty."""
        path = self.arena / name
        with _disk_errors(path):
            try:
                with path.open("rb") as file:
                    return parse_lines(path, file, shape)
            except FileNotFoundError:
                return Lines([], [])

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


def read_bytes(path: Path) -> bytes:
    """An absent file is empty."""
    with _disk_errors(path):
        try:
            return path.read_bytes()
        except FileNotFoundError:
            return b""


def read_json_file(path: Path, shape: type[Record]) -> Record | None:
    """None for an absent or empty file. Raises BadInput for a damaged one."""
    try:
        text = read_bytes(path).decode("utf-8-sig")
        if not text.strip():
            return None
        # The standard parser is slower than msgspec's, but says which line is wrong.
        return msgspec.convert(json.loads(text), shape)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} cannot be read: {error}. Mend or delete it.") from None


def replace_file(path: Path, data: bytes) -> None:
    """Readers see the old file or the new, never a part. Only its owner can read the new one."""
    with _disk_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)


@contextmanager
def _disk_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except filelock.Timeout as error:
        raise Unavailable(f"Another process has held {path} for {LOCK_TIMEOUT_S} s. Try again.") from error
    except OSError as error:
        raise Unavailable(f"Cannot use {path}: {error.strerror}. Check its disk and permissions.") from error
