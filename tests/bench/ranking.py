"""Rating a file of votes, and serving the leaderboard to a crowd: `python -m tests.bench.ranking`."""

import asyncio
import json
import subprocess
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import fmean, median

import aiohttp

from tests.bench.lag import watching_lag
from tests.bench.tables import hardware, kb, ms, number, print_table
from tests.support.histories import season, simulated, store_duels
from tests.support.server import GLYPHLIVE, spawned

VOTE_FILES = [(1_000, 10), (100_000, 100), (1_000_000, 100), (100_000, 1_000)]
HISTORIES = [(1_000, 20), (10_000, 100)]
CROWD = 500
CONNECTIONS = 50


def field(count):
    chance = Random(count)
    ratings = [chance.gauss(0, 150) for _ in range(count)]
    return {f"lab/model-{index}": 1000 + rating - fmean(ratings) for index, rating in enumerate(ratings)}


def timed_ratings(*arguments):
    started = time.perf_counter()
    done = subprocess.run([*GLYPHLIVE, "ratings", "--json", *arguments], capture_output=True, check=True)
    return time.perf_counter() - started, json.loads(done.stdout)


def rate_file(folder, votes, models):
    truth, path = field(models), folder / "votes.csv"
    rows = (",".join(game) + "\n" for game in simulated(truth, votes, tie_rate=0.15))
    path.write_text("left,right,winner\n" + "".join(rows))
    took_s, standings = timed_ratings("--votes", path)
    held = sum(standing["low"] <= truth[standing["name"]] <= standing["high"] for standing in standings)
    return [f"{votes:,}", f"{models:,}", f"{number(took_s)} s", f"{held:,} of {models:,}"]


async def fetch_s(session):
    started = time.perf_counter()
    async with session.get("/api/leaderboard", raise_for_status=True) as response:
        await response.read()
    return time.perf_counter() - started


async def serve_history(folder, duels, models):
    data, priced = (
        folder / str(duels),
        {name: (rating, rating / 1e5) for name, rating in field(models).items()},
    )
    store_duels(data / "history.sqlite3", season(priced, duels))
    command_s, _ = timed_ratings("--data", data)
    async with spawned(data) as server:
        crowd = server.session(connector=aiohttp.TCPConnector(limit=CONNECTIONS))
        size = len(await server.download("/api/leaderboard"))
        await asyncio.sleep(2)  # the server's own warm-up
        store_duels(server.home.history, season(priced, 1, seed=1))
        fresh_s = await fetch_s(server.viewer)
        cached_s = median([await fetch_s(server.viewer) for _ in range(50)])
        store_duels(server.home.history, season(priced, 1, seed=2))
        async with watching_lag(server) as lag:
            started = time.perf_counter()
            await asyncio.gather(*(fetch_s(crowd) for _ in range(CROWD)))
            crowd_s = time.perf_counter() - started
    return [f"{duels:,}", models, kb(size), *map(ms, (command_s, fresh_s, cached_s, crowd_s, lag.worst_s))]


async def main(folder):
    print(hardware())
    print_table(
        "`glyphlive ratings --votes FILE.csv --json`",
        ["Votes", "Models", "Whole command", "Intervals that hold the true rating"],
        [rate_file(folder, *size) for size in VOTE_FILES],
    )
    print_table(
        "The leaderboard",
        [
            "Duels",
            "Models",
            "JSON",
            "`ratings`",
            "After a new result",
            "Cached",
            "Crowd",
            "Slowest `/healthz`",
        ],
        [await serve_history(folder, *size) for size in HISTORIES],
        f"Crowd: {CROWD} requests on {CONNECTIONS} connections, just after a new result, until the last is "
        "answered. `/healthz` is polled meanwhile, by another process.",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
