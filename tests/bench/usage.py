"""CPU time and memory of a process and its descendants."""

import asyncio
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import psutil

POLL_S = 0.1


@dataclass
class Usage:
    cpu_s: float = 0  # user and system
    peak_rss_bytes: int = 0  # of the root process


def rss_bytes(pid):
    return psutil.Process(pid).memory_info().rss


def tree_cpu_s(pid, aside=("node",)):
    """CPU so far of each live process of the tree. Descendants named in `aside` are the scripts, not us."""
    root, seen = psutil.Process(pid), {}
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.Error):
            seen[process.pid] = sum(process.cpu_times()[:2])
            if process is not root and process.name().startswith(aside):
                seen[process.pid] = 0
    return seen


@asynccontextmanager
async def measuring(pid, aside=("node",)):
    """Gives a Usage, filled in when the block ends. A process that exits loses at most its last 0.1 s."""
    usage, before, latest = Usage(), tree_cpu_s(pid, aside), {}

    def look():
        latest.update(tree_cpu_s(pid, aside))
        usage.peak_rss_bytes = max(usage.peak_rss_bytes, rss_bytes(pid))

    async def keep_looking():
        while True:
            await asyncio.sleep(POLL_S)
            look()

    watcher = asyncio.create_task(keep_looking())
    try:
        yield usage
    finally:
        watcher.cancel()
    look()
    usage.cpu_s = sum(cpu_s - before.get(pid, 0) for pid, cpu_s in latest.items())


async def settled(pid, timeout_s=20):
    """Waits until the tree has all but stopped working."""
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            while True:
                async with measuring(pid) as usage:
                    await asyncio.sleep(0.3)
                if usage.cpu_s < 0.025:
                    return
