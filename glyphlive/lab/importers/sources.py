"""The files in what the user named: folders are walked, and zip and zstd are unpacked as they are read."""

import io
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO, Any

import zstandard

from glyphlive.errors import BadInput, NotFound, TooLarge
from glyphlive.limits import EXPORT_BYTES

HEAD_BYTES = 64 * 1024
UNREADABLE = (
    BadInput, OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error, LZMAError, zstandard.ZstdError,
    RuntimeError,  # zipfile's word for a password, or a compression method that it lacks
)  # fmt: skip

_DEEPEST_ARCHIVE = 3
_CANDIDATE = re.compile(r"\.(?:jsonl?|ndjson|csv|tsv|zip|zst|db|sqlite3?)$|aider.*history\.md$", re.I)
_ACCOUNT_FILE = re.compile(r"^\.?(?:users?|auth|credentials)\.json$|^\._", re.I)
_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json", re.I)
_NOT_WALKED = {".git", ".venv", "node_modules", "_meta"}


@dataclass(frozen=True)
class Export:
    """A file on the disk."""

    path: Path
    size: int
    named: bool  # by the user, who should hear if it is of no known format


@dataclass(frozen=True)
class Source:
    name: str
    stream: "io.BufferedReader[Any]"
    done: Callable[[], float]  # how much of its export has been read, from 0 to 1
    path: Path | None = None  # unless it is inside an archive

    @property
    def head(self) -> bytes:
        return self.stream.peek(HEAD_BYTES)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For readers that must seek."""
        if self.path:
            yield self.path
            return
        with tempfile.TemporaryDirectory(prefix="glyphlive-") as folder:
            with (Path(folder) / "part").open("wb") as copy:
                shutil.copyfileobj(self.stream, copy)
            yield Path(copy.name)


def find_exports(paths: Sequence[Path]) -> list[Export]:
    """Raises NotFound and TooLarge, before anything has been read."""
    exports: list[Export] = []
    for path in map(Path.expanduser, paths):
        try:
            if path.is_dir():
                exports += (Export(file, file.stat().st_size, named=False) for file in _walk(path))
            elif path.is_file():
                exports.append(Export(path, path.stat().st_size, named=True))
            else:
                raise NotFound(f"There is no file or folder {path}.")
        except OSError as error:
            raise NotFound(f"Cannot read {path}: {error.strerror}.") from None
    for export in exports:
        if export.size > EXPORT_BYTES:
            raise _too_large(export.path)
    return exports


def _walk(folder: Path) -> Iterator[Path]:
    """Links are not followed, since they lead to paths that the user did not name."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - _NOT_WALKED)
        files = (Path(parent, name) for name in sorted(names) if _is_candidate(name))
        yield from (file for file in files if file.is_file() and not file.is_symlink())


def _is_candidate(name: str) -> bool:
    return bool(_CANDIDATE.search(name)) and not _ACCOUNT_FILE.search(name)


def _too_large(path: Path) -> TooLarge:
    return TooLarge(f"{path} holds more than {EXPORT_BYTES / 1024**3:g} GB. Split it, and import the parts.")


class Unpacker:
    """Hands `read` each file of one export. One that cannot be read goes to `fail`, and the rest go on."""

    def __init__(
        self, export: Export, read: Callable[[Source], None], fail: Callable[[str, Exception], None]
    ) -> None:
        self._export, self._read, self._fail = export, read, fail
        self._unpacked_bytes = 0

    def run(self) -> None:
        """Raises TooLarge for an archive that unpacks to more than the limit."""
        path, size = self._export.path, self._export.size or 1
        with self._surviving(str(path)), path.open("rb", buffering=0) as file:
            stream = io.BufferedReader(file, HEAD_BYTES)
            self._open(Source(str(path), stream, lambda: file.tell() / size, path), depth=0)

    def _open(self, source: Source, depth: int) -> None:
        is_zip = source.head.startswith(b"PK\x03\x04")
        if not is_zip and not source.head.startswith(zstandard.FRAME_HEADER):
            self._read(source)
        elif depth == _DEEPEST_ARCHIVE:
            raise BadInput(f"{source.name} lies too deep in archives. Unpack it first.")
        elif is_zip:
            with source.on_disk() as path, zipfile.ZipFile(path) as archive:
                self._open_members(source, archive, depth + 1)
        else:
            frames = zstandard.ZstdDecompressor().stream_reader(
                source.stream, read_across_frames=True, closefd=False
            )
            stream = io.BufferedReader(_Metered(frames, self._spend), HEAD_BYTES)
            self._open(replace(source, stream=stream, path=None), depth + 1)

    def _open_members(self, source: Source, archive: zipfile.ZipFile, depth: int) -> None:
        if "[Content_Types].xml" in archive.namelist():
            raise BadInput(f"{source.name} is an Office file. Save the sheet as CSV UTF-8.")
        members = _worth_reading(archive)
        total, before = sum(member.file_size for member in members), 0
        self._spend(total)  # zipfile stops at the size that a member declares
        for member in members:
            name = f"{source.name}/{member.filename}"
            with self._surviving(name), archive.open(member) as file:

                def done(before: int = before, file: IO[bytes] = file) -> float:
                    return (before + file.tell()) / total if source.path else source.done()

                self._open(Source(name, io.BufferedReader(_Metered(file), HEAD_BYTES), done), depth)
            before += member.file_size

    def _spend(self, size: int) -> None:
        self._unpacked_bytes += size
        if self._unpacked_bytes > EXPORT_BYTES:
            raise _too_large(self._export.path)

    @contextmanager
    def _surviving(self, name: str) -> Iterator[None]:
        try:
            yield
        except UNREADABLE as error:
            self._fail(name, error)


def _worth_reading(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Beside a service's conversations lie the account's details and the files that were uploaded to it."""
    names = {member: PurePosixPath(member.filename).name for member in archive.infolist() if member.file_size}
    if any(map(_CONVERSATIONS.fullmatch, names.values())):
        return [it for it, name in names.items() if _CONVERSATIONS.fullmatch(name) or _is_zip(name)]
    return [member for member, name in names.items() if _is_candidate(name)]


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip") and _is_candidate(name)


class _Metered(io.RawIOBase):
    """Makes any reader fit for a BufferedReader, and tells `spend` how much it gave."""

    def __init__(self, inner: IO[bytes], spend: Callable[[int], None] = lambda _: None) -> None:
        self._inner, self._spend = inner, spend

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._inner.read(len(buffer))
        self._spend(len(data))
        buffer[: len(data)] = data
        return len(data)
