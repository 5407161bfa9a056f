"""Whole duels through the HTTP interface, with real scripts in real PTYs."""

import asyncio
import hashlib
import json

from glyphlive import limits
from tests.support.server import blinker, running, script, until

ONE, TWO = blinker("one"), blinker("two")


def output_of(cast):
    return "".join(event[2] for event in map(json.loads, cast.splitlines()[1:]) if event[1] == "o")


async def test_a_duel_is_broadcast_stored_and_there_after_a_restart(tmp_path):
    async with running(tmp_path) as server, server.viewer.ws_connect("/ws") as socket:
        duel_id = await server.start(ONE, TWO)
        phases, heard = [], {"a": "", "b": ""}
        while "done" not in phases:
            message = await socket.receive_json()
            if message["type"] == "duel":
                phases.append(message["duel"]["phase"])
            for side, _, text in message.get("events", []):
                heard[side] += text
    assert list(dict.fromkeys(phases)) == ["composing", "ready", "running", "done"]

    async with running(tmp_path) as server:
        duel = await server.get(f"/api/duels/{duel_id}")
        for side, name in (("a", "one"), ("b", "two")):
            corner, raw = duel["corners"][side], heard[side].encode()
            assert (corner["name"], corner["status"], corner["exit_code"]) == (name, "OK", 0)
            assert (corner["bytes"], corner["sha256"]) == (len(raw), hashlib.sha256(raw).hexdigest())
            assert corner["measures"]["works"]
            async with server.viewer.get(f"/api/duels/{duel_id}/{side}.cast") as response:
                assert response.content_disposition.filename.startswith(f"glyph-{side.upper()}-20")
                assert output_of(await response.read()) == heard[side]
        async with server.viewer.get(
            f"/api/duels/{duel_id}/a.cast", headers={"Accept-Encoding": ""}
        ) as response:
            assert "Content-Encoding" not in response.headers
            assert output_of(await response.read()) == heard["a"]


async def test_one_corners_failure_never_stops_the_other(server):
    broke_rules = await server.play(script("console.log('ran');\nrequire('fs')"), TWO)
    corner = broke_rules["corners"]["a"]
    assert (corner["status"], corner["error_lines"], corner["bytes"]) == ("VIOLATION", [2], None)
    assert broke_rules["verdict"] == {"winner": "b", "rung": "works"}
    await server.call("GET", f"/api/duels/{broke_rules['id']}/a.cast", status=404)

    crashed = await server.play(script("\n\nnull.paint()"), script("let let = ;"))
    a, b = crashed["corners"].values()
    assert (a["status"], a["exit_code"], a["error_lines"]) == ("ERROR", 1, [3])
    assert a["detail"].startswith("TypeError: Cannot read properties of null")
    assert b["status"] == "ERROR" and b["detail"].startswith("SyntaxError")


async def test_a_held_duel_waits_and_the_next_queues_behind_it(server):
    held, dropped, last = [await server.start(ONE, TWO, hold=hold) for hold in (True, False, False)]
    await server.reach(held, "ready")
    state = await server.call("GET", "/api/presenter")
    assert (state["current"]["id"], [duel["id"] for duel in state["queue"]]) == (held, [dropped, last])
    await server.act(held, "reveal", status=409)
    assert (await server.act(dropped, "cancel"))["phase"] == "cancelled"
    await server.act(held, "run")
    await server.reach(last, "done")
    assert (await server.get(f"/api/duels/{held}"))["phase"] == "done"
    await server.act(held, "cancel", status=409)


async def test_the_queue_is_bounded(server, monkeypatch):
    monkeypatch.setattr(limits, "QUEUED_DUELS", 2)
    for _ in range(3):
        await server.start(ONE, TWO, hold=True)
    await server.call("POST", "/api/duels", {"a": ONE, "b": TWO}, status=429)


async def test_cancelling_a_running_duel_frees_the_stage(server):
    endless = await server.start(script("setInterval(() => console.log('.'), 20)"), TWO)
    await server.reach(endless, "running")
    assert (await server.act(endless, "cancel"))["interrupted"] is False
    assert (await server.play(ONE, TWO))["corners"]["a"]["status"] == "OK"


async def test_rerun_replay_and_delete(server):
    first = await server.play(ONE, TWO)
    rerun = await server.reach((await server.act(first["id"], "rerun", status=202))["id"], "done")
    assert (rerun["label"], rerun["corners"]["a"]["code"]) == ("rerun", ONE["script"])

    await server.origin.show.finished(rerun["id"])
    await server.call("POST", "/api/playback", {"duel": first["id"], "playing": False, "t": 0.1})
    assert (server.origin.hub.duel.id, server.origin.hub.playback.t) == (first["id"], 0.1)

    await server.call("DELETE", f"/api/duels/{first['id']}", status=204)
    assert server.origin.hub.duel is None
    await server.call("GET", f"/api/duels/{first['id']}/a.cast", status=404)
    assert [duel["id"] for duel in (await server.get("/api/duels"))["duels"]] == [rerun["id"]]


async def test_history_is_paged_and_filtered(server):
    rule_breaker = script("require('fs')", "cheat")
    ids = [(await server.play(rule_breaker, script("eval('')", f"rival {n % 2}")))["id"] for n in range(5)]
    await server.origin.show.finished(ids[-1])
    seen, query = [], ""
    while query is not None:
        page = await server.get(f"/api/duels?limit=2{query}")
        seen += [duel["id"] for duel in page["duels"]]
        query = page["next"] and f"&before={page['next']}"
    assert seen == ids[::-1]
    filtered = await server.get("/api/duels?model=cheat&against=rival 1")
    assert [duel["id"] for duel in filtered["duels"]] == [ids[3], ids[1]]
    for bad in ("before=x", "limit=0", "kind=text"):
        await server.call("GET", f"/api/duels?{bad}", status=400)


async def test_a_crowd_asking_for_a_gif_shares_one_rendering(server, monkeypatch):
    duel = await server.play(ONE, TWO)
    await server.origin.show.finished(duel["id"])
    jobs, run = [], server.origin.workers.run
    monkeypatch.setattr(server.origin.workers, "run", lambda *job: jobs.append(job) or run(*job))
    for _ in range(2):
        gifs = await asyncio.gather(
            *(server.download(f"/api/duels/{duel['id']}/duel.gif") for _ in range(10))
        )
        assert {gif[:6] for gif in gifs} == {b"GIF89a"}
    assert len(jobs) == 1


async def test_the_quota_expires_old_recordings_but_keeps_scripts_and_pins(tmp_path):
    async with running(tmp_path, "[server]\ndisk_quota_mb = 0.00001") as server:
        pinned = await server.start(ONE, TWO, hold=True)
        await server.act(pinned, "pin")
        await server.act(pinned, "run")
        plain = await server.origin.show.finished(await server.start(ONE, TWO))
        assert await server.download(f"/api/duels/{pinned}/a.cast")
        expired = await server.get(f"/api/duels/{plain.id}")
        assert (expired["expired"], expired["corners"]["a"]["status"]) == (True, "OK")
        assert await server.download(f"/api/duels/{plain.id}/a.code") == ONE["script"].encode()
        gone = await server.call("GET", f"/api/duels/{plain.id}/a.cast", status=404)
        assert "expired" in gone["error"]["message"]


async def test_the_presenters_settings_survive_a_restart(tmp_path):
    settings = {"draft": {"a": {"model": "x/y"}, "b": {"house": "z"}, "blind": True}, "bandwidth_mbit": 8}
    async with running(tmp_path) as server:
        await server.call("PUT", "/api/presenter/settings", settings)
    async with running(tmp_path) as server:
        saved = (await server.call("GET", "/api/presenter"))["settings"]
        assert (saved["draft"]["a"], saved["draft"]["blind"]) == ({"model": "x/y"}, True)
        assert server.origin.hub.bandwidth_bytes_per_s == 1_000_000


async def test_the_demo_plays_until_the_presenter_starts_a_duel(tmp_path):
    async with running(tmp_path, demo=True) as server:
        hub = server.origin.hub
        demo = await until(lambda: hub.duel)
        assert demo.label == "demo" and demo.corners.a.name.startswith("house/")
        real = await server.play(ONE, TWO)
        await server.origin.show.finished(real["id"])
        assert server.origin.show.presenter_took_over.is_set()
        assert [duel["id"] for duel in (await server.get("/api/duels"))["duels"]] == [real["id"]]
