"""Stopping, logs, metrics, the token, and what is kept on disk."""

import asyncio
import gzip
import itertools
import signal
import subprocess
import time
from contextlib import AsyncExitStack

import pytest

from glyphlive.duel import demo
from glyphlive.duel.records import Contestant, DuelRequest
from tests.support.bus import broker, relaying, scrape, spawned_edge
from tests.support.faults import ENDLESS, QUICK, all_gone, descendants, hear_until
from tests.support.provider import Say, fenced
from tests.support.server import GLYPHLIVE, running, script, spawned, until
from tests.support.sockets import paced_viewer
from tests.support.ssh import ssh_viewer

RESTORED = (b"\x1b[?1049l", b"\x1b[?25h")
FLOOD = script("setInterval(() => { for (let i = 0; i < 200; i++) console.log(Math.random()) }, 5)")


async def stops_cleanly(server, terminal):
    children, asked_at = descendants(server.pid), time.monotonic()
    server.process.terminate()
    assert await asyncio.to_thread(server.process.wait) == 0
    assert time.monotonic() - asked_at < 5
    await all_gone(children, timeout_s=1)
    await terminal.ended()
    assert all(terminal.received.rfind(code) > terminal.received.rfind(b"tick") for code in RESTORED)
    assert "Traceback" not in server.log.read_text()


async def test_sigterm_stops_an_origin_and_an_edge_mid_duel_whoever_has_stalled(tmp_path):
    async with (
        broker(tmp_path / "nats") as nats,
        spawned(tmp_path / "origin", "--bus", nats.url) as origin,
        spawned_edge(tmp_path / "edge", nats.url) as edge,
        ssh_viewer(origin.ssh_port, 210, 40) as near,
        ssh_viewer(edge.ssh_port, 210, 40) as far,
        ssh_viewer(origin.ssh_port, 210, 40) as suspended,
        paced_viewer(f"{origin.url}/ws", receive_buffer_bytes=4096) as stalled,
    ):
        await suspended.shows("watching")
        suspended.process.send_signal(signal.SIGSTOP)
        stalled.bytes_per_s = 0
        duel_id = await origin.start(ENDLESS, FLOOD, blind=True, vote_s=600)
        for terminal in (near, far):
            await terminal.shows("tick")
        nats.process.send_signal(signal.SIGSTOP)
        await asyncio.gather(stops_cleanly(origin, near), stops_cleanly(edge, far))
        assert origin.token not in origin.log.read_text()
    async with running(tmp_path / "origin") as server:
        duel = await server.get(f"/api/duels/{duel_id}")
        assert (duel["phase"], duel["interrupted"]) == ("cancelled", True)


async def test_an_edges_viewers_hear_how_a_stopped_duel_ended(tmp_path):
    async with broker(tmp_path / "nats") as nats, AsyncExitStack() as outlasting:
        async with running(tmp_path / "origin", bus=nats.url) as origin:
            edge = await outlasting.enter_async_context(relaying(tmp_path / "edge", nats.url))
            await origin.start(QUICK, QUICK, hold=True)
            await until(lambda: edge.edge.hub.duel)
        await until(lambda: edge.edge.hub.duel.interrupted and edge.edge.hub.duel.phase == "cancelled")


async def test_metrics_count_viewers_duels_and_spend_and_notice_a_stall(tmp_path, provider):
    provider.script("paid", Say(fenced()))
    async with (
        broker(tmp_path / "nats") as nats,
        running(tmp_path / "origin", provider.toml(prices={"paid": (10, 20)}), bus=nats.url) as origin,
        relaying(tmp_path / "edge", nats.url) as edge,
        origin.viewer.ws_connect("/ws") as socket,
        edge.viewer.ws_connect("/ws"),
        edge.viewer.ws_connect("/ws"),
    ):
        duel_id = await origin.start({"model": "mock/paid"}, script("throw 1"))
        await hear_until(socket, "done")
        await origin.call("POST", "/api/playback", {"duel": duel_id, "playing": True, "t": 0})
        time.sleep(0.6)

        async def everyone_counted():
            return (metric := await scrape(origin))("glyphlive_viewers", transport="web") == 3 and metric

        metric = await until(everyone_counted)
        assert (metric("glyphlive_viewers", server="origin"), metric("glyphlive_edges")) == (1, 1)
        assert metric("glyphlive_duels_total", phase="done") == metric("glyphlive_duels_total") == 1
        assert metric("glyphlive_corners_total", status="ERROR") == 1
        assert metric("glyphlive_spend_usd") == pytest.approx((100 * 10 + 50 * 20) / 1e6)
        assert metric("glyphlive_delay_seconds_count") > 0 == metric("glyphlive_skips_total")
        assert (await scrape(origin))("glyphlive_loop_lag_seconds", server="origin") > 0.3
        assert (await scrape(edge))("glyphlive_viewers") == 2


async def test_rotating_the_token_takes_effect_at_once_on_a_running_server(server):
    command = [*GLYPHLIVE, "token", "--rotate", "--data", server.data]
    new = (await asyncio.to_thread(subprocess.check_output, command, text=True)).strip()
    await server.call("GET", "/api/presenter", status=401)
    server.presenter.headers["Authorization"] = f"Bearer {new}"
    await server.call("GET", "/api/presenter", status=200)
    assert (server.data / "token").stat().st_mode & 0o077 == 0


async def test_the_quota_takes_the_oldest_recordings_first_and_they_are_stored_compressed(tmp_path):
    # 120 kB of text that compresses to about 60.
    noise = script(
        "console.log(Array.from({ length: 8000 }, () => Math.random().toFixed(15).slice(2)).join(''))"
    )
    async with running(tmp_path, "[server]\ndisk_quota_mb = 0.15") as server:
        ids = [(await server.origin.show.finished(await server.start(noise, QUICK))).id for _ in range(3)]
        duels = [await server.get(f"/api/duels/{duel_id}") for duel_id in ids]
        assert [duel["expired"] for duel in duels] == [True, False, False]
        assert duels[0]["corners"]["a"]["code"] == noise["script"] and duels[0]["verdict"]
        stored = await server.origin.store.file(ids[2], "a.cast")
        assert gzip.decompress(stored) == await server.download(f"/api/duels/{ids[2]}/a.cast")


async def test_demo_loops_are_not_stored_after_the_first_round_nor_after_a_restart(tmp_path, monkeypatch):
    quick = Contestant(script=QUICK["script"])
    monkeypatch.setattr(demo, "ROUND", [("terminal", False)])
    monkeypatch.setattr(demo, "PAUSE_S", 0)
    monkeypatch.setattr(demo, "_requests", lambda: itertools.repeat(DuelRequest(quick, quick)))
    for loops in (3, 2):
        async with running(tmp_path, demo=True) as server, server.viewer.ws_connect("/ws") as socket:
            for _ in range(loops):
                await hear_until(socket, "running")
                await hear_until(socket, "done")
            assert len((await server.get("/api/duels"))["duels"]) == 1
