"""The user's folder of notes: reading it, and finding the notes that bear on a question."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from glyphlive.lab.files import Lab
from glyphlive.lab.settings import Domain, domain_name
from glyphlive.lab.vocabulary import words_of

NOTE_BYTES = 1_000_000
_SUFFIXES = (".md", ".markdown", ".txt")
_FRONT_MATTER = re.compile(r"\A\s*---[^\S\n]*\n(.*?)\n(?:---|\.\.\.)", re.S)
_LISTED_TAGS = re.compile(r"^[^\w\n]*tags?[^\w\n]*?:(.*(?:\n(?!\w[^\n:]*:).*)*)", re.I | re.M)
_SWITCHED_ON = re.compile(r"^([\w-]+) *:[\s'\"]*(?:true|yes)\b", re.I | re.M)
_INLINE_TAG = re.compile(r"(?<![\w#&/])#([^\W\d][\w/-]*)")

_read: dict[tuple[Path, str], tuple[tuple[int, int], "Note"]] = {}


@dataclass(frozen=True, eq=False)
class Note:
    path: str  # under the notes folder, with "/"
    text: str

    @cached_property
    def tags(self) -> set[str]:
        """Obsidian's, from the front matter and the text. A nested tag counts as each of its parts too, and
        a property that is true, such as `private: true`, as a tag."""
        front = _FRONT_MATTER.match(self.text)
        written = [*_LISTED_TAGS.findall(front[1]), *_SWITCHED_ON.findall(front[1])] if front else []
        listed = re.findall(r"\w[\w/-]*", " ".join(written))
        tags = {_folded(tag) for tag in (*listed, *_INLINE_TAG.findall(self.text))}
        return tags | {part for tag in tags for part in tag.split("/")}

    @property
    def garbled(self) -> bool:
        """It was not saved as UTF-8, so what it says cannot be checked."""
        return "\0" in self.text or "\ufffd" in self.text

    @cached_property
    def words(self) -> Counter[str]:
        return Counter(words_in(f"{self.path} {self.text}"))

    def domains(self, domains: Sequence[Domain]) -> set[str]:
        path = _folded(self.path)
        return {
            domain_name(domain.name)
            for domain in domains
            if any(
                path.startswith(_folded(folder).replace("\\", "/").strip(" /") + "/")
                for folder in domain.folders
            )
            or any(_folded(tag).strip(" #") in self.tags for tag in domain.tags)
        }


def _folded(name: str) -> str:
    return normalize("NFKC", name).casefold()


def words_in(text: str) -> list[str]:
    return [word for word in words_of(text) if len(word) > 2]


def notes_folder(lab: Lab) -> Path:
    return lab.root / Path(lab.settings().notes or ".").expanduser()


def read_notes(folder: Path) -> list[Note]:
    """Only changed files are read again. Links are not followed: one could lead into a private folder."""
    current = {}
    for entry in _files_under(folder):
        with suppress(OSError):
            status = entry.stat()
            version = status.st_mtime_ns, status.st_size
            if (earlier := _read.get((folder, entry.path))) and earlier[0] == version:
                current[folder, entry.path] = earlier
            elif status.st_size <= NOTE_BYTES:
                path = Path(entry.path)
                text = normalize("NFC", path.read_text(encoding="utf-8-sig", errors="replace"))
                current[folder, entry.path] = version, Note(path.relative_to(folder).as_posix(), text)
    _read.clear()
    _read.update(current)
    return sorted((note for _, note in current.values()), key=lambda note: note.path)


def _files_under(folder: Path) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name in ("_meta", "node_modules") or entry.is_symlink():
                continue
            if entry.is_dir():
                yield from _files_under(Path(entry.path))
            elif entry.is_file() and entry.name.lower().endswith(_SUFFIXES) and entry.name.isprintable():
                yield entry


def ranked(notes: Sequence[Note], query: str) -> list[tuple[float, Note]]:
    """The notes with their scores, best first. Rare words count most, and repeats less and less."""
    spread = {word: sum(word in note.words for note in notes) for word in set(words_in(query)[:200])}
    rarity = {word: math.log(1 + len(notes) / count) for word, count in spread.items() if count}

    def score(note: Note) -> float:
        counts = note.words
        return sum(
            weight * counts[word] / (counts[word] + 1) for word, weight in rarity.items() if word in counts
        )

    return sorted(((score(note), note) for note in notes), key=lambda scored: -scored[0])
