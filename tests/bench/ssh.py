"""CPU per added SSH viewer, beside a tmux server showing the same two scripts to read-only clients."""

import argparse
import asyncio
import re
import shutil
import subprocess
from statistics import median
from typing import NamedTuple

from glyphlive.listeners import allow_many_sockets
from glyphlive.ssh.scene.layout import stage_layout
from tests.bench.show import play, serving, workloads, workloads_note
from tests.bench.ssh_crowd import ssh_crowd, tmux_server
from tests.bench.tables import hardware, kb, met, ms, number, percentile, print_table, times
from tests.bench.usage import measuring, rss_bytes, settled
from tests.support.sockets import paced_viewer

VIEWERS = 100
FEW_VIEWERS = 10  # that tmux can serve in full, on either workload
KEPT_UP = 0.9
HALL = 300
FULL_SIZE = (210, 40)
# From 80×24 to 253×70, so that every scale from 38% up is in use. The last is the sample's.
FIFTY_SIZES = [*((80 + round(n * 3.6), 24 + n * 19 % 47) for n in range(49)), FULL_SIZE]
CROWDS = {"one size": [FULL_SIZE] * VIEWERS, "50 sizes": FIFTY_SIZES * (VIEWERS // 50)}


class Cost(NamedTuple):
    cpu_s: float
    received_bytes: float = 0  # by one viewer
    fps: float = 0


def typical(costs):
    return Cost(*map(median, zip(*costs, strict=True)))


def frames_of_corner_b(received):
    """A patch ends with ESC [ m, and starts with a move that says whose it is."""
    layout = stage_layout(*FULL_SIZE, None)
    top, left = layout.corner_at("b")
    top, left = top + (FULL_SIZE[1] - layout.rows) // 2 + 1, left + (FULL_SIZE[0] - layout.cols) // 2 + 1
    starts = re.findall(rb"\x1b\[m\x1b\[(\d+);(\d+)H", received)
    return sum(0 < int(row) - top <= layout.pane_rows and int(col) - left > 0 for row, col in starts)


async def our_duel(server, workload, crowd):
    await settled(server.pid)
    start = crowd.sample.stat().st_size
    async with measuring(server.pid) as usage:
        duel = await play(server, workload)
        await settled(server.pid)
    received = crowd.sample.read_bytes()[start:]
    fps = frames_of_corner_b(received) / duel["corners"]["b"]["duration_s"]
    return Cost(usage.cpu_s, len(received), fps), duel


async def measure_ours(workload, rounds):
    costs = {}
    async with serving() as server:
        for name, sizes in {"nobody": [], **CROWDS}.items():
            async with ssh_crowd(server, sizes) as crowd:
                costs[name] = typical([(await our_duel(server, workload, crowd))[0] for _ in range(rounds)])
    return costs


async def measure_tmux(workload):
    costs = {}
    for count in (0, FEW_VIEWERS, VIEWERS):
        async with tmux_server() as tmux, tmux.crowd(count, FULL_SIZE):
            await settled(tmux.pid)
            before = tmux.received_bytes
            async with measuring(tmux.pid) as usage:
                await tmux.play(workload)
                await settled(tmux.pid)
            costs[count] = Cost(usage.cpu_s, (tmux.received_bytes - before) / max(count, 1))
    return costs


def report(workload, ours, tmux):
    added_s = {name: (ours[name].cpu_s - ours["nobody"].cpu_s) / VIEWERS for name in CROWDS}
    growth = added_s["50 sizes"] / added_s["one size"]
    verdicts = {"one size": "", "50 sizes": f"{times(growth)} ({met('at most 2×', growth <= 2)})"}
    rows = [
        [f"glyphlive, {name}", VIEWERS, ms(added_s[name]), kb(cost.received_bytes), number(cost.fps),
         verdicts[name]]
        for name, cost in ours.items()
        if name in CROWDS
    ]  # fmt: skip
    for count in sorted(tmux.keys() - {0}):
        each_s = (tmux[count].cpu_s - tmux[0].cpu_s) / count
        ratio, share = (
            each_s / added_s["one size"],
            tmux[count].received_bytes / tmux[FEW_VIEWERS].received_bytes,
        )
        verdict = f"{times(ratio)} ({met('at least 4×', ratio >= 4)})"
        behind = f"fell behind: sent {share:.0%}" if share < KEPT_UP else ""
        rows.append(["tmux", count, ms(each_s), kb(tmux[count].received_bytes), behind, verdict])
    print_table(
        f"SSH viewers, {workload.name} workload",
        ["Server", "Viewers", "CPU per added viewer", "Sent to one", "Frames a second", "Against one size"],
        rows,
        f"With nobody watching, the duel cost us {ms(ours['nobody'].cpu_s)}.",
    )  # fmt: skip


async def lecture_hall():
    rows = []
    async with serving() as server:
        for count in (1, HALL):
            before = rss_bytes(server.pid)
            async with ssh_crowd(server, [FULL_SIZE] * count) as crowd:
                joined = (ms(crowd.seated_s), kb((rss_bytes(server.pid) - before) / count))
                for workload in workloads():
                    async with paced_viewer(server.url.replace("http", "ws") + "/ws") as browser:
                        cost, duel = await our_duel(server, workload, crowd)
                    delays_s = browser.delays_s(duel["id"], duel["started_at"])
                    figures = number(cost.fps), *(ms(percentile(delays_s, rank)) for rank in (50, 99))
                    rows.append([count, *(joined if count == HALL else ("", "")), workload.name, *figures])
    print_table(
        "A lecture hall over SSH",
        ["SSH viewers", "All in after", "Memory each", "Workload", "Frames a second", "Web delay p50", "p99"],
        rows,
        "All the handshakes begin at once, from one address. The delay is one websocket viewer's, meanwhile.",
    )  # fmt: skip


async def main(rounds, only):
    allow_many_sockets()
    print(f"{hardware()}. {workloads_note()}")
    has_tmux = shutil.which("tmux")
    print(subprocess.check_output(["tmux", "-V"], text=True) if has_tmux else "No tmux here, so no peer.")
    for workload in workloads():
        if only in (None, workload.name):
            ours = await measure_ours(workload, rounds)
            report(workload, ours, await measure_tmux(workload) if has_tmux else {})
    if only in (None, "hall"):
        await lecture_hall()
    print(
        "CPU is for one duel, in all of a server's processes but the scripts. Ours includes encryption and "
        f"painting; tmux's has no encryption. Bytes and frames are those of a {FULL_SIZE[0]}×{FULL_SIZE[1]} "
        "window. Where tmux fell behind, it ran out of CPU and sent each viewer that share of the animation."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rounds", type=int, default=3, help="duels for each of our figures; the median counts"
    )
    parser.add_argument("--only", choices=["typical", "heavy", "hall"])
    asyncio.run(main(**vars(parser.parse_args())))
