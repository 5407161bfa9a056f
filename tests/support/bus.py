"""A real nats-server on loopback, and edges in this process (`relaying`) or their own (`spawned_edge`)."""

import json
import os
import shutil
import subprocess
from contextlib import asynccontextmanager

from prometheus_client.parser import text_string_to_metric_families

from glyphlive.app.edge import open_edge
from glyphlive.app.front import Listen
from tests.support.server import Client, _home, spawned, until


def program(name):
    """Debian puts servers in sbin, which is not on a user's PATH."""
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin")
    assert found, f"{name} is not installed. `make programs` installs it."
    return found


class Broker:
    def __init__(self, folder, config, env):
        self._folder, self._env = folder, {**os.environ, **env}
        self.port = -1  # any free one; a restart takes the same again
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "nats.conf").write_text(config)

    @property
    def url(self):
        return f"nats://127.0.0.1:{self.port}"

    async def start(self):
        options = ["--addr", "127.0.0.1", "--port", str(self.port), "--ports_file_dir", ".", "--log", "log"]
        self.process = subprocess.Popen(
            [program("nats-server"), "--config", "nats.conf", *options], cwd=self._folder, env=self._env
        )
        ports = self._folder / f"nats-server_{self.process.pid}.ports"
        await until(lambda: self.process.poll() is not None or (ports.exists() and ports.read_text()))
        assert self.process.poll() is None, "nats-server did not start"
        (address,) = json.loads(ports.read_text())["nats"]
        self.port = int(address.rpartition(":")[2])

    def kill(self):
        self.process.kill()
        self.process.wait()


@asynccontextmanager
async def broker(folder, config="", env=None):
    nats = Broker(folder, config, env or {})
    try:
        await nats.start()
        yield nats
    finally:
        nats.kill()


@asynccontextmanager
async def relaying(data, bus, config=None, *, public_url=None, **listen):
    """A `Client` with `.edge`, which has the hub, audience and follower."""
    home = _home(data, config)
    where = Listen(**{"port": 0, "ssh_port": 0, "public_url": public_url, **listen})
    async with open_edge(home, where, bus) as edge:
        client = Client(home)
        client.edge = edge
        try:
            yield client
        finally:
            await client.close()


def spawned_edge(data, bus, *arguments, **options):
    return spawned(data, "--bus", bus, *arguments, command="edge", **options)


async def ready(edge):
    async with edge.viewer.get("/readyz") as response:
        return response.ok


async def scrape(server):
    """Gives a function that sums the samples of a name, among those with some labels."""
    async with server.presenter.get("/metrics") as response:
        assert response.ok
        families = text_string_to_metric_families(await response.text())
    samples = [sample for family in families for sample in family.samples]

    def total(name, **labels):
        assert any(sample.name == name for sample in samples), f"There is no metric {name}"
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())

    return total
