"""Crowds of real terminal clients: OpenSSH for us, and `tmux attach -r` for the peer."""

import asyncio
import os
import pty
import shlex
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import NamedTuple

import aiohttp
import psutil

from glyphlive.limits import COLS, ROWS
from tests.support.server import until
from tests.support.ssh import set_size, ssh_command

ENVIRONMENT = {"PATH": os.environ["PATH"], "TERM": "xterm-256color", "LANG": "C.UTF-8"}


def start_client(stack, command, size, stdout=None):
    """Starts it on a PTY of its own, which is its output too unless another is given. Returns the master.

    It runs at the lowest priority, since a real viewer's client takes no CPU from the server.
    """
    master, slave = pty.openpty()
    stack.callback(os.close, master)
    set_size(master, *size)
    process = subprocess.Popen(
        ["nice", "-n", "19", *command],
        stdin=slave, stdout=stdout or slave, stderr=subprocess.DEVNULL, env=ENVIRONMENT,
    )  # fmt: skip
    os.close(slave)
    stack.callback(process.wait)
    stack.callback(process.kill)
    return master


async def ssh_viewers(server):
    """As the server counts them."""
    async with server.viewer.ws_connect("/ws?output=0") as socket:
        async for message in socket:
            if message.type is aiohttp.WSMsgType.TEXT and (tick := message.json())["type"] == "tick":
                return tick["ssh"]
    raise AssertionError("The server sent no tick")


class Crowd(NamedTuple):
    sample: Path  # the last client's output; the others decrypt theirs and discard it
    seated_s: float  # from when the server could first answer until it counted them all


@asynccontextmanager
async def ssh_crowd(server, sizes):
    """The server is held until every client has connected, so that all the handshakes come at once."""
    with ExitStack() as stack:
        sample = stack.enter_context(tempfile.NamedTemporaryFile())

        async def all_connected():
            await asyncio.sleep(0.2)
            ours = [each for each in psutil.net_connections("tcp") if each.raddr[1:] == (server.ssh_port,)]
            return sum(each.status == psutil.CONN_ESTABLISHED for each in ours) >= len(sizes)

        async def all_in():
            await asyncio.sleep(0.05)
            return await ssh_viewers(server) == len(sizes)

        server.process.send_signal(signal.SIGSTOP)
        try:
            for number, size in enumerate(sizes, 1):
                output = sample if number == len(sizes) else subprocess.DEVNULL
                start_client(stack, ssh_command(server.ssh_port), size, output)
            await until(all_connected)
        finally:
            server.process.send_signal(signal.SIGCONT)
        began = time.monotonic()
        await until(all_in)
        yield Crowd(Path(sample.name), time.monotonic() - began)


class Tmux:
    """A server of its own, with two panes of a duel's size side by side and no status line."""

    def __init__(self, folder):
        self._folder = Path(folder)
        self._command = ["tmux", "-u", "-f", "/dev/null", "-S", str(self._folder / "socket")]
        self.received_bytes = 0

    async def run(self, *arguments):
        command = [*self._command, *arguments]
        return await asyncio.to_thread(subprocess.check_output, command, env=ENVIRONMENT, text=True)

    async def play(self, workload):
        for pane, source in enumerate((workload.a, workload.b)):
            script = self._folder / f"{pane}.js"
            script.write_text(source)
            await self.run("respawn-pane", "-k", "-t", f"%{pane}", f"exec node {shlex.quote(str(script))}")
        await asyncio.sleep(5)

        async def ended():
            await asyncio.sleep(0.2)
            return "0" not in await self.run("list-panes", "-F", "#{pane_dead}")

        await until(ended)

    @asynccontextmanager
    async def crowd(self, count, size):
        loop = asyncio.get_running_loop()
        with ExitStack() as stack:
            for _ in range(count):
                master = start_client(stack, [*self._command, "-T", "RGB", "attach", "-r"], size)
                loop.add_reader(master, self._drain, master)
                stack.callback(loop.remove_reader, master)

            async def all_in():
                return len((await self.run("list-clients")).splitlines()) == count

            await until(all_in)
            yield

    def _drain(self, master):
        self.received_bytes += len(os.read(master, 1 << 16))


@asynccontextmanager
async def tmux_server():
    """The Tmux has `.pid`."""
    with tempfile.TemporaryDirectory(prefix="glyphlive-tmux-") as folder:
        tmux = Tmux(folder)
        await tmux.run(
            *f"new-session -d -x {2 * COLS + 1} -y {ROWS} cat ; set -g status off ; "
            f"set -g remain-on-exit on ; resize-window -x {2 * COLS + 1} -y {ROWS} ; "
            "split-window -h cat".split()
        )
        try:
            sizes = await tmux.run("list-panes", "-F", "#{pane_width}x#{pane_height}")
            assert sizes.split() == [f"{COLS}x{ROWS}"] * 2, sizes
            tmux.pid = int(await tmux.run("display", "-p", "#{pid}"))
            yield tmux
        finally:
            await tmux.run("kill-server")
