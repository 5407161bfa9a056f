"""The duels that runs have set out to hold. A run keeps them in a file, and a lock on it while it lives, so
that a run beside it takes other duels and a run after a crash takes up what is left."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from msgspec import Struct

from glyphlive.disk import is_claimed, read_json_file
from glyphlive.errors import BadInput
from glyphlive.lab.evidence import Pair, pair_of
from glyphlive.lab.files import Lab
from glyphlive.lab.records import League

FOLDER = "runs"


class Booking(Struct, frozen=True):
    task: str
    league: League
    a: str
    b: str

    @property
    def key(self) -> tuple[str, Pair]:
        return self.task, pair_of(self.a, self.b)


def open_bookings(lab: Lab) -> tuple[list[Booking], list[Booking]]:
    """Those of runs that are going on, and those that interrupted runs left untried."""
    live: list[Booking] = []
    left: list[Booking] = []
    for path, alive in _runs(lab):
        with suppress(BadInput):  # its duels are simply chosen afresh
            bookings = read_json_file(path, list[Booking]) or []
            tried = {
                (duel.task.id, pair_of(duel.a.recipe, duel.b.recipe))
                for duel in lab.duels().values()
                if duel.run == path.stem
            }
            (live if alive else left).extend(it for it in bookings if it.key not in tried)
    return live, left


@contextmanager
def running(lab: Lab, run: str) -> Iterator[None]:
    """Marks a run as alive. The kernel lets go if the process dies."""
    lock_path = _lock_path(lab, run)
    with FileLock(lock_path):
        yield
    lock_path.unlink(missing_ok=True)


def claim(lab: Lab, run: str, bookings: list[Booking], taken: set[tuple[str, Pair]]) -> list[Booking]:
    """Keeps the bookings that nobody else has, and replaces the interrupted runs. Hold the vault's lock."""
    taken = taken | {it.key for it in open_bookings(lab)[0]}
    mine = [it for it in bookings if it.key not in taken]
    interrupted = [path.stem for path, alive in _runs(lab) if not alive]
    lab.write_json(f"{FOLDER}/{run}.json", mine)
    for other in interrupted:
        finish(lab, other)
        _lock_path(lab, other).unlink(missing_ok=True)
    return mine


def finish(lab: Lab, run: str) -> None:
    _path(lab, run).unlink(missing_ok=True)


def _runs(lab: Lab) -> list[tuple[Path, bool]]:
    with lab.vault.lock():  # or two processes that probe one lock would each take the other for its run
        return [
            (path, is_claimed(_lock_path(lab, path.stem)))
            for path in sorted((lab.vault.arena / FOLDER).glob("*.json"))
        ]


def _path(lab: Lab, run: str) -> Path:
    return lab.vault.arena / FOLDER / f"{run}.json"


def _lock_path(lab: Lab, run: str) -> Path:
    return _path(lab, run).with_suffix(".lock")
