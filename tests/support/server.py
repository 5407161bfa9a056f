"""The real server for tests: in this process (`running`), or as `glyphlive serve` in its own (`spawned`)."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import aiohttp

from glyphlive.app.front import Listen
from glyphlive.app.server import open_server
from glyphlive.datadir import Home

GLYPHLIVE = [sys.executable, "-m", "glyphlive"]


def script(code, name=None):
    return {"script": code, **({"name": name} if name else {})}


def blinker(text, frames=6, every_ms=40):
    """A contestant that draws a few changing frames and ends."""
    return script(
        f"let n = 0; const t = setInterval(() => {{"
        f"process.stdout.write('\\x1b[H' + {json.dumps(text)} + ' ' + '#'.repeat(n * 7 % 60).padEnd(60) + n);"
        f"if (++n === {frames}) clearInterval(t); }}, {every_ms});",
        text,
    )


async def until(condition, timeout_s=60):
    """Waits for a function, plain or async, to give something true, and returns that."""
    async with asyncio.timeout(timeout_s):
        while True:
            value = condition()
            if value := (await value if asyncio.iscoroutine(value) else value):
                return value
            await asyncio.sleep(0.02)


class Client:
    """`presenter` sends the token; `viewer` does not, and keeps cookies. Both take paths."""

    def __init__(self, home):
        self.home, self.data, self.token = home, home.data, home.token()
        listening = json.loads((home.data / "server.json").read_text())
        self.url, self.ssh_port, self.pid = listening["url"], listening["ssh_port"], listening["pid"]
        self._sessions = []
        self.presenter = self.session(headers={"Authorization": f"Bearer {self.token}"})
        self.viewer = self.session()

    def session(self, **options):
        session = aiohttp.ClientSession(self.url, cookie_jar=aiohttp.CookieJar(unsafe=True), **options)
        self._sessions.append(session)
        return session

    async def close(self):
        for session in self._sessions:
            await session.close()

    async def call(self, method, path, body=None, *, as_viewer=False, status=None):
        async with (self.viewer if as_viewer else self.presenter).request(
            method, path, json=body
        ) as response:
            text = await response.text()
            assert response.status == status if status else response.ok, f"{response.status} {text}"
            return json.loads(text) if text else None

    async def get(self, path):
        return await self.call("GET", path, as_viewer=True)

    async def download(self, path):
        async with self.viewer.get(path) as response:
            assert response.ok, await response.text()
            return await response.read()

    async def start(self, a, b, **options):
        return (await self.call("POST", "/api/duels", {"a": a, "b": b, **options}, status=202))["id"]

    async def act(self, duel_id, action, **options):
        return await self.call("POST", f"/api/duels/{duel_id}/{action}", **options)

    async def reach(self, duel_id, *phases):
        """The duel as viewers see it, once it is in one of these phases."""

        async def there():
            duel = await self.get(f"/api/duels/{duel_id}")
            assert duel["phase"] in phases or duel["phase"] != "cancelled", duel
            return duel["phase"] in phases and duel

        return await until(there)

    async def play(self, a, b, **options):
        return await self.reach(await self.start(a, b, **options), "done")


def _home(data, config):
    data.mkdir(parents=True, exist_ok=True)
    if config is not None:
        (data / "config.toml").write_text(config)
    return Home.open(data, None)


@asynccontextmanager
async def running(data, config=None, *, public_url=None, port=0, **options):
    """`config` is the text of config.toml. The client has `.origin`, with the show, store, gate and hub."""
    home = _home(data, config)
    async with open_server(
        home, Listen("127.0.0.1", port, 0, public_url), lingers=False, **options
    ) as server:
        client = Client(home)
        client.origin = server.origin
        try:
            yield client
        finally:
            await client.close()


@asynccontextmanager
async def spawned(data, *arguments, config=None, env=None, command="serve"):
    """The client has `.process`, and `.log`, the path of all that it printed."""
    home = _home(data, config)
    (data / "server.json").unlink(missing_ok=True)
    log = data.with_name(f"{data.name}.log")
    with log.open("ab") as output:
        process = subprocess.Popen(
            [*GLYPHLIVE, command, "--port", "0", "--ssh-port", "0", "--data", data, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env={**os.environ, **(env or {})},
        )
    try:
        await until(lambda: (data / "server.json").exists() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        client = Client(home)
        client.process, client.log = process, log
        try:
            yield client
        finally:
            await client.close()
    finally:
        process.terminate()
        try:
            await asyncio.to_thread(process.wait, 20)
        finally:
            process.kill()
