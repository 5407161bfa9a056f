"""The compose file's services, run as plain processes on loopback with its commands, variables and files."""

import re
import shlex
from contextlib import AsyncExitStack

import aiohttp
import nats
import yaml

from tests.support import certificates
from tests.support.bus import broker, scrape
from tests.support.proxies import DEPLOY, caddy, edited, free_port
from tests.support.server import blinker, spawned, until

COMPOSE = DEPLOY / "compose"
# As openssl makes them. NATS would take the start of each for a number.
PASSWORDS = {"ORIGIN_PASSWORD": "12e4ab90", "EDGE_PASSWORD": "7f00c1d2"}


def services(**variables):
    text = re.sub(r"\$\{(\w+):\?\}", lambda use: variables[use[1]], (COMPOSE / "compose.yaml").read_text())
    return yaml.safe_load(text)["services"]


def started(name, service, folder, bus_port):
    moved = {
        "--host 0.0.0.0 --port 3001 --ssh-port 2222": "--host 127.0.0.1",
        "/etc/glyphlive.toml": str(COMPOSE / "config.toml"),
    }
    command, *arguments = shlex.split(edited(service["command"], moved).replace("/keys/", f"{folder}/"))
    bus = edited(service["environment"]["GLYPHLIVE_BUS"], {"@nats:4222": f"@127.0.0.1:{bus_port}"})
    return spawned(folder / name, *arguments, command=command, env={"GLYPHLIVE_BUS": bus})


async def test_viewers_reach_the_edges_the_presenter_the_origin_and_an_edge_may_die(tmp_path):
    tls, port = certificates.issue(tmp_path), free_port()
    stack = services(SITE=f"localhost:{port}", **PASSWORDS)
    async with AsyncExitStack() as running:
        enter = running.enter_async_context
        bus = await enter(broker(tmp_path, (COMPOSE / "nats.conf").read_text(), stack["nats"]["environment"]))
        origin, *edges = [
            await enter(started(name, stack[name], tmp_path, bus.port))
            for name in ("origin", "edge1", "edge2")
        ]
        upstreams = [server.url.removeprefix("http://") for server in (origin, *edges)]
        await enter(
            caddy(tmp_path, port, "compose/Caddyfile", ORIGIN=upstreams[0], EDGES=" ".join(upstreams[1:]))
        )
        viewer, presenter = [
            await enter(
                aiohttp.ClientSession(
                    f"https://localhost:{port}",
                    connector=aiohttp.TCPConnector(ssl=tls),
                    raise_for_status=True,
                )
            )
            for _ in range(2)
        ]

        async def crowds():
            return [(await scrape(server))("glyphlive_viewers") for server in edges]

        for _ in range(4):
            await enter(viewer.ws_connect("/ws"))
        assert await crowds() == [2, 2]
        await (await viewer.get("/")).read()
        await (await presenter.get("/present", params={"token": origin.token})).read()
        request = {"a": blinker("one"), "b": blinker("two"), "blind": True, "vote_s": 600}
        duel_id = (await (await presenter.post("/api/duels", json=request)).json())["id"]
        await origin.reach(duel_id, "voting")

        edges[0].process.kill()
        edges[0].process.wait()
        await until(lambda: "HTTP request failed" in (tmp_path / "proxy.log").read_text())  # its health check
        for choice in ("a", "tie", "b"):
            await (await viewer.post(f"/api/duels/{duel_id}/votes", json={"choice": choice})).read()
        revealed = await viewer.post(f"/api/duels/{duel_id}/reveal", headers=origin.presenter.headers)
        assert (await revealed.json())["votes"] == {"a": 0, "b": 1, "tie": 0, "both_bad": 0}
        assert b"version" in await (await viewer.get(f"/api/duels/{duel_id}/a.cast")).read()
    logs = "".join(server.log.read_text() for server in (origin, *edges))
    assert "ERROR" not in logs and not any(password in logs for password in PASSWORDS.values())


async def test_an_edges_password_cannot_publish_a_show(tmp_path):
    environment = services(SITE="localhost", **PASSWORDS)["nats"]["environment"]
    refusals = []

    async def note(error):
        refusals.append(str(error))

    async with (
        broker(tmp_path, (COMPOSE / "nats.conf").read_text(), environment) as bus,
        await nats.connect(bus.url, user="edge", password=PASSWORDS["EDGE_PASSWORD"], error_cb=note) as edge,
    ):
        await edge.publish("glyphlive.show", b"a fake")
        assert "permissions violation" in await until(lambda: refusals and refusals[0])


def test_only_caddy_and_ssh_are_published_and_only_caddy_is_trusted():
    stack = services(SITE="localhost", **PASSWORDS)
    assert {name for name, service in stack.items() if "ports" in service} == {"caddy", "edge1"}
    assert [name for name, service in stack.items() if "env_file" in service] == ["origin"]
    address = stack["caddy"]["networks"]["front"]["ipv4_address"]
    assert f'trusted_proxies = ["{address}"]' in (COMPOSE / "config.toml").read_text()
    assert stack["caddy"]["environment"]["EDGES"].split() == [
        f"{name}:3001" for name in stack if "edge" in name
    ]
