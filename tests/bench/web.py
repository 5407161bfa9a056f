"""The websocket broadcast beside its peers. Needs Linux, a C compiler and npm.

It all takes about ten minutes; one part on one workload takes at most two. Set WORKLOADS to the folder of
the reference scripts, or to `house`. Unset, it is ../shared/workloads if that exists, and otherwise `house`.
"""

import argparse
import shutil
import sys
import time

import uvloop

from tests.bench import show, web_stress
from tests.bench import web_peers as peers
from tests.bench.tables import hardware
from tests.bench.web_cost import fixed_cost_s, idle_bytes_per_viewer, our_cost, print_costs

PARTS = ("cost", "ws", "bun", "untuned", "capture", "storm", "phone", "floods")
WS_VIEWERS = 1000
RATIO_VIEWERS = 5000
RATIO_DUELS = 2
UNTUNED = (("aquarium", "maze"), ("aurora", "sunset"))


class Ours:
    """Our costs, each measured once however many tables want it."""

    def __init__(self, server):
        self._server = server
        self._fixed_s, self._measured = {}, {}

    async def at(self, workload, viewers):
        if workload not in self._fixed_s:
            self._fixed_s[workload] = await fixed_cost_s(self._server, workload, RATIO_DUELS)
        if (workload, viewers) not in self._measured:
            duels = RATIO_DUELS if viewers == RATIO_VIEWERS else 1
            fixed_s = self._fixed_s[workload]
            self._measured[workload, viewers] = await our_cost(
                self._server, workload, viewers, fixed_s, duels
            )
        return self._measured[workload, viewers]


async def cost(ours, workloads, crowds):
    costs = {load.name: [(await ours.at(load, viewers))[0] for viewers in crowds] for load in workloads}
    print_costs(costs, await idle_bytes_per_viewer(max(crowds)), max(crowds))


async def beside_ws(ours, workloads):
    comparisons = []
    for workload in workloads:
        our, recording = await ours.at(workload, WS_VIEWERS)
        theirs = await peers.peer_costs([peers.WS], recording, WS_VIEWERS)
        comparisons.append((workload.name, our, theirs))
    peers.print_ratios(f"Beside Node `ws`, at {WS_VIEWERS:,} viewers", comparisons)


async def beside_bun(title, ours, workloads, settings, *, bare):
    comparisons = []
    for workload in workloads:
        our, recording = await ours.at(workload, RATIO_VIEWERS)
        theirs = {peers.BARE: await peers.bare_cost(recording, RATIO_VIEWERS, RATIO_DUELS)} if bare else {}
        comparisons.append((workload.name, our, await peers.peer_costs(settings, recording) | theirs))
    peers.print_ratios(title, comparisons)


def require_tools():
    if sys.platform != "linux":
        raise SystemExit("The websocket benchmark needs Linux: its load generator uses epoll.")
    if missing := [tool for tool in ("cc", "npm") if not shutil.which(tool)]:
        raise SystemExit(f"The websocket benchmark needs {' and '.join(missing)} on the PATH.")


async def main(options):
    began = time.monotonic()
    workloads = [load for load in show.workloads() if options.workload in (None, load.name)]
    require_tools()
    peers.install()
    print(f"## Websocket broadcast\n\n{hardware()}. {peers.versions()}. {show.workloads_note()}", flush=True)
    chosen = [peers.BUN_CHUNKS, peers.BUN_DEFLATE, peers.BUN_PLAIN, peers.BUN_LOOP, peers.BUN_OUR_PACE]
    async with show.serving() as server:
        ours = Ours(server)
        parts = {
            "cost": lambda: cost(ours, workloads, options.viewers),
            "ws": lambda: beside_ws(ours, workloads),
            "bun": lambda: beside_bun("Beside uWebSockets", ours, workloads, chosen, bare=True),
            "untuned": lambda: beside_bun(
                "Scripts that we did not tune on",
                ours,
                [show.house_workload(*pair) for pair in UNTUNED],
                [peers.BUN_CHUNKS, peers.BUN_LOOP],
                bare=False,
            ),
            "capture": lambda: web_stress.capture_independence(server, show.workloads()[-1]),
            "storm": lambda: web_stress.reconnect_storm(server, workloads),
            "phone": lambda: web_stress.slow_phones(server, show.workloads()[-1]),
            "floods": lambda: web_stress.floods(server),
        }
        for part in options.parts:
            await parts[part]()
    print(f"The run took {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.bench.web", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="by default all")
    parser.add_argument("--workload", choices=["typical", "heavy"], help="only this one")
    parser.add_argument("--viewers", nargs="+", type=int, default=[10, 1000, 5000, 10_000], help="for `cost`")
    uvloop.run(main(parser.parse_args()))
