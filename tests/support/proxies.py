"""Real Caddy and nginx, running the files in deploy/ on loopback with a throw-away certificate."""

import asyncio
import os
import socket
import subprocess
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from tests.support.bus import program
from tests.support.server import until

DEPLOY = Path(__file__).parents[2] / "deploy"

_CADDY = """{{
	admin off
	auto_https off
	skip_install_trust
	default_bind 127.0.0.1
	servers {{
		protocols h1 h2
	}}
}}
import {shipped}
"""
_NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    include site.conf;
}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as sock:
        return sock.getsockname()[1]


def edited(text, changes):
    for old, new in changes.items():
        assert old in text, f"{old!r} is no longer in the shipped file"
        text = text.replace(old, new)
    return text


def caddy(folder, port, shipped, **settings):
    """`folder` holds cert.pem and key.pem. `settings` are the Caddyfile's environment variables."""
    (folder / "Caddyfile").write_text(_CADDY.format(shipped=DEPLOY / shipped))
    settings |= {"SITE": f"https://localhost:{port}", "TLS": "tls cert.pem key.pem", "HOME": str(folder)}
    return _proxy(folder, port, [program("caddy"), "run", "--config", "Caddyfile"], settings)


def nginx(folder, port, upstream, read_timeout_s):
    changes = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "server 127.0.0.1:3001": f"server {upstream}",
        "/etc/ssl/glyphlive/": "",
        "/var/log/nginx/glyphlive.log": "access.log",
        "proxy_read_timeout 10m": f"proxy_read_timeout {read_timeout_s}s",
    }
    (folder / "site.conf").write_text(edited((DEPLOY / "nginx.conf").read_text(), changes))
    (folder / "nginx.conf").write_text(_NGINX)
    return _proxy(folder, port, [program("nginx"), "-p", folder, "-c", "nginx.conf"], {})


@asynccontextmanager
async def _proxy(folder, port, command, env):
    def listening():
        assert process.poll() is None, (folder / "proxy.log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with (folder / "proxy.log").open("wb") as log:
        process = subprocess.Popen(
            command, cwd=folder, env={"PATH": os.defpath, **env}, stdout=log, stderr=log
        )
    try:
        await until(listening)
        yield
    finally:
        process.kill()
        await asyncio.to_thread(process.wait)
