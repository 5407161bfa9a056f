"""Clients that are broken or lost. Each harms nobody but itself, and leaves nothing behind."""

import asyncio
import logging
import random
import re
from contextlib import suppress

import psutil
import pytest
from aiohttp import WSMsgType, web
from yarl import URL

from glyphlive.limits import INBOUND_MESSAGE_BYTES, REQUEST_BYTES
from glyphlive.terminal.cast import decode_cast
from tests.support.faults import QUICK, hear_until
from tests.support.server import blinker, running, until
from tests.support.ssh import run_ssh

UPGRADE = (
    b"GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
VOTE = b"POST /api/duels/x/votes HTTP/1.1\r\nHost: localhost\r\n"
NOISE = random.Random(0).randbytes(20_000)
HALVES = {
    "nothing": b"",
    "half the headers": UPGRADE[:50],
    "half a body": VOTE + b"Content-Length: 50\r\n\r\n{",
}
GARBAGE = [
    NOISE,
    b"\x16\x03\x01\x02\x00" + NOISE[:512],  # https:// typed for http://
    b"GET /" + b"x" * 100_000 + b" HTTP/1.1\r\n\r\n",
    b"GET / HTTP/1.1\r\nHost: \xff[\r\nCookie: glyph_voter=\xff\r\n\r\n",
    b"GET /api/duels/\xff/votes?\xff HTTP/1.1\r\nHost: localhost\r\nCookie: glyph_voter=\xff\r\n\r\n",
    b"GET /api/duels/\xff HTTP/1.1\r\nHost: localhost\r\n\r\n",
    b"GET /api/duels?model=\xff HTTP/1.1\r\nHost: localhost\r\n\r\n",
    VOTE + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n",
    VOTE + b"Content-Encoding: gzip\r\nContent-Length: 4\r\n\r\njunk",
    UPGRADE + NOISE,
    UPGRADE + b"\x82\xff" + (1 << 40).to_bytes(8) + bytes(4),
    UPGRADE.replace(b"AAAA", b"?"),
]
PUBLIC = re.compile(
    r"/(|stage|duels(/{id})?|leaderboard|static/{path}|healthz|ws(/[ab])?)"
    r"|/api/(info|qr.svg|leaderboard(.csv)?|duels(/{id}(/{name}|/votes)?)?)"
)


async def send(port, data, *, wait_s=0.0):
    """What the server has said when it hangs up, or when we do."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    said = b""
    with suppress(ConnectionError, TimeoutError):
        writer.write(data)
        async with asyncio.timeout(wait_s):
            while chunk := await reader.read(65536):
                said += chunk
    writer.transport.abort()
    return said


def open_connections(server):
    ports = (URL(server.url).port, server.ssh_port)
    return [each for each in psutil.Process().net_connections() if each.raddr and each.laddr.port in ports]


async def test_garbage_and_reconnect_loops_during_a_duel_spoil_nothing(server, caplog):
    port = URL(server.url).port
    ssh_nonsense = [NOISE, b"SSH-2.0-half", b"SSH-2.0-x\r\n" + NOISE, UPGRADE]

    async def loop(port, data):
        for _ in range(100):
            await send(port, data)

    async with server.session() as viewer, viewer.ws_connect("/ws") as socket:
        duel_id = await server.start(blinker("one", 20), blinker("two"))
        events, answers, *_ = await asyncio.gather(
            hear_until(socket, "done"),
            asyncio.gather(*(send(port, data, wait_s=1) for data in [*GARBAGE, *HALVES.values()])),
            *(send(server.ssh_port, data, wait_s=0.5) for data in ssh_nonsense),
            loop(port, UPGRADE),
            loop(port, UPGRADE[:50]),
            loop(server.ssh_port, b"SSH-2.0-loop\r\n"),
        )
    await server.presenter.close()
    await until(lambda: not open_connections(server))
    assert server.origin.hub.local_crowd() == (0, 0)
    cast = decode_cast(await server.download(f"/api/duels/{duel_id}/a.cast"))
    assert [(t, text) for side, t, text in events if side == "a"] == cast.events
    assert (await run_ssh(server.ssh_port, "list")).returncode == 0
    # Anyone on the internet could otherwise fill the log.
    errors = [record for record in caplog.records if record.levelno >= logging.ERROR]
    assert not errors, "\n".join(
        f"{error.name}: {error.getMessage()} {error.exc_info!r:.150}" for error in errors
    )
    assert not [data for data, said in zip(GARBAGE, answers, strict=False) if b" 500 " in said[:15]]


async def test_half_a_handshake_is_not_waited_for_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr("glyphlive.web.server.IDLE_CONNECTION_S", 0.3)
    monkeypatch.setattr("glyphlive.ssh.server.HANDSHAKE_S", 0.3)
    async with running(tmp_path) as server:
        halves = {name: (URL(server.url).port, data) for name, data in HALVES.items()}
        halves["half of ssh's"] = (server.ssh_port, b"SSH-2.0-half")
        waits = {name: asyncio.create_task(send(*half, wait_s=60)) for name, half in halves.items()}
        await asyncio.wait(waits.values(), timeout=10)
        assert [name for name, wait in waits.items() if wait.cancel()] == []


async def test_oversized_messages_are_refused(server):
    async def unmeasured():
        yield bytes(REQUEST_BYTES + 1)

    async with server.viewer.post("/api/duels/x/votes", data=unmeasured()) as response:
        assert response.status == 413 and "error" in await response.json()
    async with server.viewer.ws_connect("/ws", compress=15) as socket:
        await socket.send_str("x" * INBOUND_MESSAGE_BYTES * 500)  # small on the wire
        while (message := await socket.receive()).type is WSMsgType.TEXT:
            pass
        assert (message.type, message.data) == (WSMsgType.CLOSE, 1009)


async def test_no_id_or_path_leaves_the_data_folder(tmp_path, provider):
    (tmp_path / "canary.js").write_text("canary words")
    async with running(tmp_path / "data") as server:
        duel_id = (await server.play(QUICK, QUICK))["id"]
        before = set(tmp_path.iterdir())
        canary = str(tmp_path / "canary.js")
        plain = ["../canary.js", "../token", "token", canary, "../" * 12 + canary[1:], "..\\canary.js", "x\0"]
        escapes = [
            *plain[:-1],
            *(name.replace("/", "%2f").replace(".", "%2e").replace("\0", "%00") for name in plain),
        ]
        places = ["static/", "static/js/", "duels/", "api/duels/", f"api/duels/{duel_id}/", "api/providers/"]
        for escape in escapes:
            for path in [*(place + escape for place in places), f"api/duels/{escape}/a.cast"]:
                for method in ("GET", "PUT", "DELETE"):
                    url, body = URL(f"/{path}", encoded=True), {"base_url": provider.url}
                    if path == "api/providers/token":
                        continue  # a fair name for a provider
                    async with server.presenter.request(method, url, json=body) as response:
                        text = await response.text()
                    # The replay page is the same for any id, and forgetting an unknown provider is no error.
                    harmless = path.startswith("duels/") or (method == "DELETE" and "providers" in path)
                    assert response.status in (400, 404, 405) or harmless, (method, path)
                    assert "canary words" not in text and server.token not in text
        for name in plain:
            for contestant in (
                {"house": name},
                {"house": name.removesuffix(".js")},
                {"model": f"file:{name}"},
            ):
                async with server.presenter.post(
                    "/api/duels", json={"a": contestant, "b": QUICK}
                ) as response:
                    assert response.status in (400, 404), contestant
        refused = await run_ssh(server.ssh_port, "cast", "../canary.js", "a")
        assert refused.returncode and b"canary words" not in refused.stdout
    assert set(tmp_path.iterdir()) == before and (tmp_path / "canary.js").exists()


@pytest.mark.parametrize("credentials", [{}, {"Authorization": "Bearer x", "Cookie": "glyph_presenter=x"}])
async def test_every_route_but_the_viewers_own_needs_the_token(tmp_path, monkeypatch, credentials):
    """The routes are read from the running server, so one added later is covered, and private by default."""
    applications, runner = [], web.AppRunner
    monkeypatch.setattr(
        web, "AppRunner", lambda app, **options: applications.append(app) or runner(app, **options)
    )
    async with running(tmp_path) as server:
        routes = {(route.method, route.resource.canonical) for route in applications[0].router.routes()}
        private = {
            (method, path)
            for method, path in routes
            if method not in ("GET", "HEAD") or not PUBLIC.fullmatch(path)
        }
        private.remove(("POST", "/api/duels/{id}/votes"))
        assert {("POST", "/api/duels"), ("GET", "/metrics"), ("GET", "/present")} < private
        opened = []
        for method, path in private:
            url = re.sub(r"\{\w+\}", "x", path)
            async with server.viewer.request(method, url, json={}, headers=credentials) as response:
                opened += [(method, path)] * (response.status != 401)
        assert opened == []
