"""What viewers reach, the same on an origin and on an edge."""

import gc
import socket
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web
from filelock import FileLock

from glyphlive.audience import Audience
from glyphlive.broadcast.hub import Hub
from glyphlive.datadir import Home
from glyphlive.listeners import SSH_PORT, WEB_PORT, Addresses, allow_many_sockets, bind
from glyphlive.ssh.server import serve_ssh
from glyphlive.web import leaderboard, pages, sockets
from glyphlive.web.guards import PresenterDoor, Site
from glyphlive.web.server import serve_web
from glyphlive.web.viewer import PrivilegedView, ViewerRoutes


@dataclass(frozen=True)
class Listen:
    host: str = "127.0.0.1"
    port: int | None = None
    ssh_port: int | None = None
    public_url: str | None = None
    shared: bool = False  # with other processes, among which the kernel deals the connections
    ssh_host_key: Path | None = None
    ssh_host: str | None = None


@dataclass(frozen=True)
class Front:
    home: Home
    web_socket: socket.socket
    ssh_socket: socket.socket
    ssh_host_key: Path
    addresses: Addresses
    site: Site
    door: PresenterDoor

    @asynccontextmanager
    async def serving(
        self,
        hub: Hub,
        audience: Audience,
        own_routes: Iterable[web.AbstractRouteDef],
        privileged: PrivilegedView | None = None,
    ) -> AsyncIterator[None]:
        routes = [
            *ViewerRoutes(audience, self.site, self.addresses, privileged).routes(),
            *leaderboard.routes(audience),
            *sockets.routes(hub),
            *pages.routes(),
            *own_routes,
        ]
        key, public_url = self.ssh_host_key, str(self.addresses.public)
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(serve_web(self.web_socket, self.site, routes))
            stack.callback(hub.fanout.close)
            with nullcontext() if key.exists() else FileLock(f"{key}.lock"):  # one edge makes it for all
                await stack.enter_async_context(serve_ssh(hub, audience, self.ssh_socket, key, public_url))
            self.home.token()
            self.home.announce(str(self.addresses.local), self.addresses.ssh_port)
            gc.freeze()  # modules never become garbage, and scanning them makes the broadcast stutter
            yield


@contextmanager
def claim_front(home: Home, listen: Listen) -> Iterator[Front]:
    """Takes the data folder and the ports, so that a clash is found before anything else has started."""
    allow_many_sockets()
    settings = home.config.server
    with (
        home.claimed(),
        bind(listen.host, listen.port, WEB_PORT, shared=listen.shared) as web_socket,
        bind(listen.ssh_host or listen.host, listen.ssh_port, SSH_PORT, shared=listen.shared) as ssh_socket,
    ):
        addresses = Addresses.of(web_socket, ssh_socket, listen.public_url, settings.public_ssh_port)
        site = Site(addresses.public, settings.trusted_proxies)
        host_key = listen.ssh_host_key or home.ssh_host_key
        yield Front(home, web_socket, ssh_socket, host_key, addresses, site, PresenterDoor(site, home.token))
