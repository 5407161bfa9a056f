"""Decides what the panes play: live screens, the shared loop, the presenter's hold or a replay."""

import asyncio
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from glyphlive.audience import Audience, HistoryQuery
from glyphlive.broadcast.hub import Hub
from glyphlive.duel.records import SIDES, Duel, Side, recording_name
from glyphlive.errors import GlyphError, NotFound
from glyphlive.ssh.paint.easel import Shot
from glyphlive.ssh.reel import Reel, make_reel, warm_up
from glyphlive.ssh.scene.state import Bill
from glyphlive.ssh.shelf import Shelf
from glyphlive.workers import Workers

REELS_HELD = 8
LAST_DUEL_FRESH_S = 3.0
REST_S = 0.3  # on the last frame, before a loop starts again

Reels = dict[Side, Reel]


@dataclass(frozen=True, eq=False)
class Screening:
    """A shot for each of the bill's sides."""

    duel: Duel | None
    duel_id: str | None = None
    bill: Bill = field(default_factory=Bill)
    shots: tuple[Shot, ...] = ()


@dataclass
class Replay:
    """One viewer's place in a duel. It stood at `t` at the time `at`."""

    duel: Duel | None = None
    playing: bool = True
    t: float = 0
    at: float | None = None  # None until the recordings have come
    steps: int = 0  # asked for, and not yet taken


class Projector:
    """Never waits. What it lacks is fetched, and `on_arrival` says when to ask again."""

    def __init__(self, hub: Hub, audience: Audience, on_arrival: Callable[[], None]) -> None:
        self._hub, self._audience = hub, audience
        self._workers = Workers(1, niceness=5)
        self._reels: Shelf[Reel] = Shelf(REELS_HELD, on_arrival)
        self._last_duel: Shelf[Duel] = Shelf(1, on_arrival, LAST_DUEL_FRESH_S)
        self._warmed: Shelf[None] = Shelf(1, on_arrival)
        self._take: tuple[str, int] | None = None
        self._live: dict[Side, Shot] = {}
        self._fullest: dict[Side, Shot] = {}  # of the live screens seen in this take

    async def close(self) -> None:
        await asyncio.gather(self._reels.close(), self._last_duel.close(), self._warmed.close())
        self._workers.close()

    def stage(self) -> Screening:
        duel, hold = self._hub.duel, self._hub.playback
        if duel is None:
            return Screening(None)
        if duel.secret or duel.kind != "terminal":  # its recordings will be wanted the moment they exist
            self._warmed.get(None, partial(self._workers.run, warm_up))
        repeating = hold or duel.phase == "voting" or (duel.kind != "terminal" and not duel.over)
        reels = self._load(duel) if repeating else None
        if not (isinstance(reels, dict) and reels and duel.started_at is not None):
            return self._unrepeated(duel)
        now = self._hub.now()
        if hold:
            t = _looped(hold.t + (now - hold.at) * hold.speed, reels) if hold.playing else hold.t
            return _screening(duel, _at(reels, t), f"presenter {'▶' if hold.playing else '■'} {t:.1f} s")
        caption = "looping" if duel.phase == "voting" else ""
        return _screening(duel, _at(reels, _looped(max(0, now - duel.started_at), reels)), caption)

    def _unrepeated(self, duel: Duel) -> Screening:
        """The live screens. Where an ended run has left nothing to look at, a frame from it stands in."""
        if self._take != (duel.id, duel.take):
            self._take, self._live, self._fullest = (duel.id, duel.take), {}, {}
        terminal = duel.kind == "terminal"
        shots = {side: self._live_shot(side) for side in SIDES if terminal and _has_run(duel, side)}
        ended = duel.over or duel.phase == "voting"
        empty = [side for side in _recorded(duel) if ended and not (side in shots and shots[side].fullness)]
        stills = {side: still for side in empty if (still := self._still(duel, side))}
        return _screening(duel, shots | stills, "still" if stills else "")

    def _still(self, duel: Duel, side: Side) -> Shot | None:
        if side in self._fullest:
            return self._fullest[side]
        reel = self._reel(duel, side)
        return reel.at(reel.poster_s) if isinstance(reel, Reel) else None

    def last_duel(self) -> Duel | GlyphError | None:
        """The latest that can be replayed. None while it is being looked for."""
        staged = self._hub.duel
        if staged and staged.phase != "running" and staged.started_at is not None and _recorded(staged):
            return staged
        return self._last_duel.get(staged and staged.id, self._find_last_duel)

    def replay(self, replay: Replay, now: float) -> Screening | GlyphError | None:
        """Moves the replay on to `now`. None while it loads, and again once it has played to its end."""
        duel = replay.duel or self.last_duel()
        if not isinstance(duel, Duel):
            return duel
        replay.duel = duel
        if replay.at is not None and not all(
            _reel_name(duel, side) in self._reels for side in _recorded(duel)
        ):
            return NotFound("The show has moved on too far to keep that replay.")
        reels = self._load(duel)
        if not isinstance(reels, dict):
            return reels
        if replay.playing and replay.at is not None:
            replay.t += now - replay.at
        replay.at = now
        if replay.steps:
            replay.t, replay.steps = _stepped(replay.t, replay.steps, reels), 0
        if replay.playing and replay.t > _length_s(reels) + REST_S:
            return None
        caption = f"replay ▶ {replay.t:.1f} s" if replay.playing else f"paused ■ {replay.t:.3f} s"
        return _screening(duel, _at(reels, replay.t), caption, replay=True)

    def _live_shot(self, side: Side) -> Shot:
        grid = self._hub.screen(side).grid()
        if side not in self._live or self._live[side].grid is not grid:
            shot = self._live[side] = Shot(lambda: grid)
            if shot.fullness >= (self._fullest[side].fullness if side in self._fullest else 1):
                self._fullest[side] = shot
        return self._live[side]

    def _reel(self, duel: Duel, side: Side) -> Reel | GlyphError | None:
        return self._reels.get(_reel_name(duel, side), partial(self._fetch_reel, duel, side))

    def _load(self, duel: Duel) -> Reels | GlyphError | None:
        reels: Reels = {}
        found = {side: self._reel(duel, side) for side in _recorded(duel)}
        for side, reel in found.items():
            if not isinstance(reel, Reel):
                return reel
            reels[side] = reel
        return reels

    async def _fetch_reel(self, duel: Duel, side: Side) -> Reel:
        name = recording_name(duel.kind, side)
        return await self._workers.run(make_reel, duel.kind, await self._audience.artifact(duel.id, name))

    async def _find_last_duel(self) -> Duel:
        for duel in (await self._audience.history(HistoryQuery())).duels:
            if duel.over and _recorded(duel):
                return await self._audience.duel(duel.id)
        raise NotFound("No duel has been recorded yet.")


def _screening(duel: Duel, shots: dict[Side, Shot], caption: str, *, replay: bool = False) -> Screening:
    if duel.kind != "terminal":
        caption = " · ".join(filter(None, ["GPU frames", caption]))
    return Screening(duel, duel.id, Bill(tuple(shots), caption, replay), tuple(shots.values()))


def _has_run(duel: Duel, side: Side) -> bool:
    corner = duel.corners[side]
    started = duel.started_at is not None and not duel.expired
    return started and (corner.status is None or corner.exit_code is not None)


def _recorded(duel: Duel) -> list[Side]:
    return [side for side, corner in duel.corners.items() if corner.recorded and not duel.expired]


def _reel_name(duel: Duel, side: Side) -> tuple[str, int, Side]:
    return duel.id, duel.take, side


def _at(reels: Reels, t: float) -> dict[Side, Shot]:
    return {side: reel.at(t) for side, reel in reels.items()}


def _length_s(reels: Reels) -> float:
    return max(reel.times[-1] for reel in reels.values())


def _looped(t: float, reels: Reels) -> float:
    return t % (_length_s(reels) + REST_S)


def _stepped(t: float, steps: int, reels: Reels) -> float:
    """A step goes to the next frame that either corner drew."""
    times = sorted({time for reel in reels.values() for time in reel.times})
    index = (bisect_right(times, t) - 1 if steps > 0 else bisect_left(times, t)) + steps
    return times[max(0, min(index, len(times) - 1))]
