"""How long /lab takes in Chromium on a large vault, and how late the server's event loop is meanwhile.

python -m tests.bench.lab_page [TASKS…]
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from tests.bench.lab_import import prompts
from tests.bench.lag import watching_lag
from tests.bench.tables import hardware, ms, print_table
from tests.support.browser import LAPTOP, chromium, open_private_page
from tests.support.lab import lab_bench
from tests.support.server import spawned

DOMAINS = ["work", "coding", "travel", "health", "unknown"]


def fill(bench, count):
    """A duel for every ten tasks, and a fifth of them waiting for a pick."""
    bench.recipes("cheap", "dear", "small", "large")
    texts = list(prompts(count))
    for at, domain in enumerate(DOMAINS):
        bench.tasks(*texts[at :: len(DOMAINS)], domain=domain)
        bench.record("dear", "cheap", "aabtp" * (count // 250), domain=domain)


async def measure(browser, server, count):
    page = await open_private_page(browser, server, "present", **LAPTOP)
    await page.goto("about:blank")
    figures = {}

    async def timed(name, action, selector):
        started = time.perf_counter()
        await action
        await page.wait_for_function("it => document.querySelector(it)?.checkVisibility()", arg=selector)
        figures[name] = ms(time.perf_counter() - started)
        await server.call("GET", "/api/lab/setup")  # lets the lab's worker finish what the page asked

    def tab(name):
        return page.evaluate("name => location.hash = name", name)

    async with watching_lag(server) as lag:
        await timed(
            "First opening, with the lab's process starting", page.goto(f"{server.url}/lab"), "#figures dd"
        )
        await timed("Opening again", page.reload(), "#figures dd")
        await timed("Task list", tab("tasks"), ".task")
        await timed(
            "Search, with 200 ms for typing",
            page.fill("[name=text]", f"({count - 1})"),
            "#later-tasks:disabled",
        )
        await timed("Pick queue", tab("pick"), "#pair")
        await timed("A pick saved and its names shown", page.keyboard.press("1"), "#reveal button")
    return figures | {"Worst event loop lag meanwhile": ms(lag.worst_s)}


async def main():
    machine, counts, columns = hardware(), [*map(int, sys.argv[1:] or (10_000, 100_000))], []
    async with chromium() as browser:
        for count in counts:
            with tempfile.TemporaryDirectory() as folder, lab_bench(Path(folder)) as bench:
                fill(bench, count)
                async with spawned(bench.data) as server:
                    columns.append(await measure(browser, server, count))
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table("The lab's page", ["", *(f"{count:,} tasks" for count in counts)], rows, machine)


if __name__ == "__main__":
    asyncio.run(main())
