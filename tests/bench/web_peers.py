"""The peers' cost per viewer for a duel that we recorded, and the ratios to ours."""

import asyncio
import json
import struct
import subprocess
import tempfile
from dataclasses import asdict, dataclass, replace

from glyphlive.broadcast.fanout import MAX_INTERVAL_S
from tests.bench.crowd import HERE, answer, compiled, crowd, scratch, talking_to
from tests.bench.tables import kb, met, ms, print_table, times
from tests.bench.usage import measuring
from tests.bench.web_cost import Cost

BUSY_S = 2.0  # of a 5 s duel: enough to measure well, and little enough to keep up
SEND_S, PLAIN_BYTE_S, DEFLATED_BYTE_S = 7e-6, 0.3e-9, 5e-9  # rough costs, only for sizing a peer's crowd
MOST_VIEWERS = 5000


@dataclass(frozen=True)
class Peer:
    name: str
    runtime: str
    batch_ms: float = 0
    deflate: bool = False
    send_loop: bool = False
    target: float | None = None  # how many times less CPU we must use
    goal: float | None = None
    fewer_bytes: float | None = None


WS = Peer("Node `ws`, each chunk", "ws", target=8)
BUN_CHUNKS = Peer("Bun, each chunk", "bun", target=10, goal=20)
BUN_DEFLATE = Peer("Bun, 60 Hz batches, deflate", "bun", 1000 / 60, deflate=True, target=4)
BUN_PLAIN = Peer("Bun, 60 Hz batches, plain", "bun", 1000 / 60, target=2, goal=3, fewer_bytes=2.5)
BUN_LOOP = replace(BUN_PLAIN, name="Bun, 60 Hz batches, plain, send loop", send_loop=True)
BUN_OUR_PACE = Peer(
    f"Bun, our {MAX_INTERVAL_S * 1000:.0f} ms batches, plain, send loop",
    "bun",
    MAX_INTERVAL_S * 1000,
    send_loop=True,
)
BARE = Peer("A bare C loop of our writes", "bare")
BARE_LIMIT = 1.3


def install():
    if not (HERE / "node_modules/.bin/bun").exists():
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund", "--silent"], cwd=HERE, check=True)


def versions():
    pinned = json.loads((HERE / "package.json").read_text())["dependencies"]
    node = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout.strip()
    return f"Bun {pinned['bun']}, and ws {pinned['ws']} on Node {node}"


async def peer_costs(peers, recording, viewers=None):
    """By default each peer gets a crowd that it can keep up with. Overloaded, it would be seconds behind."""
    fixed = await asyncio.gather(*(_play(peer, recording, 0) for peer in peers))
    return {
        peer: replace(
            await _play(peer, recording, viewers or _crowd_for(peer, recording.events)),
            fixed_cpu_s=alone.cpu_s,
        )
        for peer, alone in zip(peers, fixed, strict=True)
    }


async def bare_cost(recording, viewers, plays):
    """Its delay is ours by construction, and its frames were checked when we sent them."""
    with tempfile.NamedTemporaryFile(dir=scratch().name) as file:
        file.writelines(struct.pack("dq", t, len(data)) + data for t, data in recording.writes)
        file.flush()
        command = [compiled("peers/bare.c"), file.name, viewers]
        cpu_s, _, heard = await _measure(command, viewers, plays, samples=0)
    size_bytes = heard.bytes_per_viewer / plays
    return Cost(viewers, cpu_s / plays, 0, size_bytes, [], True, heard.odd_viewers, heard.cpu_s / plays)


def _crowd_for(peer, events):
    sends = len({t * 1000 // peer.batch_ms for _, t, _ in events}) if peer.batch_ms else len(events)
    byte_s = DEFLATED_BYTE_S if peer.deflate else PLAIN_BYTE_S
    viewer_s = sends * SEND_S + len(json.dumps(events)) * byte_s
    return min(MOST_VIEWERS, max(10, int(round(BUSY_S / viewer_s, -1))))


async def _play(peer, recording, viewers):
    with tempfile.NamedTemporaryFile("w", dir=scratch().name) as file:
        json.dump({"duel": recording.duel_id, "events": recording.events}, file)
        file.flush()
        settings = json.dumps({"recording": file.name, **asdict(peer)})
        runtime = HERE / "node_modules/.bin/bun" if peer.runtime == "bun" else "node"
        command = [runtime, HERE / f"peers/{peer.runtime}.js", settings]
        cpu_s, zero, heard = await _measure(command, viewers, deflate=peer.deflate, samples=3)
    delays_s, exact = (
        heard.delays_s(recording.duel_id, zero),
        heard.exact(recording.duel_id, recording.events),
    )
    return Cost(viewers, cpu_s, 0, heard.bytes_per_viewer, delays_s, exact, heard.odd_viewers, heard.cpu_s)


async def _measure(command, viewers, plays=1, **crowd_options):
    async with (
        talking_to(*command) as peer,
        crowd(await answer(peer, ask=False), viewers, **crowd_options) as audience,
    ):
        await audience.mark()
        async with measuring(peer.pid) as usage:
            for _ in range(plays):
                zero = await answer(peer)
            await audience.quiet()
        return usage.cpu_s, zero, await audience.heard()


def print_ratios(title, comparisons):
    """`comparisons` holds (workload name, our Cost, {Peer: Cost})."""
    rows = []
    for name, ours, theirs in comparisons:
        rows.append([name, "**glyphlive**", *_figures(ours), "", ""])
        rows += [
            [name, peer.name, *_figures(cost), *_verdict(peer, ours, cost)] for peer, cost in theirs.items()
        ]
    header = [
        "Workload",
        "Server",
        "Viewers",
        "CPU per viewer",
        "Bytes",
        "Delay p50 / p99",
        "Ours is",
        "Target",
    ]
    print_table(title, header, rows)


def _figures(cost):
    delay = cost.delay if cost.delays_s else "as ours"
    check = "" if cost.check == "exact" else f" ({cost.check})"
    return f"{cost.viewers:,}{check}", ms(cost.cpu_per_viewer_s), kb(cost.bytes_per_viewer), delay


def _verdict(peer, ours, theirs):
    ratio, byte_ratio = (
        theirs.cpu_per_viewer_s / ours.cpu_per_viewer_s,
        theirs.bytes_per_viewer / ours.bytes_per_viewer,
    )
    if peer is BARE:
        return f"{times(1 / ratio)} its CPU", met(f"within {BARE_LIMIT}×", 1 / ratio <= BARE_LIMIT)
    targets = [met(f"{aim}×", ratio >= aim) for aim in (peer.target, peer.goal) if aim]
    if peer.fewer_bytes:
        targets.append(met(f"{peer.fewer_bytes}× fewer bytes", byte_ratio >= peer.fewer_bytes))
    return f"{times(ratio)} less CPU, {times(byte_ratio)} fewer bytes", "; ".join(targets)
