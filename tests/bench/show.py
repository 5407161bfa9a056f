"""A real `glyphlive serve` to measure, and the scripts that it runs."""

import asyncio
import os
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from glyphlive import house
from glyphlive.duel.records import SIDES
from glyphlive.terminal.cast import decode_cast
from tests.bench.usage import settled
from tests.support.server import blinker, script, spawned

BESIDE_THE_CHECKOUT = Path(__file__).parents[3] / "shared/workloads"
REFERENCE_SCRIPTS = {"typical": ("cube.js", "rain.js"), "heavy": ("plasma.js", "donut.js")}
HOUSE_SCRIPTS = {"typical": ("aquarium", "maze"), "heavy": ("fireworks", "lorenz")}


class Workload(NamedTuple):
    name: str
    a: str  # source code
    b: str


def house_workload(a, b, name=None):
    return Workload(name or f"{a} and {b}", house.source("terminal", a), house.source("terminal", b))


def workloads_folder():
    """WORKLOADS names a folder of the reference scripts, which are not ours to ship, or is `house`."""
    chosen = os.environ.get("WORKLOADS") or (BESIDE_THE_CHECKOUT if BESIDE_THE_CHECKOUT.is_dir() else "house")
    if chosen == "house":
        return None
    names = [name for pair in REFERENCE_SCRIPTS.values() for name in pair]
    if missing := [name for name in names if not Path(chosen, name).is_file()]:
        raise SystemExit(f"{chosen} lacks {', '.join(missing)}. WORKLOADS=house uses the house scripts.")
    return Path(chosen)


def workloads():
    """The typical and the heavy one. `workloads_note` says which scripts they are."""
    if folder := workloads_folder():
        return [
            Workload(name, *((folder / file).read_text() for file in files))
            for name, files in REFERENCE_SCRIPTS.items()
        ]
    return [house_workload(*pair, name) for name, pair in HOUSE_SCRIPTS.items()]


def workloads_note():
    scripts = REFERENCE_SCRIPTS if workloads_folder() else HOUSE_SCRIPTS
    note = "Typical is {} against {}; heavy is {} against {}.".format(*scripts["typical"], *scripts["heavy"])
    if scripts is HOUSE_SCRIPTS:
        note += (
            " These house scripts stand in for the reference ones, so the figures will not match the docs."
        )
    return note


@asynccontextmanager
async def serving(*arguments, **options):
    """A `tests.support.server.Client` of a server in its own process, warmed by one duel."""
    with tempfile.TemporaryDirectory(prefix="glyphlive-bench-") as folder:
        async with spawned(Path(folder, "data"), *arguments, **options) as server:
            await server.play(blinker("a"), blinker("b"))
            await settled(server.pid)
            yield server


async def start(server, workload):
    return await server.start(script(workload.a, "a"), script(workload.b, "b"))


async def finished(server, duel_id):
    """The duel object once it is done. It asks seldom, since the server's answers are counted as its cost."""
    async with asyncio.timeout(120):
        while (duel := await server.get(f"/api/duels/{duel_id}"))["phase"] != "done":
            assert duel["phase"] != "cancelled", duel
            await asyncio.sleep(0.5)
    return duel


async def play(server, workload):
    return await finished(server, await start(server, workload))


async def cast_events(server, duel_id):
    """Both casts as one list of (corner, seconds, text), in order of time."""
    casts = {side: decode_cast(await server.download(f"/api/duels/{duel_id}/{side}.cast")) for side in SIDES}
    events = [(side, t, text) for side, cast in casts.items() for t, text in cast.events]
    return sorted(events, key=lambda event: event[1])
