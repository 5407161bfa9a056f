"""The lab's files, typed. Everything here blocks on the disk; a `Lab` can be sent to a worker process."""

import codecs
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from glyphlive.datadir import Home
from glyphlive.lab import settings
from glyphlive.lab.records import Duel, Pick, Task
from glyphlive.lab.settings import Settings
from glyphlive.models.providers import Provider, Providers
from glyphlive.models.rules import HomeOnly, read_home_only
from glyphlive.vault import UNREADABLE_JSON, Lines, Vault, read_bytes

Record = TypeVar("Record")
Fields = dict[str, Any]

TASKS = "tasks.jsonl"
DUELS = "duels.jsonl"
PICKS = "picks.jsonl"

_parsed: dict[str, tuple[object, Lines[Any]]] = {}
_vault_at = cache(Vault)  # one object for a folder, so that a thread can nest its lock


@dataclass(frozen=True)
class Lab:
    root: Path
    cap_usd: float
    providers: Mapping[str, Provider]

    @classmethod
    def open(cls, home: Home, providers: Providers | None = None) -> Self:
        known = {it.name: replace(it, key=None) for it in providers or Providers(home.config, home.data)}
        return cls(home.vault, home.config.budget.monthly_cap_usd, known)

    @property
    def vault(self) -> Vault:
        return _vault_at(self.root)

    def settings(self) -> Settings:
        return self.vault.read_json(settings.FILE, Settings) or Settings()

    def home_only(self) -> HomeOnly:
        return read_home_only(self.vault)

    def tasks(self, *, removed: bool = False) -> dict[str, Task]:
        latest = {task.id: task for task in self.lines(TASKS, Task).records}
        return latest if removed else {task.id: task for task in latest.values() if not task.removed}

    def duels(self) -> dict[str, Duel]:
        return {duel.id: duel for duel in self.lines(DUELS, Duel).records}

    def picks(self) -> dict[str, Pick]:
        return {pick.duel: pick for pick in self.lines(PICKS, Pick).records}

    def lines(self, name: str, shape: type[Record]) -> Lines[Record]:
        """A JSONL file, parsed again only when it has changed. The result is shared: do not alter it."""
        version = (shape, self.root, self.version(name))
        if name not in _parsed or _parsed[name][0] != version:
            _parsed.pop(name, None)
            _parsed[name] = version, self.vault.read_lines(name, shape)
        return _parsed[name][1]

    def version(self, name: str) -> tuple[int, int, int]:
        """A file's time of change in nanoseconds, size and inode; zeros when it is absent."""
        try:
            status = (self.vault.arena / name).stat()
        except OSError:
            return 0, 0, 0
        return status.st_mtime_ns, status.st_size, status.st_ino

    def write_json(self, name: str, value: object) -> None:
        text = json.dumps(msgspec.to_builtins(value), indent=2, ensure_ascii=False)
        self.vault.write_atomic(name, text.encode() + b"\n")

    def amend(self, name: str, changes: Mapping[str, Fields]) -> None:
        """Appends a new last line for each id, with every field that it had, known to us or not."""
        with self.vault.lock():
            latest = {it.id: line for it, line in self._raw(name) if it and it.id in changes}
            merged = (msgspec.json.decode(line) | changes[key] for key, line in latest.items())
            self.vault.append(name, *({k: v for k, v in it.items() if v is not None} for it in merged))

    def drop_lines(self, name: str, unwanted: Callable[["Keyed"], bool]) -> None:
        """Rewrites a file without some lines. The rest stay as they are, readable or not."""
        with self.vault.lock():
            kept = [line + b"\n" for record, line in self._raw(name) if not (record and unwanted(record))]
            self.vault.write_atomic(name, b"".join(kept))

    def _raw(self, name: str) -> list[tuple["Keyed | None", bytes]]:
        lines = read_bytes(self.vault.arena / name).removeprefix(codecs.BOM_UTF8).splitlines()
        return [(_keys_of(line), line) for line in lines]


class Keyed(msgspec.Struct, gc=False):
    """What identifies a line."""

    id: str = ""
    duel: str = ""


def _keys_of(line: bytes) -> Keyed | None:
    try:
        return msgspec.json.decode(line, type=Keyed)
    except UNREADABLE_JSON:
        return None
