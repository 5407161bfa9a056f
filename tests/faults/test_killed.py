"""kill -9: the next server starts, has all that was finished or acknowledged, and marks what was not."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from tests.support.faults import ENDLESS, QUICK, all_gone, descendants, vote
from tests.support.provider import Hang
from tests.support.server import running, spawned, until

REQUESTS = {
    "composing": {"a": {"model": "mock/hangs"}, "b": QUICK},
    "ready": {"a": QUICK, "b": QUICK, "hold": True},
    "running": {"a": ENDLESS, "b": ENDLESS},
    "voting": {"a": QUICK, "b": QUICK, "blind": True, "vote_s": 600},
}


async def kill(server):
    children = descendants(server.pid)
    server.process.kill()
    await all_gone(children, timeout_s=10)


@pytest.mark.parametrize("phase", REQUESTS)
async def test_a_kill_in_any_phase_with_another_duel_queued(tmp_path, provider, phase):
    provider.script("hangs", Hang())
    async with spawned(tmp_path / "data", config=provider.toml(local=True)) as server:
        finished = await server.play(QUICK, QUICK)
        cast = await server.download(f"/api/duels/{finished['id']}/a.cast")
        broken, queued = await server.start(**REQUESTS[phase]), await server.start(QUICK, QUICK)
        await server.reach(broken, phase)
        if phase == "voting":
            assert await asyncio.gather(*(vote(server, broken, choice) for choice in "aab")) == [200] * 3
        await kill(server)

    async with running(tmp_path / "data") as server:
        assert await server.get(f"/api/duels/{finished['id']}") == finished
        assert await server.download(f"/api/duels/{finished['id']}/a.cast") == cast
        for duel_id in (queued, broken):
            duel = await server.get(f"/api/duels/{duel_id}")
            assert (duel["phase"], duel["interrupted"]) == ("cancelled", True)
        if phase == "voting":
            assert duel["votes"] == {"a": 2, "b": 1, "tie": 0, "both_bad": 0}
            assert await server.download(f"/api/duels/{broken}/b.cast")
            assert (await server.play(QUICK, QUICK))["corners"]["a"]["status"] == "OK"


async def test_nobody_sees_a_duel_done_before_a_slow_disk_has_it(tmp_path):
    async with spawned(tmp_path / "data") as server:
        duel_id = await server.start(QUICK, QUICK, blind=True, vote_s=600)
        await server.reach(duel_id, "voting")
        assert await vote(server, duel_id, "a") == 200

        async def seems_done():
            return (await server.get(f"/api/duels/{duel_id}"))["phase"] == "done"

        with closing(sqlite3.connect(server.home.history)) as slow_disk:
            slow_disk.execute("BEGIN IMMEDIATE")
            revealing = asyncio.create_task(server.act(duel_id, "reveal"))
            with pytest.raises(TimeoutError):
                await until(seems_done, timeout_s=1)
            revealing.cancel()
            await kill(server)

    async with running(tmp_path / "data") as server:
        duel = await server.get(f"/api/duels/{duel_id}")
        assert (duel["phase"], duel["votes"]["a"]) == ("cancelled", 1)
