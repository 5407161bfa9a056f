"""Models in a duel: typing, the one repair, and picking up a duel that was cut short."""

import threading

import pytest

from tests.support.provider import Fail, Say, fenced
from tests.support.server import blinker, running, until

GOOD, BROKEN = blinker("fixed")["script"], "null.paint()"
MODEL, RIVAL = {"model": "mock/m"}, blinker("rival")


@pytest.fixture
async def server(tmp_path, provider):
    async with running(tmp_path, provider.toml(local=True)) as server:
        yield server


async def test_a_terminal_corner_gets_no_repair_unless_asked(server, provider):
    provider.script("m", Say(fenced(BROKEN)))
    duel = await server.play(MODEL, RIVAL)
    await server.act(duel["id"], "repair", status=409)
    assert (duel["corners"]["a"]["status"], len(provider.chats)) == ("ERROR", 1)


@pytest.mark.parametrize(
    ("code", "status", "log"),
    [(BROKEN, "ERROR", "TypeError: Cannot read"), ("require('fs')", "VIOLATION", "require")],
)
async def test_an_automatic_repair_sends_the_code_and_log_and_is_marked(server, provider, code, status, log):
    provider.script("m", Say(fenced(code)), Say(fenced(GOOD)))
    duel = await server.play(MODEL, RIVAL, repair="auto")
    corner = duel["corners"]["a"]
    assert (corner["status"], corner["code"]) == ("OK", GOOD)
    assert (corner["repaired_from"]["status"], corner["repaired_from"]["code"]) == (status, code)
    first, second = (chat["messages"][-1]["content"] for chat in provider.chats)
    assert code in second and log in second.partition("log")[2]
    assert first.split()[-1] != second.split()[-1]
    assert (await server.get(f"/api/duels/{duel['id']}/a.diff"))["added"] > 0
    assert b"fixed" in await server.download(f"/api/duels/{duel['id']}/a.cast")


async def test_a_finished_duel_gets_exactly_one_repair(server, provider):
    provider.script("m", Say(fenced(BROKEN)), Say(fenced(BROKEN + ";")))
    duel = await server.play(MODEL, RIVAL, repair="manual")
    assert duel["corners"]["a"]["repairable"]
    await server.act(duel["id"], "repair")
    repaired = await server.reach(duel["id"], "done")
    assert (repaired["take"], repaired["corners"]["a"]["code"]) == (2, BROKEN + ";")
    await server.act(duel["id"], "repair", status=409)
    assert len(provider.chats) == 2


async def test_cancelling_a_late_repair_keeps_the_finished_duel(server, provider):
    provider.script("m", Say(fenced(BROKEN)), Say(fenced(GOOD), hold=threading.Event()))
    duel = await server.play(MODEL, RIVAL, repair="manual")
    await server.act(duel["id"], "repair")
    await until(lambda: len(provider.chats) == 2)
    await server.act(duel["id"], "cancel")
    assert await server.get(f"/api/duels/{duel['id']}") == duel


async def test_repair_comes_before_a_blind_vote(server, provider):
    provider.script("m", Say(fenced(BROKEN)), Fail(400))
    duel_id = await server.start(MODEL, RIVAL, blind=True, repair="manual")

    async def waiting_for_repair():
        duel = await server.get(f"/api/duels/{duel_id}")
        return duel["phase"] == "ready" and duel["closes_at"]

    await until(waiting_for_repair)
    await server.act(duel_id, "repair")
    await server.reach(duel_id, "voting")
    duel = await server.act(duel_id, "reveal")
    assert sorted(corner["status"] for corner in duel["corners"].values()) == ["ERROR", "OK"]
    assert len(provider.chats) == 2


async def test_identical_answers_flag_both_corners(server, provider):
    duel = await server.play(MODEL, MODEL)
    a, b = duel["corners"].values()
    assert a["possible_cache"] and b["possible_cache"] and a["nonce"] != b["nonce"]


async def test_an_interrupted_duel_resumes_without_asking_twice(tmp_path, provider):
    provider.script("quick", Say(fenced(GOOD)))
    provider.script("slow", Say(fenced(GOOD), hold=threading.Event()), Say(fenced(GOOD)))
    config = provider.toml(local=True)
    async with running(tmp_path, config) as server:
        duel_id = await server.start({"model": "mock/quick"}, {"model": "mock/slow"})
        await until(lambda: server.origin.show.bout(duel_id).duel.corners.a.code and len(provider.chats) == 2)
    async with running(tmp_path, config) as server:
        broken = await server.get(f"/api/duels/{duel_id}")
        assert (broken["phase"], broken["interrupted"]) == ("cancelled", True)
        resumed = await server.reach((await server.act(duel_id, "rerun"))["id"], "done")
    assert resumed["label"] is None and resumed["verdict"]["winner"] != "void"
    assert sorted(chat["model"] for chat in provider.chats) == ["quick", "slow", "slow"]


async def test_a_rerun_does_not_run_code_that_was_cut_off(server, provider):
    provider.script("cut", *[Say(f"```js\n{GOOD}", finish="length")] * 2)
    duel = await server.play({"model": "mock/cut"}, {"script": GOOD})
    assert duel["corners"]["a"]["status"] == "TRUNCATED" and duel["corners"]["a"]["code"]
    again = await server.reach((await server.act(duel["id"], "rerun"))["id"], "done")
    assert [corner["status"] for corner in again["corners"].values()] == ["TRUNCATED", "OK"]
