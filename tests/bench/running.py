"""What it costs to scan, start and record a script, and to diff two: `python -m tests.bench.running`."""

import asyncio
import random
import statistics
import time
from contextlib import suppress

import psutil
import uvloop

from glyphlive import house
from glyphlive.duel.diff import diff
from glyphlive.limits import SCRIPT_BYTES
from glyphlive.terminal.recorder import Script, prove_sandbox, record
from glyphlive.terminal.scan import scan
from tests.bench.show import workloads, workloads_note
from tests.bench.tables import hardware, kb, ms, print_table

STARTS = 20
FLOOD = "for (let n = 0; ; n++) process.stdout.write(`${'#'.repeat(60)} ${n}\\n`)"


def ignore(*_):
    pass


def cpu_s(job, *arguments):
    began = time.process_time()
    job(*arguments)
    return time.process_time() - began


async def first_byte_s():
    began, arrivals = time.perf_counter(), []
    scripts = dict.fromkeys("ab", Script("process.stdout.write('x')"))
    await record(
        scripts, on_start=ignore, on_output=lambda _: arrivals.append(time.perf_counter()), on_exit=ignore
    )
    return arrivals[-1] - began


async def bare_node_s():
    async def one():
        node = await asyncio.create_subprocess_exec(
            "node", "-p", "1", stdout=asyncio.subprocess.PIPE, env=bare
        )
        await node.stdout.read(1)
        arrived = time.perf_counter()
        await node.communicate()
        return arrived

    bare = {"PATH": (await prove_sandbox()).node.path.rpartition("/")[0]}
    began = time.perf_counter()
    return max(await asyncio.gather(one(), one())) - began


async def recording_row(name, a, b):
    recorders_s = {}

    async def watch():
        recorders = psutil.Process().children()
        while True:
            await asyncio.sleep(0.1)
            for recorder in recorders:
                with suppress(psutil.Error):
                    recorders_s[recorder.pid] = sum(recorder.cpu_times()[:2])

    watchers, began = [], time.process_time()
    runs = await record(
        {"a": Script(a), "b": Script(b)},
        on_start=lambda _: watchers.append(asyncio.create_task(watch())),
        on_output=ignore,
        on_exit=ignore,
    )
    server_s = time.process_time() - began
    watchers[0].cancel()
    events, size = (
        sum(values) for values in zip(*((len(r.events), r.bytes) for r in runs.values()), strict=True)
    )
    throttled = any(run.throttled for run in runs.values())
    return (
        name,
        f"{events:,}",
        kb(size),
        "yes" if throttled else "no",
        ms(sum(recorders_s.values())),
        ms(server_s),
    )


def text_rows():
    dice = random.Random(1)
    sources = [f"{{{house.source('terminal', name)}}}\n" for name in house.names("terminal")]

    def at_the_limit(pieces):
        return "".join(dice.choices(pieces, k=SCRIPT_BYTES // max(len(piece.encode()) for piece in pieces)))

    ordinary = at_the_limit(sources[:3])
    pairs = {
        "Two house scripts": sources[:2],
        "Ordinary code, unrelated": (ordinary, at_the_limit(sources[3:])),
        "Ordinary code, edited throughout": (ordinary, ordinary.replace("const", "let")),
        "One line of random two-token statements": [at_the_limit(["a;", "b;"]) for _ in "ab"],
        "Random one-token lines": [at_the_limit(["a\n", "b\n"]) for _ in "ab"],
        "Unclosed comments against unclosed patterns": (at_the_limit(["/* "]), at_the_limit(["=/["])),
    }
    for name, (a, b) in pairs.items():
        yield name, kb(len(a.encode())), ms(cpu_s(scan, a)), ms(cpu_s(diff, a, b, "terminal"))


async def main():
    machine, began = hardware(), time.perf_counter()
    sandbox = await prove_sandbox()
    proof_s = time.perf_counter() - began
    starts = [(await first_byte_s(), await bare_node_s()) for _ in range(STARTS)]
    ours_s, bare_s = map(statistics.median, zip(*starts, strict=True))
    print_table(
        "Starting scripts",
        ["Step", "Time"],
        [
            ("Finding Node and proving the sandbox, once", ms(proof_s)),
            ("From the order to run to the first byte of both corners", ms(ours_s)),
            ("The same for two bare `node` processes", ms(bare_s)),
        ],
        f"Medians of {STARTS}. Node {sandbox.node.version}; {machine}.",
    )
    print_table(
        "Recording a duel",
        ["Workload", "Events", "Output", "Throttled", "CPU of both recorders", "CPU of the server's end"],
        [await recording_row(*workload) for workload in [*workloads(), ("a flood", FLOOD, "")]],
        f"{workloads_note()} The recorders' CPU includes their start; the server's includes watching them.",
    )
    print_table(
        "Scan and diff", ["Input", "Size", "Scan", "Diff"], list(text_rows()), "CPU time, in a worker."
    )


if __name__ == "__main__":
    uvloop.run(main())
