"""What the commands share."""

import asyncio
import re
import signal
from collections.abc import Coroutine
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import typer
import uvloop
from rich.console import Console

Result = TypeVar("Result")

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

# No markup: names, prompts and errors are text.
console = Console(markup=False, highlight=False, emoji=False)


def plain(text: str) -> str:
    """Text from a model or a file, without the control characters that would command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def print_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def run(job: Coroutine[Any, Any, Result], *, stopped_status: int = 130) -> Result:
    """Runs a command's coroutine. Ctrl-C or SIGTERM cancels it once, and lets it clean up."""

    async def stoppable() -> Result:
        task = asyncio.ensure_future(job)
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(
                signal_number, lambda: task.cancelling() or task.cancel()
            )
        return await task

    try:
        return uvloop.run(stoppable())
    except asyncio.CancelledError:
        raise typer.Exit(stopped_status) from None
