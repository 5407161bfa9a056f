"""Files and locks, with each failure worded for the user. Everything here blocks."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout

from glyphlive.errors import BadInput, Conflict, Unavailable

Record = TypeVar("Record")

UNREADABLE_JSON = (msgspec.DecodeError, UnicodeError, RecursionError)


def read_text(path: Path, most_characters: int = -1) -> str:
    """A file that the user named. Raises BadInput."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(most_characters)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_bytes(path: Path) -> bytes:
    """An absent file is empty."""
    with disk_errors(path):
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
    with disk_errors(path):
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


def claim(path: Path, if_taken: str) -> AbstractContextManager[object]:
    """Locks `path` until the block ends or the process dies. Raises Conflict, without waiting."""
    try:
        return FileLock(path).acquire(blocking=False)
    except Timeout:
        raise Conflict(if_taken) from None


def is_claimed(path: Path) -> bool:
    try:
        with FileLock(path).acquire(blocking=False):
            return False
    except Timeout:
        return True


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(f"Cannot use {path}: {error.strerror}. Check its disk and permissions.") from error
