"""How late a server's event loop is: its slowest answer to /healthz, which can be no earlier than the loop's
next turn. The asking is done by a process of its own, so that the benchmark's own work is not counted."""

import asyncio
import http.client
import select
import sys
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass

PAUSE_S = 0.002


@dataclass
class Lag:
    worst_s: float = 0


@asynccontextmanager
async def watching_lag(server):
    """Gives a Lag, filled in when the block ends."""
    pipe, lag = asyncio.subprocess.PIPE, Lag()
    probe = await asyncio.create_subprocess_exec(
        sys.executable, "-I", __file__, server.url.removeprefix("http://"), stdin=pipe, stdout=pipe
    )
    await probe.stdout.readline()
    try:
        yield lag
    finally:
        probe.stdin.close()
        lag.worst_s = float((await probe.communicate())[0])


def _probe(address):
    connection = http.client.HTTPConnection(address)

    def ask_s():
        began = time.perf_counter()
        connection.request("GET", "/healthz")
        connection.getresponse().read()
        return time.perf_counter() - began

    ask_s()
    print("ready", flush=True)
    worst_s = ask_s()
    while not select.select([sys.stdin], [], [], PAUSE_S)[0]:
        worst_s = max(worst_s, ask_s())
    print(worst_s)


if __name__ == "__main__":
    _probe(sys.argv[1])
