"""What a viewer costs `glyphlive serve`: CPU, bytes, memory and delay."""

import asyncio
from dataclasses import dataclass
from statistics import mean
from urllib.parse import urlsplit

from tests.bench import show
from tests.bench.crowd import crowd
from tests.bench.tables import kb, ms, percentile, print_table
from tests.bench.usage import measuring, rss_bytes, settled

ONE_WRITE_S = 0.02  # reads this close together were one write of a large crowd's server
RESOLVED_VIEWERS = 500  # fewer cost less than the fixed cost varies


@dataclass
class Cost:
    """One server playing one workload to one crowd. CPU and bytes are per duel."""

    viewers: int
    cpu_s: float
    fixed_cpu_s: float
    bytes_per_viewer: float
    delays_s: list[float]
    exact: bool
    odd_viewers: int
    generator_cpu_s: float

    @property
    def cpu_per_viewer_s(self):
        return (self.cpu_s - self.fixed_cpu_s) / self.viewers

    @property
    def delay(self):
        return f"{ms(percentile(self.delays_s, 50))} / {ms(percentile(self.delays_s, 99))}"

    @property
    def check(self):
        if self.exact and not self.odd_viewers:
            return "exact"
        return f"**{self.odd_viewers:,} skipped; sample {'exact' if self.exact else 'not exact'}**"


@dataclass
class Recording:
    """A duel as one viewer got it, for the peers to replay."""

    duel_id: str
    events: list
    writes: list[tuple[float, bytes]]  # seconds since the start, and our frames


def port_of(server):
    return urlsplit(server.url).port


async def fixed_cost_s(server, workload, duels):
    async with measuring(server.pid) as usage:
        for _ in range(duels):
            await show.play(server, workload)
            await settled(server.pid)
    return usage.cpu_s / duels


async def our_cost(server, workload, viewers, fixed_cpu_s, duels=1):
    """Returns the Cost, and a Recording of the first duel."""
    played = []
    async with crowd(port_of(server), viewers) as audience:
        await asyncio.sleep(1.1)  # for the tick that announces the crowd
        await audience.mark()
        async with measuring(server.pid) as usage:
            for _ in range(duels):
                played.append(await show.play(server, workload))
                await settled(server.pid)
        heard = await audience.heard()
    await settled(server.pid)
    events = {duel["id"]: await show.cast_events(server, duel["id"]) for duel in played}
    cost = Cost(
        viewers,
        usage.cpu_s / duels,
        fixed_cpu_s,
        heard.bytes_per_viewer / duels,
        [delay for duel in played for delay in heard.delays_s(duel["id"], duel["started_at"])],
        all(heard.exact(duel_id, cast) for duel_id, cast in events.items()),
        heard.odd_viewers,
        heard.cpu_s / duels,
    )
    first, until = played[0], played[1]["created_at"] if duels > 1 else float("inf")
    reads = [(at, data) for at, data in heard.reads[0] if first["created_at"] <= at < until]
    return cost, Recording(first["id"], events[first["id"]], _as_writes(reads))


async def idle_bytes_per_viewer(viewers):
    async with show.serving() as server:
        before = rss_bytes(server.pid)
        async with crowd(port_of(server), viewers) as audience:
            await audience.quiet()
            return (rss_bytes(server.pid) - before) / viewers


def print_costs(costs, idle_bytes, idle_viewers):
    """`costs` maps a workload's name to its Costs."""
    rows = [
        [
            name,
            f"{cost.viewers:,}",
            ms(cost.cpu_per_viewer_s) if cost.viewers >= RESOLVED_VIEWERS else "–",
            kb(cost.bytes_per_viewer),
            cost.delay,
            cost.check,
            ms(cost.generator_cpu_s),
        ]
        for name, of_workload in costs.items()
        for cost in of_workload
    ]
    fixed = ", ".join(f"{name} {ms(mean(c.fixed_cpu_s for c in its))}" for name, its in costs.items())
    print_table(
        "Cost of a viewer, per duel",
        [
            "Workload",
            "Viewers",
            "CPU per added viewer",
            "Bytes",
            "Delay p50 / p99",
            "Check",
            "Generator's CPU",
        ],
        rows,
        f"Fixed CPU per duel, with no viewers: {fixed}. "
        f"Memory per idle viewer, at {idle_viewers:,}: {kb(idle_bytes)} (guide: 25 kB).",
    )


def _as_writes(reads):
    writes = []
    for at, data in reads:
        if writes and at - reads[0][0] - writes[-1][0] < ONE_WRITE_S:
            writes[-1] = (writes[-1][0], writes[-1][1] + data)
        else:
            writes.append((at - reads[0][0], data))
    return writes
