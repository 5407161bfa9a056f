"""The lab: how good its routes are, how its commands grow with the vault, and what the router adds.

python -m tests.bench.lab [routes [FOLDER] | speed [TASKS…]]

FOLDER holds a CSV file for each subject with the columns of shared/data/gsm8k/responses.csv, as RouteLLM's
routellm/evals/mmlu/responses does. `lab import` and the page are timed by lab_import.py and lab_page.py.
"""

import asyncio
import itertools
import random
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import fmean, median

import aiohttp

from glyphlive.lab.files import DUELS, TASKS
from glyphlive.lab.records import KINDS, WEIGHTS
from tests.bench.lab_import import prompts
from tests.bench.lag import watching_lag
from tests.bench.tables import hardware, ms, percentile, print_table
from tests.bench.usage import settled
from tests.support import leagues
from tests.support.lab import duel, lab_bench, task
from tests.support.provider import Say
from tests.support.server import spawned

GAPS = [(0, 0.1), (0, 0.2), (0, 0.25), (-0.03, 0.3), (0, 0.4)]
SEEDS = range(1_000, 1_040)  # none that the rule was tuned on
DOMAINS = ["work", "coding", "travel", "cooking", "health", "unknown"]
RECIPES = ["cheap", "dear", "small", "large"]
REQUESTS = 200


def fewest_calls(world):
    """The share of calls to the dearer recipe that keeps 95% when every league's true gap is known."""
    short = 0.95 * sum(it.dear for it in world) - sum(it.cheap for it in world)
    gains = itertools.accumulate(sorted((it.dear - it.cheap for it in world), reverse=True), initial=0)
    return next(count for count, gain in enumerate(gains) if gain >= short) / len(world)


def routes_row(name, make_world):
    row = [name, f"{fmean(fewest_calls(make_world(random.Random(seed))) for seed in SEEDS):.0%}"]
    for adaptive in (False, True):
        worlds = [make_world(random.Random(seed)) for seed in SEEDS]
        results = [leagues.score(world, leagues.play(world, 30, adaptive=adaptive)) for world in worlds]
        accuracy, calls = map(fmean, zip(*results, strict=True))
        row.append(f"{accuracy:.1%} with {calls:.1%}")
    return row


def real_subjects(subjects, rng):
    return [
        leagues.Subject(*map(fmean, zip(*marks, strict=True)), lambda marks=marks: rng.choice(marks))
        for marks in subjects
    ]


def routes(folder=None):
    rows = [
        routes_row(
            f"Simulated gaps of {low:.0%} to {high:.0%}",
            partial(leagues.subjects, low_gap=low, high_gap=high),
        )
        for low, high in GAPS
    ]
    if folder:
        subjects = [leagues.read_marks(path) for path in sorted(Path(folder).glob("*.csv"))]
        rows.append(routes_row(f"{len(subjects)} real subjects", partial(real_subjects, subjects)))
    note = "shared/data/gsm8k is absent."
    if leagues.GSM8K.exists():
        share = leagues.share_routed_to_the_weaker(leagues.read_marks(), 5_000)
        note = f"On GSM8K the weaker model got the route in {share:.1%} of 5,000 trials of 30 duels."
    header = ["Leagues", "Calls needed, gaps known", "30 duels a league", "As many, chosen adaptively"]
    print_table("Accuracy kept, with the share of calls to the better recipe", header, rows, note)


def fill(bench, count):
    """Tasks in 126 leagues, and a duel for every fifth, one in four of which waits for a pick."""
    rng = random.Random(count)
    bench.recipes(*RECIPES)
    parts = [
        {"domain": rng.choice(DOMAINS), "kind": rng.choice(KINDS), "weight": rng.choice(WEIGHTS)}
        for _ in range(count)
    ]
    bench.lab.vault.append(TASKS, *(task(text, **it) for text, it in zip(prompts(count), parts, strict=True)))
    duels = (duel(at, *rng.sample(RECIPES, 2), rng.choice("abtp"), **it) for at, it in enumerate(parts[::5]))
    bench.lab.vault.append(DUELS, *duels)


def commands(bench):
    figures = {}
    for command in ("policy", "run --dry-run", "tasks --json", "route Hello"):
        started = time.perf_counter()
        bench.cli(*command.split())
        figures[f"`lab {command}`"] = ms(time.perf_counter() - started)
    return figures


async def served(bench):
    bench.local.default = Say("Hello", reasoning="Hm")
    asked = {"messages": [{"role": "user", "content": "Hello"}], "stream": True}

    async def delays_s(session, url, model, count=REQUESTS):
        delays = []
        for _ in range(count):
            started = time.perf_counter()
            async with session.post(url, json=asked | {"model": model}, raise_for_status=True) as response:
                await response.read()
            delays.append(time.perf_counter() - started)
        return delays

    async def timed(*call):
        started = time.perf_counter()
        return await server.call(*call), time.perf_counter() - started

    async with spawned(bench.data) as server, aiohttp.ClientSession() as plain:
        path = "/v1/chat/completions"
        [first_s] = await delays_s(server.presenter, path, "auto", 1)
        await settled(server.pid)
        direct_s = median(await delays_s(plain, f"{bench.local.url}/chat/completions", "small"))
        figures = {"Router, first request": ms(first_s)}
        for name, model in (("a local", "auto"), ("a cloud", "auto/anything")):
            bench.recipes(*(RECIPES if model == "auto" else RECIPES[:2]))
            await delays_s(server.presenter, path, model, 1)
            added = [it - direct_s for it in await delays_s(server.presenter, path, model)]
            figures[f"Router's added delay to {name} model, median / p99"] = (
                f"{ms(median(added))} / {ms(percentile(added, 99))}"
            )
        bench.recipes(*RECIPES)
        async with watching_lag(server) as lag:
            await server.call("GET", "/api/lab/overview")
            _, overview_s = await timed("GET", "/api/lab/overview")
            queue = await server.call("GET", "/api/lab/picks?count=5")
            picks_s = [
                (await timed("POST", "/api/lab/picks", {"duel": it["duel"], "choice": "left"}))[1]
                for it in queue["pairs"]
            ]
    return figures | {
        "The page's overview": ms(overview_s),
        "A pick, with the policy rebuilt": ms(median(picks_s)),
        "Worst event loop lag during those": ms(lag.worst_s),
    }


def speed(*counts):
    machine, counts, columns = hardware(), [*map(int, counts or (10_000, 100_000))], []
    for count in counts:
        with tempfile.TemporaryDirectory() as folder, lab_bench(Path(folder)) as bench:
            fill(bench, count)
            columns.append(commands(bench) | asyncio.run(served(bench)))
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table("The lab on large vaults", ["", *(f"{count:,} tasks" for count in counts)], rows, machine)


if __name__ == "__main__":
    for part in sys.argv[1:2] or ("routes", "speed"):
        {"routes": routes, "speed": speed}[part](*sys.argv[2:])
