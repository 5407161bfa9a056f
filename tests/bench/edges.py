"""What edges cost the origin, and what they add to a viewer's delay.

python -m tests.bench.edges [relay] [crowd] [votes]
"""

import asyncio
import sys
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from statistics import mean

import psutil
import uvloop
from yarl import URL

from tests.bench import show
from tests.bench.crowd import crowd
from tests.bench.tables import hardware, kb, ms, number, percentile, print_table
from tests.bench.usage import measuring, settled
from tests.support.bus import broker, relaying, scrape, spawned_edge
from tests.support.server import blinker

DUELS = 2
CROWD = 10_000
VOTERS, VOTERS_AT_ONCE = 100_000, 2_000


@asynccontextmanager
async def on_a_bus(**options):
    with tempfile.TemporaryDirectory(prefix="glyphlive-bench-") as folder:
        async with broker(Path(folder)) as nats, show.serving("--bus", nats.url, **options) as origin:
            yield Path(folder), nats, origin


def seated(server, viewers):
    return crowd(URL(server.url).port, viewers)


def own_cpu_s(pid):
    """Without its children: the recorders and workers do the same whether or not there is a bus."""
    return sum(psutil.Process(pid).cpu_times()[:2])


async def watched(origin, edges, nats, workload):
    """A row of costs and a row of delays, with one viewer on the origin and one on each edge."""
    pids = [origin.pid, *([nats.process.pid] if nats else []), *(edge.pid for edge in edges)]
    async with AsyncExitStack() as stack:
        viewers = [await stack.enter_async_context(seated(server, 1)) for server in (origin, *edges)]
        await asyncio.gather(*(viewer.mark() for viewer in viewers))
        sent_bytes = -(await scrape(origin))("glyphlive_bus_sent_bytes_total") if nats else 0
        before = [own_cpu_s(pid) for pid in pids]
        duels = [await show.play(origin, workload) for _ in range(DUELS)]
        cpu_s = [(own_cpu_s(pid) - then) / DUELS for pid, then in zip(pids, before, strict=True)]
        heard = await asyncio.gather(*(viewer.heard() for viewer in viewers))
    for duel in duels:
        events = await show.cast_events(origin, duel["id"])
        assert all(each.exact(duel["id"], events) for each in heard), "A viewer did not get the exact cast."
    if not nats:
        return [workload.name, "no bus", ms(cpu_s[0]), "", "", ""], None
    sent_bytes += (await scrape(origin))("glyphlive_bus_sent_bytes_total")
    near, *far = (
        [s for duel in duels for s in each.delays_s(duel["id"], duel["started_at"])] for each in heard
    )
    added = [there - here for delays in far for here, there in zip(near, delays, strict=True)]
    costs = [ms(cpu_s[0]), ms(cpu_s[1]), ms(mean(cpu_s[2:])), kb(sent_bytes / DUELS)]
    delays = [ms(percentile(values, percent)) for values in (near, added) for percent in (50, 99)]
    return [workload.name, len(edges), *costs], [workload.name, len(edges), *delays]


async def relay():
    async with show.serving() as alone:
        rows = [await watched(alone, [], None, workload) for workload in show.workloads()]
    async with on_a_bus() as (folder, nats, origin), AsyncExitStack() as stack:
        edges = []
        for count in (1, 4):
            starting = (spawned_edge(folder / f"edge{n}", nats.url) for n in range(len(edges), count))
            edges += await asyncio.gather(*map(stack.enter_async_context, starting))
            rows += [await watched(origin, edges, nats, workload) for workload in show.workloads()]
    rows.sort(key=lambda row: row[0][0], reverse=True)
    print_table(
        "CPU for one duel",
        ["Duel", "Edges", "Origin", "Broker", "Each edge", "Published"],
        [costs for costs, _ in rows],
        f"The mean of {DUELS} duels. The origin's figure is its server process, without the recorders.",
    )
    print_table(
        "Delay from the PTY to a viewer",
        ["Duel", "Edges", "At the origin, p50", "p99", "Added by an edge, p50", "p99"],
        [delays for _, delays in rows if delays],
        "Added: each event's arrival through an edge, less the same event's arrival from the origin.",
    )


async def full_edge():
    rows = []
    async with (
        on_a_bus() as (folder, nats, origin),
        spawned_edge(folder / "edge", nats.url) as edge,
        seated(edge, CROWD) as viewers,
    ):
        for workload in show.workloads():
            await viewers.mark()
            async with measuring(edge.pid) as usage:
                duel = await show.play(origin, workload)
                heard = await viewers.heard()
            delay_s = percentile(heard.delays_s(duel["id"], duel["started_at"]), 99)
            figures = [ms(usage.cpu_s), f"{usage.peak_rss_bytes / 1e6:.0f} MB", kb(heard.bytes_per_viewer)]
            rows.append([workload.name, *figures, ms(delay_s), heard.odd_viewers])
    header = ["Duel", "Edge's CPU", "Its memory", "Each viewer gets", "p99 delay", "Viewers who skipped"]
    print_table(f"One edge with {CROWD:,} web viewers", header, rows)


async def votes():
    """The edge is in this process and is asked directly, since the question is what the origin can take."""
    async with on_a_bus() as (folder, nats, origin), relaying(folder / "edge", nats.url) as edge:
        audience, duel_id = (
            edge.edge.audience,
            await origin.start(blinker("a"), blinker("b"), blind=True, vote_s=600),
        )
        await origin.reach(duel_id, "voting")
        await settled(origin.pid)
        voters, rows = {}, []

        async def enrol(n):
            voters[n] = await audience.new_voter()

        errands = {
            "Get a voter's cookie": enrol,
            "Ask for one's own vote": lambda n: audience.ballot(duel_id, voters[n]),
            "Vote": lambda n: audience.vote(
                duel_id, voters[n], f"10.{n >> 16}.{n >> 8 & 255}.{n & 255}", "a"
            ),
        }
        for name, errand in errands.items():

            async def take_turns(first, errand=errand):
                for n in range(first, VOTERS, VOTERS_AT_ONCE):
                    await errand(n)

            cpu_s, began = own_cpu_s(origin.pid), time.monotonic()
            await asyncio.gather(*map(take_turns, range(VOTERS_AT_ONCE)))
            each_us = (own_cpu_s(origin.pid) - cpu_s) / VOTERS * 1e6
            rows.append([name, f"{number(each_us)} µs", number(VOTERS / (time.monotonic() - began))])
        assert (await origin.act(duel_id, "reveal"))["votes"]["a"] == VOTERS
    print_table(
        f"{VOTERS:,} voters through one edge, {VOTERS_AT_ONCE:,} at a time",
        ["Request", "Origin's CPU, each", "A second"],
        rows,
    )


async def main(chosen):
    parts = {"relay": relay, "crowd": full_edge, "votes": votes}
    print(f"## Edges\n\n{hardware()}. {show.workloads_note()}")
    for name in chosen or parts:
        await parts[name]()


if __name__ == "__main__":
    uvloop.run(main(sys.argv[1:]))
