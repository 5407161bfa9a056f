"""200 duels with viewers coming and going leave an origin and its edge as they were."""

import asyncio
import itertools
from typing import NamedTuple

import asyncssh
import psutil
import pytest

from tests.support.bus import broker, scrape, spawned_edge
from tests.support.faults import QUICK, hear_until, vote
from tests.support.provider import Say, fenced
from tests.support.server import script, spawned, until
from tests.support.sockets import paced_viewer

DUELS, WARM_UP = 200, 60
# A leak of one duel's output, about 100 kB, each time would be 14 MB.
GROWTH_BYTES = 6_000_000
PAINTER = "for (let i = 0; i < 8000; i++) s += `\\x1b[38;5;${i % 256}m${i % 10}`; console.log(s)"
CONTESTANTS = [
    script(f"let s = ''; {PAINTER}"),
    {"model": "mock/m"},
    script("require('fs')"),
    script("throw 1"),
]


class Footprint(NamedTuple):
    rss_bytes: int
    descriptors: int
    tasks: int
    children: int


async def footprint(server):
    async def empty():
        return (metric := await scrape(server))("glyphlive_viewers") == 0 and metric

    tasks, process = (await until(empty))("glyphlive_tasks"), psutil.Process(server.pid)
    return Footprint(
        process.memory_info().rss, process.num_fds(), tasks, len(process.children(recursive=True))
    )


async def at_rest(server):
    """The least of a few readings, since each is raised by whatever is under way."""
    readings = [await asyncio.sleep(0.05, await footprint(server)) for _ in range(6)]
    return Footprint(*map(min, zip(*readings, strict=True)))


async def glance_over_ssh(server):
    options = {
        "username": "glyph",
        "known_hosts": None,
        "client_keys": None,
        "config": None,
        "agent_path": None,
    }
    async with asyncssh.connect("127.0.0.1", server.ssh_port, **options) as connection:
        session = await connection.create_process(term_type="xterm", term_size=(120, 40), encoding=None)
        assert await session.stdout.read(100)
        connection.abort()


async def one_duel(origin, visited, number, contestant):
    blind = number % 5 == 0
    async with (
        visited.session() as viewer,
        viewer.ws_connect("/ws", compress=15) as socket,
        paced_viewer(f"{visited.url}/ws", deflate=number % 2) as rude,
    ):
        rude.bytes_per_s = 0  # nor will it say goodbye
        duel_id = await origin.start(contestant, script("require('os')"), blind=blind, vote_s=600)
        if number % 7 == 0:
            await glance_over_ssh(visited)
        if blind:
            await origin.reach(duel_id, "voting")
            assert await vote(visited, duel_id, "a") == 200
            await origin.act(duel_id, "reveal")
        await hear_until(socket, "composing")
        await hear_until(socket, "done")
        async with viewer.get(f"/api/duels/{duel_id}/a.cast") as response:
            assert response.status in (200, 404)


@pytest.mark.timeout(600)
async def test_memory_descriptors_and_tasks_stay_flat(tmp_path, provider):
    provider.default = Say(fenced(QUICK["script"]))
    async with (
        broker(tmp_path / "nats") as nats,
        spawned(tmp_path / "origin", "--bus", nats.url, config=provider.toml(local=True)) as origin,
        spawned_edge(tmp_path / "edge", nats.url) as edge,
    ):
        visits = zip(itertools.cycle([origin, edge, edge]), range(DUELS), itertools.cycle(CONTESTANTS))
        readings = []
        for count in (WARM_UP, DUELS - WARM_UP):
            for visit in itertools.islice(visits, count):
                await one_duel(origin, *visit)
            readings.append([await at_rest(server) for server in (origin, edge)])
        assert (await scrape(origin))("glyphlive_duels_total", phase="done") == DUELS
    for server, before, after in zip((origin, edge), *readings, strict=True):
        print(before, after)
        assert after.rss_bytes - before.rss_bytes < GROWTH_BYTES
        assert after.tasks <= before.tasks + 2
        # A pool of workers starts on first use, which may come late, and holds about nine descriptors.
        assert after.children <= before.children + 3
        assert after.descriptors <= before.descriptors + (16 if after.children > before.children else 4)
        assert "Traceback" not in server.log.read_text()
