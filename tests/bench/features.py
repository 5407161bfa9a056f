"""Each feature of the show through each interface, at the usual size and ten times it, beside a live duel."""

import asyncio
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

import uvloop

from glyphlive.broadcast.messages import Keyframe, Output
from tests.bench.lag import watching_lag
from tests.bench.show import house_workload, play
from tests.bench.tables import hardware, kb, ms, print_table
from tests.bench.usage import settled
from tests.support.browser import LAPTOP, chromium, open_page
from tests.support.histories import season, store_duels
from tests.support.server import GLYPHLIVE, blinker, script, spawned, until
from tests.support.sockets import paced_viewer
from tests.support.ssh import run_ssh, ssh_viewer

FIRST_WORDS = "curtain-up"


class Size(NamedTuple):
    duels: int
    models: int
    functions: int  # in each script
    cells: int  # that it paints in each frame


USUAL, LARGE = Size(1_000, 10, 30, 150), Size(10_000, 100, 300, 1_500)


def painting(size, seed, frames=150):
    """A script that nothing was tuned on: coloured glyphs that wander, from many small functions."""
    paths = ",\n".join(
        f"function path{n}(t, i) {{ return Math.sin(t * {n * seed % 17 + 1} / 90 + i * {n + seed}); }}"
        for n in range(size.functions)
    )
    return script(f"""const paths = [{paths}];
        let t = 0;
        const at = (i, scale) => Math.floor((paths[i % paths.length](t, i) + 1) / 2 * scale) + 1;
        process.stdout.write('{FIRST_WORDS}\\x1b[?25l');
        const timer = setInterval(() => {{
          let frame = '\\x1b[H\\x1b[2J';
          for (let i = 0; i < {size.cells}; i++)
            frame += `\\x1b[${{at(i, 29)}};${{at(i + 7, 99)}}H` +
              `\\x1b[38;2;${{at(i + 1, 254)}};90;200m${{'•▒⣿╳'[i % 4]}}`;
          process.stdout.write(frame);
          if (++t === {frames}) clearInterval(timer);
        }}, {33 if frames > 1 else 300});""")


class Stopwatch:
    def __init__(self):
        self.times_s, self.lags_s = defaultdict(list), defaultdict(float)
        self.server = None  # while a duel is live on it

    @asynccontextmanager
    async def __call__(self, feature, interface):
        row = feature, interface
        if self.server is None:
            began = time.perf_counter()
            yield
            self.times_s[row].append(time.perf_counter() - began)
            return
        await until(self._early_in_a_duel)
        async with watching_lag(self.server) as lag:
            began = time.perf_counter()
            yield
            self.times_s[row].append(time.perf_counter() - began)
        self.lags_s[row] = max(self.lags_s[row], lag.worst_s)

    async def _early_in_a_duel(self):
        duel = (await self.server.call("GET", "/api/presenter"))["current"]
        return duel and duel["phase"] == "running" and time.time() - duel["started_at"] < 3

    def rows(self):
        for row, times_s in self.times_s.items():
            yield *row, *map(ms, times_s), ms(self.lags_s[row]) if row in self.lags_s else ""


async def command(*arguments):
    await asyncio.to_thread(subprocess.run, [*GLYPHLIVE, *arguments], capture_output=True, check=True)


async def heard(viewer, kind, duel_id=None):
    while not any(duel_id in (None, message.duel) for message in viewer.of(kind)):
        await asyncio.sleep(0.001)


async def time_starts(timed, server, size):
    """The scripts are new to the server each time, so the scan is included."""
    feature = "From `POST /api/duels` to the first byte"
    async with paced_viewer(f"{server.url}/ws") as viewer, timed(feature, "websocket"):
        duel_id = await server.start(painting(size, 1, frames=1), painting(size, 2, frames=1))
        await heard(viewer, Output, duel_id)
    await server.play(blinker("a"), blinker("b"))
    await settled(server.pid)
    await asyncio.sleep(1)  # the result lingers on the stage
    async with ssh_viewer(server.ssh_port, 210, 40) as terminal:
        await terminal.shows("####")
        async with timed(feature, "SSH"):
            await server.start(painting(size, 3, frames=1), painting(size, 4, frames=1))
            await terminal.shows(FIRST_WORDS)


async def record(timed, server, size):
    duel_id = await server.start(painting(size, 5), painting(size, 6))
    await server.reach(duel_id, "running")
    await asyncio.sleep(2)
    async with (
        timed("Joining mid-duel, to the keyframe", "websocket"),
        paced_viewer(f"{server.url}/ws") as late,
    ):
        await heard(late, Keyframe)
    while not all(
        corner["status"] for corner in (await server.get(f"/api/duels/{duel_id}"))["corners"].values()
    ):
        await asyncio.sleep(0.02)
    async with timed("Sealing, measuring and storing a duel", "HTTP"):
        await server.reach(duel_id, "done")
    return duel_id


async def time_requests(timed, server, duel_id):
    duel = f"/api/duels/{duel_id}"
    for feature, path in {
        "History": "/api/duels",
        "History of two models": "/api/duels?model=lab/model-1&against=lab/model-2",
        "History of a kind never played": "/api/duels?kind=wgsl",
        "Leaderboard": "/api/leaderboard",
        "Cast": f"{duel}/a.cast",
        "Diff": f"{duel}/duel.diff",
        "Thumbnail": f"{duel}/a.png",
        "GIF of a corner": f"{duel}/a.gif",
        "GIF of both corners": f"{duel}/duel.gif",
        "GIF of both corners, cached": f"{duel}/duel.gif",
    }.items():
        async with timed(feature, "HTTP"):
            await server.download(path)


async def time_ssh(timed, server, duel_id):
    for feature, arguments in {"History": ["list"], "Cast": ["cast", duel_id, "a"]}.items():
        async with timed(feature, "SSH"):
            (await run_ssh(server.ssh_port, *arguments)).check_returncode()
    async with (
        timed("Connecting, to the first screen", "SSH"),
        ssh_viewer(server.ssh_port, 120, 40) as terminal,
    ):
        await terminal.shows("q quit")
    async with ssh_viewer(server.ssh_port, 120, 40) as terminal:
        await terminal.shows("q quit")
        async with timed("Leaderboard", "SSH"):
            terminal.type("l")
            await terminal.shows("lab/model-")


async def time_pages(timed, server, browser):
    page = await open_page(browser, f"{server.url}/healthz", **LAPTOP)
    for feature, path in {"History": "/duels", "Leaderboard": "/leaderboard"}.items():
        async with timed(feature, "page"):
            await page.goto(server.url + path)
            await page.get_by_text("lab/model-").locator("visible=true").first.wait_for()
    await page.context.close()


async def keep_playing(server):
    while True:
        await play(server, house_workload("lorenz", "aquarium"))


async def time_size(timed, browser, folder, size):
    data, cast = folder / "data", folder / "a.cast"
    models = {f"lab/model-{number}": (900 + number, 0.01) for number in range(size.models)}
    store_duels(data / "history.sqlite3", season(models, size.duels))
    async with timed("`--help`", "command"):
        await command("--help")
    (folder / "short.js").write_text(painting(size, 7, frames=1)["script"])
    async with timed("A duel of 0.3 s", "command"):
        await command("duel", *[f"file:{folder}/short.js"] * 2, "--data", data)
    async with timed("Leaderboard", "command"):
        await command("ratings", "--data", data)
    began = time.perf_counter()
    async with spawned(data) as server:
        timed.times_s["Starting the server", "command"].append(time.perf_counter() - began)
        await settled(server.pid)
        await time_starts(timed, server, size)
        duel_id = await record(timed, server, size)
        cast.write_bytes(await server.download(f"/api/duels/{duel_id}/a.cast"))
        live, timed.server = asyncio.create_task(keep_playing(server)), server
        async with timed("Nothing but the live duel, for 2 s", ""):
            await asyncio.sleep(2)
        await time_requests(timed, server, duel_id)
        await time_ssh(timed, server, duel_id)
        await time_pages(timed, server, browser)
        live.cancel()
        timed.server = None
    async with timed("GIF of a corner", "command"):
        await command("gif", cast, folder / "a.gif")
    code = painting(size, 5)["script"]
    return (
        f"{size.duels:,} stored duels among {size.models} models, scripts of {kb(len(code))} and casts of "
        + kb(cast.stat().st_size)
    )


async def main():
    machine, timed, inputs = hardware(), Stopwatch(), []
    async with chromium() as browser:
        for size in (USUAL, LARGE):
            with tempfile.TemporaryDirectory() as folder:
                inputs.append(await time_size(timed, browser, Path(folder), size))
    print_table(
        "Features",
        ["Feature", "Through", "Usual", "Ten times", "Worst loop lag"],
        sorted(timed.rows()),
        f"Usual is {inputs[0]}. Ten times is {inputs[1]}. Each figure is one cold try. Rows with a lag were "
        f"timed during a live duel; the lag is the slowest answer to `/healthz` meanwhile. {machine}.",
    )


if __name__ == "__main__":
    uvloop.run(main())
