"""The show's history in SQLite: duels, their files, votes, and small documents such as settings.

Writes share one thread and reads another, so neither the event loop nor a vote waits on a browsing crowd.
"""

import asyncio
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import msgspec

from glyphlive.audience import History, HistoryQuery
from glyphlive.duel import phases
from glyphlive.duel.records import Choice, Duel, DuelRequest, Kind
from glyphlive.duel.views import summary
from glyphlive.errors import BadInput, Unavailable

Result = TypeVar("Result")

# Append only: a database at `user_version` N has had the first N.
MIGRATIONS = [
    """
    CREATE TABLE duels (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        phase TEXT NOT NULL,
        label TEXT,
        pinned INTEGER NOT NULL,
        name_a TEXT,  -- null while the duel is blind, or a search by name would unmask it
        name_b TEXT,
        summary BLOB NOT NULL
    );
    CREATE INDEX duels_by_name_a ON duels (name_a);
    CREATE INDEX duels_by_name_b ON duels (name_b);
    CREATE TABLE records (
        duel TEXT PRIMARY KEY REFERENCES duels (id) ON DELETE CASCADE,
        record BLOB NOT NULL,
        request BLOB NOT NULL
    );
    CREATE TABLE files (
        duel TEXT NOT NULL REFERENCES duels (id) ON DELETE CASCADE,
        name TEXT NOT NULL,
        data BLOB NOT NULL,
        PRIMARY KEY (duel, name)
    );
    CREATE TABLE votes (
        duel TEXT NOT NULL REFERENCES duels (id) ON DELETE CASCADE,
        voter TEXT NOT NULL,
        choice TEXT NOT NULL,
        PRIMARY KEY (duel, voter)
    ) WITHOUT ROWID;
    CREATE TABLE documents (key TEXT PRIMARY KEY, value BLOB NOT NULL);
    """,
]

# Counts changes to the results, so that a cached leaderboard notices those of any process.
_NOTE_RESULT = """
    INSERT INTO documents VALUES ('results', '1')
    ON CONFLICT (key) DO UPDATE SET value = CAST(value + 1 AS TEXT)
"""

_decode_duel = msgspec.json.Decoder(Duel).decode


class _Connection:
    """A connection and the one thread that uses it."""

    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect(path, timeout=10, check_same_thread=False)
        self._thread = ThreadPoolExecutor(1, "store")

    async def __call__(self, transaction: Callable[[sqlite3.Connection], Result]) -> Result:
        def run() -> Result:
            with self.db:
                return transaction(self.db)

        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, run)
        except sqlite3.DatabaseError as error:
            raise Unavailable(f"The show's history cannot be used just now: {error}.") from error

    def close(self) -> None:
        self._thread.shutdown()
        self.db.close()


class Store:
    """Every coroutine raises Unavailable when the disk fails. A write that returns survives a crash."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with closing(sqlite3.connect(path, timeout=10)) as db:
                _migrate(db)
        except sqlite3.DatabaseError as error:
            raise Unavailable(
                f"{path} cannot be opened: {error}. Check the folder, or use --data."
            ) from error
        self._write, self._read = _Connection(path), _Connection(path)
        self._write.db.executescript("PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 4000000;")

    def close(self) -> None:
        self._read.close()
        self._write.close()

    async def save(self, duel: Duel, request: DuelRequest, files: Mapping[str, bytes]) -> None:
        snapshot = _decode_duel(msgspec.json.encode(duel))  # the duel moves on while the thread works

        def write(db: sqlite3.Connection) -> None:
            _put_duel(db, snapshot, request)
            rows = [(snapshot.id, name, data) for name, data in files.items()]
            db.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", rows)

        await self._write(write)

    async def load(self, duel_id: str) -> tuple[Duel, DuelRequest] | None:
        return await self._read(lambda db: _get_duel(db, duel_id))

    async def delete(self, duel_id: str) -> None:
        def write(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM duels WHERE id = ?", (duel_id,))
            db.execute(_NOTE_RESULT)

        await self._write(write)

    async def file(self, duel_id: str, name: str) -> bytes | None:
        sql = "SELECT data FROM files WHERE duel = ? AND name = ?"
        row = await self._read(lambda db: db.execute(sql, (duel_id, name)).fetchone())
        return row[0] if row else None

    async def add_file(self, duel_id: str, name: str, data: bytes) -> None:
        """Does nothing if the duel has been deleted meanwhile."""
        sql = "INSERT OR REPLACE INTO files SELECT id, ?, ? FROM duels WHERE id = ?"
        await self._write(lambda db: db.execute(sql, (name, data, duel_id)).close())

    async def history(self, query: HistoryQuery) -> History:
        if query.before is not None and not (query.before.isdecimal() and len(query.before) < 18):
            raise BadInput("`before` must be the `next` value of the page before.")
        filters = {
            "before": "seq < CAST(:before AS INTEGER)",
            "kind": "kind = :kind",
            "model": "(name_a = :model OR name_b = :model)",
            "against": "(name_a = :against OR name_b = :against)",
        }
        values = msgspec.structs.asdict(query)
        where = " AND ".join(["1", *(sql for name, sql in filters.items() if values[name] is not None)])
        select = f"SELECT seq, summary FROM duels WHERE {where} ORDER BY seq DESC LIMIT :limit + 1"
        rows = await self._read(lambda db: db.execute(select, values).fetchall())
        page = rows[: query.limit]
        return History([_decode_duel(row[1]) for row in page], str(page[-1][0]) if rows != page else None)

    async def count_labelled(self, label: str) -> int:
        sql = "SELECT count(*) FROM duels WHERE label = ?"
        return int(await self._read(lambda db: db.execute(sql, (label,)).fetchone()[0]))

    async def add_votes(self, duel_id: str, votes: Mapping[str, Choice]) -> None:
        rows = [(duel_id, voter, choice) for voter, choice in votes.items()]
        await self._write(
            lambda db: db.executemany("INSERT OR REPLACE INTO votes VALUES (?, ?, ?)", rows).close()
        )

    async def vote_of(self, duel_id: str, voter: str) -> Choice | None:
        sql = "SELECT choice FROM votes WHERE duel = ? AND voter = ?"
        row = await self._read(lambda db: db.execute(sql, (duel_id, voter)).fetchone())
        return row[0] if row else None

    async def document(self, key: str, shape: type[Result]) -> Result | None:
        sql = "SELECT value FROM documents WHERE key = ?"
        row = await self._read(lambda db: db.execute(sql, (key,)).fetchone())
        return msgspec.json.decode(row[0], type=shape) if row else None

    async def put_document(self, key: str, value: object) -> None:
        row = (key, msgspec.json.encode(value))
        await self._write(
            lambda db: db.execute("INSERT OR REPLACE INTO documents VALUES (?, ?)", row).close()
        )

    async def mark_interrupted(self) -> None:
        """Closes the duels that a crash left open, with the votes that they had."""

        def write(db: sqlite3.Connection) -> None:
            unfinished = db.execute(
                "SELECT id FROM duels WHERE phase NOT IN ('done', 'cancelled')"
            ).fetchall()
            for duel, request in _get_duels(db, unfinished):
                choices = db.execute("SELECT choice FROM votes WHERE duel = ?", (duel.id,))
                duel.interrupted = True
                phases.cancel(duel, Counter(choice for (choice,) in choices))
                _put_duel(db, duel, request)

        await self._write(write)

    async def expire(self, quota_bytes: float) -> None:
        """Drops the files of the oldest unpinned duels until the rest fit. Scripts and results stay."""

        def write(db: sqlite3.Connection) -> None:
            (used,) = db.execute("SELECT total(length(data)) FROM files").fetchone()
            while used > quota_bytes and (oldest := db.execute(_OLDEST_EXPIRABLE).fetchone()):
                freed = db.execute("DELETE FROM files WHERE duel = ? RETURNING length(data)", oldest)
                used -= sum(size for (size,) in freed)
                for duel, request in _get_duels(db, [oldest]):
                    duel.expired = True
                    duel.corners.a.recorded = duel.corners.b.recorded = False
                    _put_duel(db, duel, request)

        await self._write(write)


_OLDEST_EXPIRABLE = """
    SELECT id FROM duels WHERE NOT pinned AND phase IN ('done', 'cancelled')
    AND EXISTS (SELECT 1 FROM files WHERE duel = id) ORDER BY seq LIMIT 1
"""


def finished_duels(path: Path, kind: Kind) -> list[Duel]:
    """Summaries of every finished duel of a kind, oldest first. It blocks, so servers call it in a worker."""
    with closing(sqlite3.connect(path, timeout=10)) as db:
        rows = db.execute("SELECT summary FROM duels WHERE phase = 'done' AND kind = ? ORDER BY seq", (kind,))
        return [_decode_duel(row[0]) for row in rows]


def _migrate(db: sqlite3.Connection) -> None:
    db.executescript("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE;")
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise sqlite3.DatabaseError("a newer glyphlive wrote it, so upgrade this one")
    for migration in MIGRATIONS[version:]:
        for statement in migration.split(";"):  # executescript would commit, and so give up the lock
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    db.commit()


def _put_duel(db: sqlite3.Connection, duel: Duel, request: DuelRequest) -> None:
    names = [None if duel.secret else corner.name for corner in duel.corners]
    db.execute(
        """INSERT INTO duels (id, kind, phase, label, pinned, name_a, name_b, summary)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
        phase = excluded.phase, pinned = excluded.pinned, summary = excluded.summary,
        name_a = excluded.name_a, name_b = excluded.name_b""",
        (duel.id, duel.kind, duel.phase, duel.label, duel.pinned, *names, msgspec.json.encode(summary(duel))),
    )
    record = (duel.id, msgspec.json.encode(duel), msgspec.json.encode(request))
    db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", record)
    if duel.phase == "done":
        db.execute(_NOTE_RESULT)


def _get_duel(db: sqlite3.Connection, duel_id: str) -> tuple[Duel, DuelRequest] | None:
    return next(_get_duels(db, [(duel_id,)]), None)


def _get_duels(db: sqlite3.Connection, ids: Sequence[tuple[str]]) -> Iterator[tuple[Duel, DuelRequest]]:
    for key in ids:
        for record, request in db.execute(
            "SELECT record, request FROM records WHERE duel = ?", key
        ).fetchall():
            yield _decode_duel(record), msgspec.json.decode(request, type=DuelRequest)
