"""A real `glyphlive serve` to measure, and the scripts that it runs."""

import asyncio
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from glyphlive.duel.records import SIDES
from glyphlive.terminal import house
from glyphlive.terminal.cast import decode_cast
from tests.bench.usage import settled
from tests.support.server import blinker, script, spawned

SHARED_WORKLOADS = Path(__file__).parents[3] / "shared/workloads"


class Workload(NamedTuple):
    name: str
    a: str  # source code
    b: str


def house_workload(a, b, name=None):
    return Workload(name or f"{a} and {b}", house.source(a), house.source(b))


def workloads():
    """The typical and the heavy one. `workloads_note` says which scripts they are."""
    if not SHARED_WORKLOADS.is_dir():
        return [
            house_workload("lorenz", "aquarium", "typical"),
            house_workload("aurora", "fireworks", "heavy"),
        ]
    return [
        Workload(name, *((SHARED_WORKLOADS / f"{stem}.js").read_text() for stem in stems))
        for name, stems in {"typical": ("cube", "rain"), "heavy": ("plasma", "donut")}.items()
    ]


def workloads_note():
    if SHARED_WORKLOADS.is_dir():
        return "Typical is cube.js against rain.js; heavy is plasma.js against donut.js."
    return (
        "There is no ../shared/workloads, so house scripts stand in: typical is lorenz against aquarium, and "
        "heavy is aurora against fireworks. The figures will differ from the published ones."
    )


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
