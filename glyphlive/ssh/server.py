"""The SSH endpoint. Anyone may come in, and there is nothing to do but watch, vote and fetch casts."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import asyncssh

from glyphlive.audience import Audience
from glyphlive.broadcast.hub import Hub
from glyphlive.disk import replace_file
from glyphlive.errors import BadInput
from glyphlive.limits import SSH_VIEWERS
from glyphlive.ssh.session import Session
from glyphlive.ssh.studio import Studio
from glyphlive.ssh.wire import prefer_gcm

HANDSHAKES = 1000
HANDSHAKES_PER_ADDRESS = 600  # a lecture hall, but not every place
HANDSHAKE_S = 30.0
IDLE_S = 30.0  # for a connection that neither watches nor has a command running
CONNECTIONS = SSH_VIEWERS + 200  # the spare ones can run a command, or be told that the show is full
CASTS_AT_ONCE = 32
SESSIONS_PER_CONNECTION = 4
KEEPALIVE_S = 60.0
KEEPALIVES_MISSED = 15
SHUTDOWN_S = 1.0

# The client's order decides, so ChaCha20, its first choice and our costliest, has to be left out.
CIPHERS = ["aes128-gcm@openssh.com", "aes256-gcm@openssh.com", "aes128-ctr", "aes256-ctr"]
MACS = ["hmac-sha2-256-etm@openssh.com", "hmac-sha2-256"]
# Finite-field Diffie-Hellman is left out: one exchange can hold the loop for a third of a second.
KEY_EXCHANGES = "mlkem768x25519-sha256,curve25519-sha256*,ecdh-sha2-nistp256"

log = logging.getLogger(__name__)


@asynccontextmanager
async def serve_ssh(
    hub: Hub, audience: Audience, sock: socket.socket, host_key: Path, web_url: str
) -> AsyncIterator[None]:
    """Leaving restores every viewer's terminal, and waits at most SHUTDOWN_S for them to receive it."""
    key = _host_key(host_key)
    guests: set[asyncssh.SSHServerConnection] = set()
    try:
        async with Studio(hub, audience, web_url) as studio:
            listener = await asyncssh.listen(
                sock=sock,
                backlog=HANDSHAKES,
                server_factory=partial(_Door, studio, asyncio.Semaphore(CASTS_AT_ONCE), guests),
                server_host_keys=[key],
                server_version="glyphlive",
                kex_algs=KEY_EXCHANGES,
                encryption_algs=CIPHERS,
                mac_algs=MACS,
                compression_algs=None,  # it would be done again for each viewer
                max_startups=HANDSHAKES,
                per_source_max_startups=HANDSHAKES_PER_ADDRESS,
                max_sessions=SESSIONS_PER_CONNECTION,
                login_timeout=HANDSHAKE_S,
                keepalive_interval=KEEPALIVE_S,
                keepalive_count_max=KEEPALIVES_MISSED,
                accept_env=["COLORTERM", "NO_COLOR", "TERM_PROGRAM"],
                agent_forwarding=False,
                gss_host=None,
                line_editor=False,
                encoding=None,
            )
            try:
                yield
            finally:
                listener.close()
    finally:
        await _see_out(guests)


def _host_key(path: Path) -> asyncssh.SSHKey:
    if not path.exists():
        replace_file(path, asyncssh.generate_private_key("ssh-ed25519").export_private_key())
    try:
        return asyncssh.read_private_key(path)
    except asyncssh.KeyImportError as error:
        raise BadInput(
            f"{path} is not an SSH private key without a passphrase ({error}). Delete it to get a new one."
        ) from error


async def _see_out(guests: set[asyncssh.SSHServerConnection]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(SHUTDOWN_S):
            while guests:
                await next(iter(guests)).wait_closed()
    for guest in list(guests):
        guest.abort()
        await guest.wait_closed()


class _Door(asyncssh.SSHServer):
    """One connection. Forwarding of every kind is refused, as asyncssh does unless told otherwise."""

    def __init__(
        self, studio: Studio, desks: asyncio.Semaphore, guests: set[asyncssh.SSHServerConnection]
    ) -> None:
        self._studio, self._desks, self._guests = studio, desks, guests
        self._busy_sessions = 0
        self._idle_timer: asyncio.TimerHandle | None = None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn
        self._guests.add(conn)
        prefer_gcm(conn)
        if len(self._guests) > CONNECTIONS:
            conn.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        if exc:  # not a warning, as any client can cause one
            log.debug("An SSH connection failed", exc_info=exc)
        self._guests.discard(self._connection)
        if self._idle_timer:
            self._idle_timer.cancel()

    def begin_auth(self, username: str) -> bool:
        """No password or key is asked for."""
        return False

    def auth_completed(self) -> None:
        self._count_busy(0)

    def session_requested(self) -> Session:
        return Session(self._studio, self._desks, self._count_busy)

    def _count_busy(self, change: int) -> None:
        self._busy_sessions += change
        if self._idle_timer:
            self._idle_timer.cancel()
        if not self._busy_sessions and self._connection in self._guests:
            self._idle_timer = asyncio.get_running_loop().call_later(IDLE_S, self._connection.abort)
