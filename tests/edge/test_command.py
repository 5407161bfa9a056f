"""`glyphlive edge` itself."""

import asyncio
import subprocess
import sys
from contextlib import AsyncExitStack

import asyncssh
import pytest

from tests.support.bus import spawned_edge
from tests.support.proxies import free_port
from tests.support.server import GLYPHLIVE, until


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux deals a shared port's connections out.")
async def test_edges_share_ports_and_a_host_key_and_the_count_follows_one_that_dies(tmp_path, nats, origin):
    port, ssh_port, key = free_port(), free_port(), tmp_path / "keys/host"
    options = ["--reuse-port", "--port", str(port), "--ssh-port", str(ssh_port), "--ssh-host-key", key]
    async with AsyncExitStack() as stack:
        edges = await asyncio.gather(
            *(stack.enter_async_context(spawned_edge(tmp_path / name, nats.url, *options)) for name in "xy")
        )
        for _ in range(30):
            await stack.enter_async_context(edges[0].viewer.ws_connect("/ws"))
        await until(lambda: origin.origin.hub.crowd() == (30, 0))
        seen = {await asyncssh.get_server_host_key("127.0.0.1", ssh_port, config=None) for _ in range(12)}
        assert {each.public_data for each in seen} == {asyncssh.read_private_key(key).public_data}

        edges[0].process.kill()
        await until(lambda: 0 < origin.origin.hub.crowd()[0] < 30)
        assert (await edges[1].get("/api/duels"))["duels"] == []


def test_sharing_a_port_without_sharing_a_key_is_refused():
    command = [*GLYPHLIVE, "edge", "--bus", "not a url", "--reuse-port"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and "--ssh-host-key" in result.stderr


def test_an_edge_loads_neither_the_model_client_nor_the_sandbox():
    code = "import sys, glyphlive.cli.edge, glyphlive.app.edge; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    barred = ["models.client", "models.providers", "terminal.sandbox", "store", "web.presenter"]
    assert "glyphlive.broadcast.hub" in loaded and loaded.isdisjoint(f"glyphlive.{name}" for name in barred)
