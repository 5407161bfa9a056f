"""The experiments on terminal duels."""

import asyncio
import random
import time
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import aiohttp
import asyncssh

from glyphlive import limits
from glyphlive.duel.records import SIDES, Contestant, Duel, DuelRequest
from glyphlive.terminal.cast import decode_cast
from glyphlive.terminal.proof import prove
from glyphlive.terminal.recorder import prove_sandbox
from glyphlive.verify.checks import Check, Failed, Trial, expect

_LEAST_BYTES = 2000
_KILL_SLACK_S = 1.0
_MARKER_LETTERS = range(ord("а"), ord("я") + 1)
_SSH_SIZE = (2 * limits.COLS + 20, limits.ROWS + 20)  # room for both panes cell for cell


@dataclass(frozen=True)
class _Watched:
    duel: Duel
    seen_at: dict[str, float]  # when each viewer first got the script's output


async def _house_duel(trial: Trial) -> Duel:
    return await trial.duel(DuelRequest(Contestant(house="aurora"), Contestant(house="lorenz")))


async def _endless_duel(trial: Trial) -> _Watched:
    """The script makes its marker as it runs, so a viewer cannot have found it in the source.

    Its letters are on no other screen, since an SSH viewer is sent only the cells that change.
    """
    points = random.sample(_MARKER_LETTERS, 12)
    marker = "".join(map(chr, points))
    code = f"process.stdout.write(String.fromCodePoint(...{points})); for (;;);"
    endless = Contestant(script=code, name="endless")
    seen_at: dict[str, float] = {}

    async def watch(viewer: str, stream: AsyncIterable[str]) -> None:
        recent = ""
        async for text in stream:
            recent = recent[-100:] + text
            if marker in recent:
                seen_at.setdefault(viewer, time.time())

    async with _websocket_viewer(trial) as web, _ssh_viewer(trial) as ssh:
        watchers = [asyncio.create_task(watch("websocket", web)), asyncio.create_task(watch("SSH", ssh))]
        try:
            duel = await trial.duel(DuelRequest(endless, Contestant(script="console.log('Done.')")))
        finally:
            for watcher in watchers:
                watcher.cancel()
            await asyncio.gather(*watchers, return_exceptions=True)
    return _Watched(duel, seen_at)


@asynccontextmanager
async def _websocket_viewer(trial: Trial) -> AsyncIterator[AsyncIterable[str]]:
    async with trial.http.ws_connect("/ws", compress=15) as socket:
        yield (message.data async for message in socket if message.type is aiohttp.WSMsgType.TEXT)


@asynccontextmanager
async def _ssh_viewer(trial: Trial) -> AsyncIterator[AsyncIterable[str]]:
    async def screen_updates() -> AsyncIterator[str]:
        while text := await session.stdout.read(65536):
            yield text

    # None of the user's own keys, agent or settings: a viewer needs none.
    async with asyncssh.connect(
        "127.0.0.1", trial.ssh_port, username="glyph", known_hosts=None, client_keys=None, config=None
    ) as connection:
        session = await connection.create_process(term_type="xterm-256color", term_size=_SSH_SIZE)
        yield screen_updates()


async def _sandbox_holds(trial: Trial) -> str:
    sandbox = await prove_sandbox()
    attempts = ", ".join(await prove(sandbox))
    return f"under {sandbox.name}, Node {sandbox.node.version} could not {attempts}"


async def _scan_blocks(trial: Trial) -> str:
    sources = ("\nrequire('child_process'); console.log('ran')", "\nconsole.log('ran', WebSocket)")
    duel = await trial.duel(DuelRequest(Contestant(script=sources[0]), Contestant(script=sources[1])))
    for corner, rule in zip(duel.corners, ("child_process", "sockets"), strict=True):
        expect(corner.status == "VIOLATION", f"the {rule} script was {corner.status}")
        expect(rule in (corner.detail or "") and corner.error_lines == [2], f"it reported: {corner.detail}")
        expect(not corner.bytes and corner.exit_code is None, f"the {rule} script was executed")
    return "both VIOLATION, with the rule and line, and never executed"


async def _bytes_captured(trial: Trial) -> str:
    corners = (await trial.once(_house_duel)).corners
    for corner in corners:
        expect(corner.status == "OK", f"{corner.name} was {corner.status}: {corner.detail}")
        expect((corner.bytes or 0) >= _LEAST_BYTES, f"{corner.name} wrote only {corner.bytes} bytes")
    return ", ".join(f"{corner.bytes:,} from {corner.name}" for corner in corners)


async def _casts_differ(trial: Trial) -> str:
    duel = await trial.once(_house_duel)
    outputs, counts = [], []
    for side in SIDES:
        cast = decode_cast(await trial.download(f"/api/duels/{duel.id}/{side}.cast"))
        expect((cast.version, cast.cols, cast.rows) == (2, limits.COLS, limits.ROWS), "a wrong cast header")
        events = cast.events
        outputs.append("".join(text for _, text in events).encode())
        counts.append(len(events))
        expect(
            len(outputs[-1]) == duel.corners[side].bytes, f"{side}.cast does not hold all that was captured"
        )
    expect(outputs[0] != outputs[1], "the two casts hold the same output")
    return f"asciicast v2, with {counts[0]:,} and {counts[1]:,} events"


async def _loop_killed(trial: Trial) -> str:
    corners = (await trial.once(_endless_duel)).duel.corners
    ending, duration_s = (corners.a.status, corners.a.exit_code), corners.a.duration_s or 0
    expect(ending == ("TIMEOUT", limits.TIMEOUT_EXIT_CODE), f"it ended as {ending}")
    expect(0 <= duration_s - limits.KILL_AFTER_S < _KILL_SLACK_S, f"it ended after {duration_s:.2f} s")
    expect(corners.b.status == "OK", f"the other corner was {corners.b.status}")
    return f"TIMEOUT, exit code {corners.a.exit_code}, after {duration_s:.2f} s"


def _is_live(viewer: str, title: str) -> Check:
    async def run(trial: Trial) -> str:
        watched = await trial.once(_endless_duel)
        if viewer not in watched.seen_at:
            raise Failed("the script's output never arrived")
        seen_s = watched.seen_at[viewer] - (watched.duel.started_at or 0)
        ended_s = watched.duel.corners.a.duration_s or 0
        evidence = f"output at {seen_s:.2f} s; the script ended at {ended_s:.2f} s"
        expect(seen_s < ended_s, evidence)
        return evidence

    return Check(title, run)


CHECKS = [
    Check("The sandbox holds without the scan", _sandbox_holds),
    Check("The scan blocks child_process and sockets", _scan_blocks),
    Check("Real PTYs capture thousands of bytes", _bytes_captured),
    Check("Two distinct, valid casts", _casts_differ),
    Check("An infinite loop is killed at 6 s", _loop_killed),
    _is_live("websocket", "A websocket viewer watches live"),
    _is_live("SSH", "An SSH viewer watches live"),
]
