"""Listening sockets, and the addresses to give people for them."""

import errno
import resource
import socket
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from yarl import URL

from glyphlive.errors import BadInput, Unavailable

WEB_PORT = 3001
SSH_PORT = 2222
PORTS_TRIED = 20
OPEN_FILES = 65_536


def bind(host: str, port: int | None, default_port: int, *, shared: bool = False) -> socket.socket:
    """The port given or, with none given, the first free one from the default up."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(default_port, default_port + PORTS_TRIED) if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family, backlog=4096, reuse_port=shared)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise Unavailable(f"Cannot listen on {host}, port {candidate}: {error.strerror}.") from error
    taken = f"Port {port} is" if port else f"Ports {default_port} to {default_port + PORTS_TRIED - 1} are"
    flag = "--ssh-port" if default_port == SSH_PORT else "--port"
    raise Unavailable(f"{taken} in use on {host}. Choose another with {flag}; 0 picks a free one.")


def allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    with suppress(ValueError):  # macOS has a lower ceiling than it reports
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


@dataclass(frozen=True)
class Addresses:
    local: URL  # from this machine
    public: URL  # for the audience
    ssh_port: int
    ssh_command: str

    @classmethod
    def of(
        cls, web: socket.socket, ssh: socket.socket, public_url: str | None, public_ssh_port: int | None
    ) -> Self:
        host, port = web.getsockname()[:2]
        everywhere = {"0.0.0.0": "127.0.0.1", "::": "::1"}
        local = URL.build(scheme="http", host=everywhere.get(host, host), port=port)
        public = (
            _parse(public_url)
            if public_url
            else local.with_host(_lan_address())
            if host in everywhere
            else local
        )
        ssh_port = ssh.getsockname()[1]
        ssh_host = "localhost" if public.host == "127.0.0.1" else public.host
        told_port = public_ssh_port or ssh_port
        return cls(
            local, public, ssh_port, f"ssh glyph@{ssh_host}" + (f" -p {told_port}" if told_port != 22 else "")
        )


def _parse(public_url: str) -> URL:
    with suppress(ValueError):
        url = URL(public_url.strip().rstrip("/"))
        if url.scheme in ("http", "https") and url.host and not (url.query_string or url.user):
            return url
    raise BadInput(
        f"--public-url must look like https://example.org or https://example.org/glyph, not {public_url!r}."
    )


def _lan_address() -> str:
    """The default route's address. Connecting a datagram socket only asks the kernel; nothing is sent."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe, suppress(OSError):
        probe.connect(("192.0.2.1", 9))
        return str(probe.getsockname()[0])
    return socket.gethostbyname(socket.gethostname())
