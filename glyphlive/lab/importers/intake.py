"""An import, from paths to lines in the task file. It holds the vault's lock only in short spells."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from glyphlive.errors import BadInput, TooLarge, Unavailable
from glyphlive.lab.files import TASKS, Lab
from glyphlive.lab.importers.formats import KNOWN_FORMATS, read_source
from glyphlive.lab.importers.report import Damage, Report, Skip, Typed, Written
from glyphlive.lab.importers.sieve import why_not_alone
from glyphlive.lab.importers.sources import Export, Source, Unpacker, find_exports
from glyphlive.lab.records import Task, task_id
from glyphlive.lab.secrets import secret_in
from glyphlive.lab.sorting import Sorter
from glyphlive.lab.tasks import make_task
from glyphlive.limits import PROMPT_BYTES
from glyphlive.spreadsheet import NoHeader
from glyphlive.vault import parse_lines

OnProgress = Callable[[int, int], None]
"""Told the bytes done and the bytes in all, some ten times a second."""

_BATCH_TASKS = 2_000
_PROGRESS_EVERY_S = 0.1
_MOST_PROBLEMS = 50


def import_paths(lab: Lab, paths: Sequence[Path], on_progress: OnProgress | None = None) -> Report:
    """Adds the tasks in the named files, archives and folders. What was added stays if it is interrupted.

    Raises NotFound, TooLarge, and BadInput when nothing there could be read.
    """
    exports = find_exports(paths)
    intake = _Intake(lab, sum(export.size for export in exports), on_progress or (lambda *_: None))
    try:
        for export in exports:
            intake.take(export)
    finally:
        intake.store()
    report = intake.finish()
    if not report.formats:
        nothing = f"There is no export in {', '.join(map(str, paths))}. The lab reads {KNOWN_FORMATS}."
        raise BadInput(" ".join(report.problems[:3]) or nothing)
    return report


class _Intake:
    def __init__(self, lab: Lab, total_bytes: int, on_progress: OnProgress) -> None:
        self._lab, self._sorter = lab, Sorter(lab.settings(), lab.home_only())
        self._report, self._untold_problems, self._outcomes = Report(), 0, 0
        self._known, self._batch = _KnownIds(lab), dict[str, Task]()
        self._on_progress, self._total_bytes = on_progress, total_bytes
        self._done_bytes, self._told_at = 0, 0.0
        self._known.catch_up()

    def take(self, export: Export) -> None:
        outcomes = self._outcomes
        Unpacker(export, lambda source: self._read(export, source), lambda *it: self._fail(export, *it)).run()
        if export.named and self._outcomes == outcomes:
            self._problem(f"{export.path} holds no prompts in a known format. The lab reads {KNOWN_FORMATS}.")
        self._done_bytes += export.size

    def store(self) -> None:
        if not self._batch:
            return
        batch, self._batch = self._batch, {}
        with self._lab.vault.lock():
            self._known.catch_up()
            fresh = [task for task in batch.values() if task.id not in self._known.ids]
            self._lab.vault.append(TASKS, *fresh)
            self._known.catch_up()
        self._report.added += len(fresh)
        for task in fresh:
            _count(self._report.domains, task.domain)
        for _ in range(len(batch) - len(fresh)):
            self._skip(Skip.KNOWN)

    def finish(self) -> Report:
        if self._untold_problems:
            self._report.problems.append(f"There were {self._untold_problems:,} more such problems.")
        self._on_progress(self._total_bytes, self._total_bytes)
        return self._report

    def _read(self, export: Export, source: Source) -> None:
        thread: object = source
        for number, (origin, found) in enumerate(read_source(source)):
            if number == 0:
                _count(self._report.formats, origin)
                self._outcomes += 1
            if isinstance(found, Typed):
                self._take_typed(found, origin, opening=found.thread is None or found.thread != thread)
                thread = found.thread
            elif isinstance(found, Written):
                self._take_written(found, source)
            elif isinstance(found, Damage):
                self._skip_line(Skip.DAMAGED, source, *found)
            elif found:
                self._skip(found)
            if (now := time.monotonic()) - self._told_at > _PROGRESS_EVERY_S:
                self._told_at = now
                self._on_progress(self._done_bytes + int(source.done() * export.size), self._total_bytes)

    def _take_typed(self, typed: Typed, origin: str, *, opening: bool) -> None:
        prompt = typed.text.strip()
        if len(prompt.encode()) > PROMPT_BYTES:
            self._skip(Skip.TOO_LONG)
        elif self._is_known(identity := task_id(prompt)):
            self._skip(Skip.KNOWN)
        elif secret_in(prompt):
            self._skip(Skip.SECRET)
        elif why := Skip.ATTACHMENT if typed.attached else why_not_alone(prompt, opening=opening):
            self._skip(why)
        else:
            sorting = self._sorter.sort(prompt)
            task = Task(
                id=identity, source="ghost", domain=sorting.domain, kind=sorting.kind, weight=sorting.weight,
                prompt=prompt, ts=_epoch_ms(typed.when), origin=origin,
            )  # fmt: skip
            self._add(task)

    def _take_written(self, written: Written, source: Source) -> None:
        """The user wrote it as a task, so it is not asked to stand alone."""
        new, line = written
        try:
            task = make_task(new, self._sorter)
        except (BadInput, TooLarge) as error:
            why = Skip.TOO_LONG if isinstance(error, TooLarge) else Skip.DAMAGED
            self._skip_line(why, source, line, str(error).rstrip("."))
            return
        if self._is_known(task.id):
            self._skip(Skip.KNOWN)
        elif secret := secret_in(f"{task.prompt}\n{task.expected or ''}"):
            self._skip_line(Skip.SECRET, source, line, f"it seems to hold {secret}")
        else:
            self._add(task)

    def _is_known(self, identity: str) -> bool:
        return identity in self._known.ids or identity in self._batch

    def _add(self, task: Task) -> None:
        self._batch[task.id] = task
        if len(self._batch) >= _BATCH_TASKS:
            self.store()

    def _skip(self, why: Skip) -> None:
        _count(self._report.skipped, why.value)

    def _skip_line(self, why: Skip, source: Source, line: int, what: str) -> None:
        self._skip(why)
        self._problem(f"{source.name}, line {line}, was skipped: {what}.")

    def _fail(self, export: Export, name: str, error: Exception) -> None:
        """Folders and archives are full of files that are no exports, and those need no mention."""
        if isinstance(error, NoHeader) and not (export.named and name == str(export.path)):
            return
        self._outcomes += 1
        if isinstance(error, NoHeader):
            self._problem(f"{error.args[0].rstrip('.')}. The lab reads {KNOWN_FORMATS}.")
        elif isinstance(error, BadInput):
            self._problem(str(error))
        else:
            self._problem(f"{name} could not be read to its end: {error}. Export it again.")

    def _problem(self, message: str) -> None:
        if len(self._report.problems) < _MOST_PROBLEMS:
            self._report.problems.append(message.encode(errors="replace").decode())
        else:
            self._untold_problems += 1


class _Identified(Struct, gc=False):
    id: str


class _KnownIds:
    """The ids in the task file, removed ones too. Another process may be adding to it."""

    def __init__(self, lab: Lab) -> None:
        self.ids: set[str] = set()
        self._lab, self._inode, self._offset = lab, 0, 0

    def catch_up(self) -> None:
        _, size, inode = self._lab.version(TASKS)
        if inode != self._inode or size < self._offset:
            self._inode, self._offset = inode, 0
        if size > self._offset:
            path = self._lab.vault.arena / TASKS
            try:
                with path.open("rb") as file:
                    file.seek(self._offset)
                    while lines := file.readlines(1024**2):
                        self.ids.update(it.id for it in parse_lines(path, lines, _Identified).records)
                        self._offset += sum(len(line) for line in lines if line.endswith(b"\n"))
            except OSError as error:
                raise Unavailable(f"Cannot read {path}: {error.strerror}.") from error


def _count(counts: dict[str, int], name: str) -> None:
    counts[name] = counts.get(name, 0) + 1


def _epoch_ms(when: object) -> int | None:
    with suppress(ValueError, OverflowError):
        if isinstance(when, str):
            moment = datetime.fromisoformat(when.strip())
            when = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if isinstance(when, int | float) and 0 < when < 1e14:
            return int(when if when > 1e11 else when * 1000)
    return None
