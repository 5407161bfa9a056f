"""`glyphlive watch`: a studio with one viewer, who sits at this process's own terminal."""

import asyncio
import os
import random
import signal
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import aiohttp
from websockets.asyncio.client import ClientConnection
from yarl import URL

from glyphlive.broadcast.hub import Hub
from glyphlive.errors import BadInput, Unavailable
from glyphlive.ssh.paint.depth import guess_depth
from glyphlive.ssh.remote import RemoteAudience, open_feed, relay, show_url
from glyphlive.ssh.studio import Studio
from glyphlive.ssh.viewer import Viewer

STDIN, STDOUT = 0, 1
FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 10.0
OFFLINE = "The connection is lost. Trying again…"


async def watch(address: str) -> None:
    """Returns when the viewer quits. However it ends, their terminal is left as it was."""
    url = show_url(address)
    if not (os.isatty(STDIN) and os.isatty(STDOUT)):
        raise BadInput("`watch` needs a terminal. To save a duel, download its cast from the show's page.")
    timeout = aiohttp.ClientTimeout(sock_connect=10, sock_read=30)
    async with (
        await open_feed(url) as feed,
        aiohttp.ClientSession(
            cookie_jar=aiohttp.DummyCookieJar(), timeout=timeout, trust_env=True
        ) as session,
        Hub() as hub,
    ):
        with _raw_terminal() as terminal:
            async with (
                Studio(hub, RemoteAudience(url, session), str(url)) as studio,
                asyncio.TaskGroup() as tasks,
            ):
                following = tasks.create_task(_follow(url, feed, studio))
                viewer = studio.admit(terminal, "", guess_depth(os.environ), _size())
                try:
                    await terminal.attend(viewer)
                finally:
                    viewer.leave()
                    following.cancel()


async def _follow(url: URL, feed: ClientConnection, studio: Studio) -> None:
    while True:
        await relay(feed, studio.hub)
        studio.trouble, wait_s = OFFLINE, FIRST_RETRY_S
        while studio.trouble:
            await asyncio.sleep(wait_s * random.uniform(0.5, 1))
            wait_s = min(wait_s * 2, LONGEST_RETRY_S)
            with suppress(Unavailable):
                feed, studio.trouble = await open_feed(url), None


def _size() -> tuple[int, int]:
    size = os.get_terminal_size(STDOUT)
    return size.columns, size.lines


class _Terminal:
    """A link to our own terminal. A slow one skips frames, and never holds up the websocket."""

    def __init__(self) -> None:
        self.unsent = bytearray()
        self._loop = asyncio.get_running_loop()
        self._closed = asyncio.Event()

    def ready(self) -> bool:
        return not self.unsent

    def prepare(self, data: bytes) -> None:
        self.unsent += data

    def send(self) -> None:
        self._loop.add_writer(STDOUT, self._drain)

    def write(self, data: bytes) -> None:
        self.prepare(data)
        self.send()

    def close(self) -> None:
        self._closed.set()

    async def attend(self, viewer: Viewer) -> None:
        """Passes on keys and resizes until the viewer leaves."""
        self._loop.add_reader(STDIN, self._read, viewer)
        self._loop.add_signal_handler(signal.SIGWINCH, lambda: viewer.resize(*_size()))
        try:
            await self._closed.wait()
        finally:
            self._loop.remove_signal_handler(signal.SIGWINCH)
            self._loop.remove_reader(STDIN)

    def _read(self, viewer: Viewer) -> None:
        with self._closing_on_hangup():
            viewer.type(os.read(STDIN, 4096) or b"q")

    def _drain(self) -> None:
        with self._closing_on_hangup():
            del self.unsent[: os.write(STDOUT, self.unsent)]
        if not self.unsent:
            self._loop.remove_writer(STDOUT)

    @contextmanager
    def _closing_on_hangup(self) -> Iterator[None]:
        try:
            yield
        except BlockingIOError:
            pass
        except OSError:
            self.unsent.clear()
            self.close()


@contextmanager
def _raw_terminal() -> Iterator[_Terminal]:
    terminal, modes = _Terminal(), termios.tcgetattr(STDIN)
    tty.setraw(STDIN)
    os.set_blocking(STDOUT, False)
    try:
        yield terminal
    finally:
        asyncio.get_running_loop().remove_writer(STDOUT)
        with suppress(OSError, termios.error):  # its window may have been closed
            for descriptor in (STDIN, STDOUT):
                os.set_blocking(descriptor, True)
            os.write(STDOUT, terminal.unsent)
            termios.tcsetattr(STDIN, termios.TCSAFLUSH, modes)
