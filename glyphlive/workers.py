"""Worker processes for CPU-heavy jobs, which would stall the broadcast even from a thread."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import TypeVar, TypeVarTuple

from glyphlive.errors import TooMany, Unavailable

Result = TypeVar("Result")
Args = TypeVarTuple("Args")

MAX_WAITING_JOBS = 200


class Workers:
    """At most `count` jobs at once, in processes that start on first use and end with their parent."""

    def __init__(self, count: int, *, niceness: int = 0) -> None:
        self._count = count
        self._niceness = niceness
        self._waiting = 0
        self._pool: ProcessPoolExecutor | None = None
        self._lifeline, self._held_end = multiprocessing.Pipe(duplex=False)

    async def run(self, job: Callable[[*Args], Result], *args: *Args) -> Result:
        """Runs a module-level function. Cancelling abandons the result; a job that has begun finishes."""
        if self._waiting >= MAX_WAITING_JOBS:
            raise TooMany("The server is busy. Try again in a moment.")
        pool = self._pool = self._pool or ProcessPoolExecutor(
            self._count, multiprocessing.get_context("spawn"), _start_worker, (self._lifeline, self._niceness)
        )
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, job, *args)
        except BrokenProcessPool as error:
            if self._pool is pool:
                self._pool = None
            raise Unavailable("A worker process died, perhaps for want of memory. Try again.") from error
        finally:
            self._waiting -= 1

    def close(self) -> None:
        """Ends the workers at once, whatever they are doing."""
        self._held_end.close()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._lifeline.close()


def _start_worker(lifeline: Connection, niceness: int) -> None:
    def exit_with_parent() -> None:
        lifeline.poll(None)
        os._exit(0)

    os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=exit_with_parent, daemon=True).start()
