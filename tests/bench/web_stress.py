"""Whether one party can hurt another: the crowd the capture, a storm the show, a script the server."""

import asyncio
import itertools
import re
import time
from contextlib import AsyncExitStack

from glyphlive.broadcast.messages import Keyframe, Output
from glyphlive.duel.records import SIDES
from tests.bench import show
from tests.bench.crowd import crowd
from tests.bench.lag import watching_lag
from tests.bench.tables import met, ms, number, percentile, print_table
from tests.bench.usage import measuring, rss_bytes, settled
from tests.bench.web_cost import port_of
from tests.support.sockets import paced_viewer

# Each write begins with the script's own clock, in a sequence that terminals ignore.
CLOCKED = r"""{ const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = text =>
    write(`\x1b]7777;${performance.timeOrigin + performance.now()}\x07${text}`); }
"""
STAMP = re.compile(r"\x1b\]7777;([\d.]+)\x07")
PHONE_BYTES_PER_S = 125_000
# What waits ahead of the slow link, unseen by our kernel. Linux doubles the size that it is given.
PHONE_QUEUES = {"64 kB, as at an access point": 32_768, "400 kB, as in a proxy": 200_000}
FLOODS = {
    "Lines without end": r"while (true) console.log('%s %d', 'scrolling '.repeat(8), performance.now());",
    "A repeat-count bomb": r"for (;;) process.stdout.write('x\x1b[65535b'.repeat(500));",
    "A megabyte with no newline": "process.stdout.write('x'.repeat(1e6));",
    "Noise that cannot be compressed": """const bytes = new Uint8Array(65536);
        for (;;) process.stdout.write(Buffer.from(crypto.getRandomValues(bytes)).toString('base64'));""",
}


async def capture_independence(server, workload, crowds=(0, 2000, 5000)):
    clocked = workload._replace(a=CLOCKED + workload.a, b=CLOCKED + workload.b)
    rows, alone = [], None
    for viewers in crowds:
        async with crowd(port_of(server), viewers, samples=0):
            duel = await show.play(server, clocked)
        events = await show.cast_events(server, duel["id"])
        errors_s = {side: _clock_errors_s(events, side, duel["started_at"]) for side in SIDES}
        alone = alone or errors_s
        share = min(len(errors_s[side]) / len(alone[side]) for side in SIDES)
        error_s = max(percentile(errors_s[side], 95) for side in SIDES)
        target = {2000: met("95% of the frames", share >= 0.95), 5000: met("15 ms", error_s <= 0.015)}
        frames = " and ".join(str(len(errors_s[side])) for side in SIDES)
        rows.append([f"{viewers:,}", frames, f"{share:.0%}", ms(error_s), target.get(viewers, "")])
        await settled(server.pid)
    header = ["Viewers", "Frames drawn", "Of those with none", "Timestamp error p95", "Target"]
    print_table(f"Capture independence, {workload.name} workload (the worse corner)", header, rows)


async def reconnect_storm(server, workloads, viewers=5000):
    rows = []
    for workload in workloads:
        async with crowd(port_of(server), 10) as seated:
            async with crowd(port_of(server), viewers, samples=0):
                await seated.mark()
                duel_id = await show.start(server, workload)
                await server.reach(duel_id, "running")
                await asyncio.sleep(1)
            began = time.monotonic()
            async with crowd(port_of(server), viewers, at_once=viewers, samples=0):
                took_s = time.monotonic() - began
                duel = await show.finished(server, duel_id)
            heard = await seated.heard()
        delays_s = heard.delays_s(duel_id, duel["started_at"])
        exact = heard.exact(duel_id, await show.cast_events(server, duel_id))
        worst = f"{ms(percentile(delays_s, 99))} / {ms(max(delays_s))}"
        rows.append([workload.name, f"{number(took_s)} s", worst, "yes" if exact else "**no**"])
        await settled(server.pid)
    header = [
        "Workload",
        "All back in",
        "Delay of ten who stayed, p99 / worst",
        "They got the exact cast",
    ]
    print_table(
        f"{viewers:,} viewers dropping and reconnecting at once, one second into a duel", header, rows
    )


async def slow_phones(server, workload, crowds=(0, 5000)):
    rows = []
    for viewers in crowds:
        async with crowd(port_of(server), viewers, samples=0), AsyncExitStack() as stack:
            phones = {}
            for queue, size_bytes in PHONE_QUEUES.items():
                joining = paced_viewer(f"{server.url}/ws", receive_buffer_bytes=size_bytes)
                phones[queue] = await stack.enter_async_context(joining)
                phones[queue].bytes_per_s = PHONE_BYTES_PER_S
            duel = await show.play(server, workload)
            await asyncio.sleep(2)
        rows += [[f"{viewers:,}", queue, *_following(phone, duel)] for queue, phone in phones.items()]
        await settled(server.pid)
    header = [
        "Other viewers",
        "Queue before the link",
        "Furthest behind live",
        "Keyframes a second",
        "Target",
    ]
    print_table(f"A viewer on 1 Mbit/s, {workload.name} workload", header, rows)


def _following(phone, duel):
    """It is furthest behind just before a picture arrives, when it still shows the one before."""
    pictures = [
        (at - duel["started_at"], message.t if isinstance(message, Keyframe) else message.events[-1][1])
        for at, message in phone.arrivals
        if isinstance(message, Output | Keyframe) and message.duel == duel["id"]
    ]
    behind_s = max(at - shown for (_, shown), (at, _) in itertools.pairwise(pictures))
    stills = [key.t for key in phone.of(Keyframe) if (key.duel, key.corner) == (duel["id"], "a")]
    rate = number((len(stills) - 1) / (stills[-1] - stills[0])) if len(stills) > 1 else "–"
    return f"{number(behind_s)} s", rate, met("2 s", behind_s <= 2)


async def floods(server, viewers=200):
    rows, scripts = [], dict(FLOODS)
    if (folder := show.workloads_folder()) and (folder / "flood.js").exists():
        scripts["flood.js"] = (folder / "flood.js").read_text()
    for name, code in scripts.items():
        async with crowd(port_of(server), viewers, samples=0), paced_viewer(f"{server.url}/ws") as stalled:
            stalled.bytes_per_s = 0
            before_bytes = rss_bytes(server.pid)
            async with measuring(server.pid) as usage, watching_lag(server) as lag:
                await show.play(server, show.Workload(name, code, code))
        rows.append(
            [name, ms(lag.worst_s), f"{before_bytes / 1e6:.0f} MB", f"{usage.peak_rss_bytes / 1e6:.0f} MB"]
        )
        await settled(server.pid)
    header = ["Both corners print", "Slowest answer to /healthz", "Server's memory before", "At its peak"]
    print_table(f"Floods, with {viewers} viewers and one who reads nothing", header, rows)


def _clock_errors_s(events, side, started_at):
    """For each write, how far the time of the read that completed its stamp is from the stamp."""
    errors_s, rest = [], ""
    for corner, t, text in events:
        if corner == side:
            *stamped, rest = STAMP.split(rest[-40:] + text)
            errors_s += [abs(started_at + t - float(stamp) / 1000) for stamp in stamped[1::2]]
    return errors_s
