"""The origin's answers to viewers. Everything is made from the viewers' view, so blind stays blind."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from glyphlive.audience import Artifact, Audience, History, HistoryQuery
from glyphlive.duel import renders
from glyphlive.duel.records import EXTENSIONS, SIDES, Choice, Duel, Kind, Side, recording_name
from glyphlive.duel.show import Show
from glyphlive.duel.views import for_viewers
from glyphlive.duel.votes import Voters
from glyphlive.errors import Conflict, NotFound
from glyphlive.library import Entry
from glyphlive.ranking.records import Leaderboard
from glyphlive.sharing import Shared
from glyphlive.workers import Workers

_JSON = "application/json"
# By extension: the content type, and whether we keep it gzipped.
_FORMATS = {
    "cast": ("application/x-asciicast", True),
    "frames": (_JSON, True),
    "diff": (_JSON, True),
    "gif": ("image/gif", False),
    "png": ("image/png", False),
    "code": ("text/plain", False),
}


class Archive:
    """Implements `Audience`. Its workers are not the show's, so no request can hold up a duel."""

    def __init__(
        self,
        show: Show,
        workers: Workers,
        voters: Voters,
        rank: Callable[[Kind, bool], Awaitable[Leaderboard]],
    ) -> None:
        self._show, self._library = show, show.venue.library
        self._workers, self._voters, self._rank = workers, voters, rank
        self._fetching = Shared[bytes]()  # a crowd asking for one file shares one read, or one rendering

    async def duel(self, duel_id: str) -> Duel:
        return for_viewers(await self._show.duel(duel_id))

    async def history(self, query: HistoryQuery) -> History:
        return await self._library.store.history(query)

    async def leaderboard(self, kind: Kind, audience_only: bool) -> Leaderboard:
        return await self._rank(kind, audience_only)

    async def new_voter(self) -> str:
        return self._voters.issue()

    async def vote(self, duel_id: str, voter: str, address: str, choice: Choice) -> None:
        bout = self._show.bout(duel_id)
        if not bout or bout.duel.phase != "voting":
            await self._library.entry(duel_id)
            raise Conflict("This duel is not taking votes.")
        await bout.box.cast(self._voters.name(voter), address, choice)

    async def ballot(self, duel_id: str, voter: str) -> Choice | None:
        name = self._voters.name(voter)
        if bout := self._show.bout(duel_id):
            return bout.box.choices.get(name)
        return await self._library.store.vote_of(duel_id, name)

    async def artifact(self, duel_id: str, name: str) -> Artifact:
        entry = await self._library.entry(duel_id)
        duel = for_viewers(entry.duel)
        subject, _, extension = name.partition(".")
        side = next((side for side in SIDES if side == subject), None)
        if extension not in _FORMATS or not (side or name in ("duel.gif", "duel.diff")):
            raise NotFound("A duel has no file of that name.")
        if side and extension == "code":
            data, filename = _code(duel, side).encode(), _filename(duel, subject, EXTENSIONS[duel.kind])
        else:
            data, filename = await self._file(entry, duel, side, name), _filename(duel, subject, extension)
        return Artifact(filename, _FORMATS[extension][0], data, gzipped=_FORMATS[extension][1])

    async def _file(self, entry: Entry, duel: Duel, side: Side | None, name: str) -> bytes:
        # A repair changes the recordings, and the reveal changes the names on duel.gif.
        repairs = sum(corner.repaired_from is not None for corner in duel.corners)
        version = f"{name}@{duel.take}.{repairs}{'.blind' if duel.secret and not side else ''}"
        if side and name == recording_name(duel.kind, side):
            return await self._fetching.get((duel.id, version), partial(self._recording, entry, side))

        async def cached() -> bytes:
            if not (data := await self._library.file(entry, version)):
                data = await self._render(entry, duel, side, name.partition(".")[2])
                await self._library.cache(entry, version, data)
            return data

        return await self._fetching.get((duel.id, version), cached)

    async def _render(self, entry: Entry, duel: Duel, side: Side | None, extension: str) -> bytes:
        run = self._workers.run
        if extension == "diff":
            return await run(renders.diff, *_versions(duel, side), duel.kind)
        if side is None:
            if duel.phase not in ("voting", "done", "cancelled"):
                raise Conflict("This duel has not finished running.")
            recordings = [await self._library.recording(entry, side) for side in SIDES]
            if not any(recordings):
                raise _no_recording(duel)
            return await run(renders.gif, duel.kind, recordings, [duel.corners.a.name, duel.corners.b.name])
        recording = await self._recording(entry, side)
        if extension == "gif":
            return await run(partial(renders.gif, duel.kind, [recording], None))
        if extension == "png":
            return await run(renders.thumbnail, duel.kind, recording)
        raise NotFound(f"A {duel.kind} duel has no file of that name.")

    async def _recording(self, entry: Entry, side: Side) -> bytes:
        if recording := await self._library.recording(entry, side):
            return recording
        raise _no_recording(entry.duel)


async def save_files(audience: Audience, duel: Duel, folder: Path) -> list[Path]:
    """Each corner's code and cast, and the GIF of both, as far as the duel left them."""
    saved = []
    for name in ("a.code", "b.code", "a.cast", "b.cast", "duel.gif"):
        with suppress(NotFound):
            artifact = await audience.artifact(duel.id, name)
            saved.append(folder / artifact.filename)
            data = renders.unpack(artifact.data) if artifact.gzipped else artifact.data
            await asyncio.to_thread(saved[-1].write_bytes, data)
    return saved


def _no_recording(duel: Duel) -> Exception:
    if duel.expired:
        return NotFound("This recording has expired under the disk quota. Its script and result remain.")
    if duel.over or duel.phase == "voting":
        return NotFound("Nothing ran there, so there is no recording.")
    return Conflict("This duel has not finished running.")


def _code(duel: Duel, side: Side) -> str:
    if duel.secret:
        raise Conflict("The code stays hidden until the reveal.")
    code = duel.corners[side].code
    if code is None:
        raise NotFound(f"Corner {side} has no code to show.")
    return code


def _versions(duel: Duel, side: Side | None) -> tuple[str, str]:
    """What a diff compares: the two corners, or one corner before and after its repair."""
    if side is None:
        return _code(duel, "a"), _code(duel, "b")
    after, before = _code(duel, side), duel.corners[side].repaired_from
    if before is None or before.code is None:
        raise NotFound(f"Corner {side} was not repaired.")
    return before.code, after


def _filename(duel: Duel, subject: str, extension: str) -> str:
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(duel.started_at or duel.created_at))
    return f"glyph-{subject.upper() if subject in SIDES else subject}-{stamp}.{extension}"
