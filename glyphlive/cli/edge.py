import asyncio
from pathlib import Path
from typing import Annotated

import typer

from glyphlive.cli.loop import run
from glyphlive.cli.options import ConfigFile, Data, Host, Port, PublicUrl, SshHost, SshPort
from glyphlive.datadir import Home
from glyphlive.errors import BadInput


def command(
    bus: Annotated[
        str, typer.Option("--bus", envvar="GLYPHLIVE_BUS", metavar="URL", help="The origin's NATS broker.")
    ],
    host: Host = None,
    port: Port = None,
    ssh_host: SshHost = None,
    ssh_port: SshPort = None,
    data: Data = None,
    config: ConfigFile = None,
    public_url: PublicUrl = None,
    reuse_port: Annotated[
        bool, typer.Option("--reuse-port", help="Listen on the same ports as other edges of this machine.")
    ] = False,
    ssh_host_key: Annotated[
        Path | None,
        typer.Option("--ssh-host-key", metavar="FILE", help="One key for all edges. It is made if missing."),
    ] = None,
) -> None:
    """Relay an origin's show."""
    from glyphlive.app.edge import open_edge
    from glyphlive.app.front import Listen

    if reuse_port and not ssh_host_key:
        raise BadInput(
            "Edges on one port need one SSH host key, or ssh warns viewers of an attack. "
            "Give them all the same --ssh-host-key FILE."
        )
    home = Home.open(data, config)
    listen = Listen(host or "127.0.0.1", port, ssh_port, public_url, reuse_port, ssh_host_key, ssh_host)

    async def relay() -> None:
        async with open_edge(home, listen, bus) as edge:
            print(f"\n  Watch    {edge.addresses.public}")
            print(f"  SSH      {edge.addresses.ssh_command}\n", flush=True)
            await asyncio.Future()

    run(relay(), stopped_status=0)
