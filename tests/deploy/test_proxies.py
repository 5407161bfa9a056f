"""Whole duels through the shipped Caddy and nginx files, over TLS and under a sub-path."""

import asyncio
import os
from contextlib import asynccontextmanager

import aiohttp
import pytest

from glyphlive.archive import Archive
from glyphlive.broadcast import hub
from glyphlive.terminal.cast import decode_cast
from tests.support import certificates
from tests.support.browser import open_page
from tests.support.faults import hear_until
from tests.support.proxies import caddy, free_port, nginx
from tests.support.server import blinker, running

# IDLE_SCALE=1 idles for 75 s against a 30 s timeout, with the real tick.
SCALE = float(os.environ.get("IDLE_SCALE", 1 / 15))
IDLE_S, READ_TIMEOUT_S = 75 * SCALE, round(30 * SCALE)
VISITOR = "127.0.0.7" if os.uname().sysname == "Linux" else "127.0.0.1"  # macOS has only the one


@asynccontextmanager
async def proxied(folder, proxy, subpath, read_timeout_s=600):
    tls, port = certificates.issue(folder), free_port()
    url = f"https://localhost:{port}{subpath}"
    async with running(
        folder / "data", '[server]\ntrusted_proxies = ["127.0.0.1"]', public_url=url
    ) as server:
        upstream = server.url.removeprefix("http://")
        async with (
            caddy(folder, port, "Caddyfile", ORIGIN=upstream, SUBPATH=subpath)
            if proxy == "caddy"
            else nginx(folder, port, upstream, read_timeout_s)
        ):
            server.public_url, server.tls = url, tls
            yield server


def visitor(server):
    connector = aiohttp.TCPConnector(ssl=server.tls, local_addr=(VISITOR, 0))
    return aiohttp.ClientSession(f"{server.public_url}/", connector=connector, raise_for_status=True)


@pytest.mark.parametrize(("proxy", "subpath"), [("caddy", ""), ("caddy", "/glyph"), ("nginx", "/glyph")])
async def test_a_whole_duel_is_presented_watched_and_voted_on(tmp_path, monkeypatch, proxy, subpath):
    addresses, vote = [], Archive.vote

    def noting(archive, duel_id, voter, address, choice):
        addresses.append(address)
        return vote(archive, duel_id, voter, address, choice)

    monkeypatch.setattr(Archive, "vote", noting)
    async with (
        proxied(tmp_path, proxy, subpath) as server,
        visitor(server) as viewer,
        visitor(server) as presenter,
        viewer.ws_connect("ws", compress=15) as socket,
    ):
        async with viewer.get(server.public_url) as home:
            assert str(home.url) == f"{server.public_url}/" or not subpath
            assert home.cookies["glyph_voter"]["secure"]
        async with presenter.get("present", params={"token": server.token}) as desk:
            assert str(desk.url) == f"{server.public_url}/present"
        ours = {"Origin": server.public_url.removesuffix(subpath)}
        request = {"a": blinker("one"), "b": blinker("two"), "blind": True, "vote_s": 600}
        duel = (
            "api/duels/"
            + (await (await presenter.post("api/duels", json=request, headers=ours)).json())["id"]
        )

        events = await hear_until(socket, "voting")
        forged = {**ours, "X-Forwarded-For": "203.0.113.9"}
        await (await viewer.post(f"{duel}/votes", json={"choice": "a"}, headers=forged)).read()
        assert addresses == [VISITOR]
        assert (await (await presenter.post(f"{duel}/reveal", headers=ours)).json())["votes"]["a"] == 1
        await hear_until(socket, "done")

        cast = decode_cast(await (await viewer.get(f"{duel}/a.cast")).read())
        assert cast.events and [(t, text) for side, t, text in events if side == "a"] == cast.events
        async with viewer.ws_connect("ws/a", protocols=["v1.alis"]) as player:
            assert await player.receive_bytes() == b"ALiS\x01"
    assert not any(server.token in log.read_text() for log in tmp_path.glob("*.log"))


async def test_a_socket_outlasts_an_idle_period_longer_than_the_proxys_timeout(tmp_path, monkeypatch):
    monkeypatch.setattr(
        hub, "TICK_S", hub.TICK_S * SCALE / (1 if SCALE == 1 else 5)
    )  # room for a busy machine
    monkeypatch.setattr(hub, "CROWD_CHECK_S", hub.CROWD_CHECK_S * SCALE)

    async def idle(proxy):
        async with (
            proxied(tmp_path / proxy, proxy, "/glyph", READ_TIMEOUT_S) as server,
            visitor(server) as viewer,
            viewer.ws_connect("ws") as socket,
            viewer.ws_connect("ws/a", protocols=["v1.alis"]) as player,
        ):
            await asyncio.sleep(IDLE_S)
            await server.start(blinker("one"), blinker("two"))
            assert await hear_until(socket, "done")
            while b"one" not in await player.receive_bytes():
                pass

    await asyncio.gather(idle("caddy"), idle("nginx"))


async def test_a_browser_under_a_sub_path_watches_votes_and_never_leaves_it(tmp_path, browser):
    async with proxied(tmp_path, "nginx", "/glyph") as server:
        page = await open_page(browser, server.public_url, ignore_https_errors=True)
        duel_id = await server.start(blinker("one"), blinker("two"), blind=True, vote_s=600)
        async with page.expect_response(lambda response: response.request.method == "POST"):
            await page.click("#ballot button[value=a]")
        assert (await server.act(duel_id, "reveal"))["votes"]["a"] == 1
        await page.click("#replay")
        await page.wait_for_url(f"{server.public_url}/duels/{duel_id}")
        await page.wait_for_load_state("networkidle")
        assert page.problems == []
        await page.context.close()
    paths = [line.split('"')[1].split()[1] for line in (tmp_path / "access.log").read_text().splitlines()]
    assert [path for path in paths if not path.startswith("/glyph")] == []
