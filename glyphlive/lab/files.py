"""The lab's files, typed. Everything here blocks on the disk; a `Lab` can be sent to a worker process."""

import codecs
import difflib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from glyphlive.datadir import Home
from glyphlive.disk import UNREADABLE_JSON, read_bytes
from glyphlive.errors import BadInput
from glyphlive.lab import settings
from glyphlive.lab.journal import Journal, Reading, Version, version_of
from glyphlive.lab.records import Duel, Pick, Task
from glyphlive.lab.settings import Settings
from glyphlive.models.providers import Provider, Providers
from glyphlive.models.rules import HomeOnly, read_home_only
from glyphlive.vault import Lines, Vault

Record = TypeVar("Record")
Fields = dict[str, Any]

TASKS = "tasks.jsonl"
DUELS = "duels.jsonl"
PICKS = "picks.jsonl"

_SETTING_KEYS = [it.encode_name for shape in (HomeOnly, Settings) for it in msgspec.structs.fields(shape)]

_journal_at: Callable[..., Journal[Any]] = lru_cache(maxsize=16)(Journal)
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
        """Another program's keys are let be, but a misspelt rule must not pass for one."""
        for key in self.vault.read_json(settings.FILE, Fields) or {}:
            meant = (
                difflib.get_close_matches(key.casefold(), _SETTING_KEYS, 1, 0.75)
                if key not in _SETTING_KEYS
                else []
            )
            if meant:
                path = self.vault.arena / settings.FILE
                raise BadInput(f"{path} has `{key}`, which is not a setting. Did you mean `{meant[0]}`?")
        return read_home_only(self.vault)

    def tasks(self, *, removed: bool = False) -> Mapping[str, Task]:
        latest = self._read(TASKS, Task).latest
        return latest if removed else {key: task for key, task in latest.items() if not task.removed}

    def task(self, task_id: str) -> Task | None:
        task = self.tasks(removed=True).get(task_id)
        return task if task and not task.removed else None

    def duels(self) -> Mapping[str, Duel]:
        return self._read(DUELS, Duel).latest

    def picks(self) -> Mapping[str, Pick]:
        return self._read(PICKS, Pick).latest

    def lines(self, name: str, shape: type[Record]) -> Lines[Record]:
        """The result is shared: do not alter it."""
        return self._read(name, shape).lines

    def damaged_ids(self, name: str, shape: type[Record]) -> set[str]:
        """The ids that can still be made out on the lines that had to be skipped."""
        if not self.lines(name, shape).problems:
            return set()
        damaged = (line for line in self._raw(name) if _decoded(line, shape) is None)
        return {it.decode() for line in damaged for it in re.findall(rb"\bid\W+([\w-]+)", line)}

    def version(self, name: str) -> Version:
        return version_of(self.vault.arena / name)

    def write_json(self, name: str, value: object) -> None:
        text = json.dumps(msgspec.to_builtins(value), indent=2, ensure_ascii=False)
        self.vault.write_atomic(name, text.encode(errors="replace") + b"\n")

    def amend(self, name: str, shape: type[Task | Duel], changes: Mapping[str, Fields]) -> None:
        """Appends a new last line for each id, with every field that it had, known to us or not."""
        with self.vault.lock():
            latest: dict[str, bytes] = {}
            for line in reversed(self._raw(name) if changes else []):
                record = _decoded(line, shape)
                if record and record.id in changes:
                    latest.setdefault(record.id, line.removeprefix(codecs.BOM_UTF8))
                    if len(latest) == len(changes):
                        break
            merged = (msgspec.json.decode(latest[key]) | changes[key] for key in changes if key in latest)
            self.vault.append(name, *({k: v for k, v in it.items() if v is not None} for it in merged))

    def drop_lines(self, name: str, shape: type[Record], unwanted: Callable[[Record], bool]) -> None:
        """Rewrites a file without some lines. The rest stay as they are, readable or not."""

        def kept() -> Iterator[bytes]:
            for line in self._raw(name):
                if (record := _decoded(line, shape)) is None or not unwanted(record):
                    yield line + b"\n"

        with self.vault.lock():
            self.vault.write_atomic(name, b"".join(kept()))

    def _read(self, name: str, shape: type[Record]) -> Reading[Record]:
        journal: Journal[Record] = _journal_at(
            self.vault.arena / name, shape, "duel" if name == PICKS else "id"
        )
        return journal.read()

    def _raw(self, name: str) -> list[bytes]:
        return read_bytes(self.vault.arena / name).splitlines()


def _decoded(line: bytes, shape: type[Record]) -> Record | None:
    try:
        return msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8), type=shape)
    except UNREADABLE_JSON:
        return None
