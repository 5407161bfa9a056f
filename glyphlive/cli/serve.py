import asyncio
import os
import sys
from typing import Annotated

import typer

from glyphlive.cli.loop import run
from glyphlive.cli.options import ConfigFile, Data, Host, Port, PublicUrl, SshHost, SshPort, VaultDir
from glyphlive.datadir import Home


def command(
    host: Host = None,
    port: Port = None,
    ssh_host: SshHost = None,
    ssh_port: SshPort = None,
    data: Data = None,
    config: ConfigFile = None,
    vault: VaultDir = None,
    share: Annotated[bool, typer.Option("--share", help="Let the local network in.")] = False,
    public_url: PublicUrl = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Loop house duels until the presenter starts one.")
    ] = False,
    channel: Annotated[
        bool, typer.Option("--channel", help="Rotate the configured models, always on.")
    ] = False,
    bus: Annotated[
        str | None,
        typer.Option("--bus", envvar="GLYPHLIVE_BUS", metavar="URL", help="Publish to edges through NATS."),
    ] = None,
) -> None:
    """Run the show."""
    from glyphlive.app.front import Listen
    from glyphlive.app.server import open_server

    home = Home.open(data, config, vault)
    address = host or ("0.0.0.0" if share else "127.0.0.1")
    listen = Listen(address, port, ssh_port, public_url, ssh_host=ssh_host)
    # A deployed server's output is its log, which must not hold the token.
    deployed = address != "127.0.0.1" or public_url or bus or "GLYPHLIVE_TOKEN" in os.environ

    async def serve() -> None:
        async with open_server(home, listen, demo=demo, channel=channel, bus=bus) as server:
            addresses = server.addresses
            presenter_url = (addresses.public if public_url else addresses.local) / "present"
            print(f"\n  Watch    {addresses.public}")
            if deployed and not sys.stdout.isatty():
                print(f"  Present  {presenter_url}  (`glyphlive token` prints the token)")
            else:
                print(f"  Present  {presenter_url.with_query(token=home.token())}")
            print(f"  SSH      {addresses.ssh_command}\n", flush=True)
            await asyncio.Future()

    run(serve(), stopped_status=0)
