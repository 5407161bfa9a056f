"""The event loop of a command."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

import typer
import uvloop

Result = TypeVar("Result")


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
