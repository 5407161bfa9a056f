"""Crowds of real terminal clients: OpenSSH for us, and `tmux attach -r` for the peer."""

import asyncio
import os
import pty
import shlex
import subprocess
import tempfile
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import aiohttp

from glyphlive.limits import COLS, ROWS
from tests.support.server import until
from tests.support.ssh import set_size, ssh_command

ENVIRONMENT = {"PATH": os.environ["PATH"], "TERM": "xterm-256color", "LANG": "C.UTF-8"}


def _client(stack, command, size, stdout=None):
    """Starts it on a PTY of its own, which is its output too unless another is given. Returns the master."""
    master, slave = pty.openpty()
    stack.callback(os.close, master)
    set_size(master, *size)
    process = subprocess.Popen(
        command, stdin=slave, stdout=stdout or slave, stderr=subprocess.DEVNULL, env=ENVIRONMENT
    )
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


@asynccontextmanager
async def ssh_crowd(server, sizes):
    """Gives the file that the last client's output goes to. The others decrypt theirs and discard it."""
    with ExitStack() as stack:
        sample = stack.enter_context(tempfile.NamedTemporaryFile())
        for number, size in enumerate(sizes, 1):
            output = sample if number == len(sizes) else subprocess.DEVNULL
            _client(stack, ssh_command(server.ssh_port), size, output)

        async def all_in():
            await asyncio.sleep(0.2)
            return await ssh_viewers(server) == len(sizes)

        await until(all_in)
        yield Path(sample.name)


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
                master = _client(stack, [*self._command, "-T", "RGB", "attach", "-r"], size)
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
            *f"new-session -d -x {2 * COLS + 1} -y {ROWS} cat ; set -g status off ; set -g remain-on-exit on ; "
            f"resize-window -x {2 * COLS + 1} -y {ROWS} ; split-window -h cat".split()
        )
        try:
            sizes = await tmux.run("list-panes", "-F", "#{pane_width}x#{pane_height}")
            assert sizes.split() == [f"{COLS}x{ROWS}"] * 2, sizes
            tmux.pid = int(await tmux.run("display", "-p", "#{pid}"))
            yield tmux
        finally:
            await tmux.run("kill-server")
