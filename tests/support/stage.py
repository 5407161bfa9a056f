"""A hub with its websockets and no show behind it, for tests that publish the messages themselves."""

import random
from contextlib import asynccontextmanager

from yarl import URL

from glyphlive.broadcast.hub import Hub
from glyphlive.broadcast.messages import DuelChanged
from glyphlive.duel.records import Corner, Corners, Duel
from glyphlive.listeners import bind
from glyphlive.web import sockets
from glyphlive.web.guards import Site
from glyphlive.web.server import serve_web


def duel_changed(duel_id="one", phase="running", *, exit_code=None, prompt="Draw.", **fields):
    corners = Corners(Corner(name="A", exit_code=exit_code), Corner(name="B"))
    return DuelChanged(
        Duel(id=duel_id, kind="terminal", phase=phase, prompt=prompt, corners=corners, created_at=0, **fields)
    )


def noisy_frame(seed, cells=2900):
    """A screenful of random colours: 19 bytes a cell, which deflate to about 5."""
    colour = random.Random(seed).randbytes
    return "\x1b[H" + "".join("\x1b[48;2;{};{};{}m ".format(*colour(3)) for _ in range(cells))


@asynccontextmanager
async def broadcasting():
    """Gives a Hub whose `.url` is its /ws."""
    with bind("127.0.0.1", 0, 0) as sock:
        url = f"http://127.0.0.1:{sock.getsockname()[1]}"
        async with Hub() as hub, serve_web(sock, Site(URL(url), []), sockets.routes(hub)):
            hub.url = url.replace("http", "ws") + "/ws"
            try:
                yield hub
            finally:
                hub.fanout.close()
