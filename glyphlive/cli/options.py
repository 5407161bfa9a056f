"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    Path | None,
    typer.Option(
        "--data", envvar="GLYPHLIVE_DATA", metavar="DIR", help="The folder for history and secrets."
    ),
]
ConfigFile = Annotated[
    Path | None,
    typer.Option(
        "--config", metavar="FILE", help="Settings. By default config.toml in the data folder, if any."
    ),
]
VaultDir = Annotated[
    Path | None, typer.Option("--vault", metavar="DIR", help="The folder of the lab and the spend ledger.")
]
Host = Annotated[str | None, typer.Option("--host", help="The address to listen on. By default 127.0.0.1.")]
Port = Annotated[
    int | None, typer.Option("--port", min=0, max=65535, help="By default 3001, or the next free.")
]
SshPort = Annotated[
    int | None, typer.Option("--ssh-port", min=0, max=65535, help="By default 2222, or the next free.")
]
SshHost = Annotated[str | None, typer.Option("--ssh-host", help="The address for SSH, if it is not --host.")]
PublicUrl = Annotated[
    str | None,
    typer.Option("--public-url", metavar="URL", help="Where viewers reach it, behind a proxy or tunnel."),
]
