"""How quickly the replay page opens, seeks and plays, and how quickly a diff at the size limit appears."""

import asyncio
import random
import time

from glyphlive import limits
from tests.bench.show import house_workload, play, serving, workloads, workloads_note
from tests.bench.tables import hardware, ms, number, percentile, print_table
from tests.support.browser import LAPTOP, chromium, open_page
from tests.support.server import script

SEEKS = 40
PLAY_S = 3

# The first animation frame paints the panes; the second begins once that one has gone to the screen.
SEEK = """async (t) => {
  const began = performance.now();
  const scrubber = document.querySelector("#scrubber");
  scrubber.valueAsNumber = t;
  scrubber.dispatchEvent(new Event("input"));
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return (performance.now() - began) / 1000;
}"""
REFRESHES_A_SECOND = """async (seconds) => {
  let refreshes = 0;
  for (const end = performance.now() + seconds * 1000; performance.now() < end; refreshes++) {
    await new Promise(requestAnimationFrame);
  }
  return refreshes / seconds;
}"""


async def replay_row(browser, server, workload):
    duel = await play(server, workload)
    page = await open_page(browser, f"{server.url}/duels/{duel['id']}?t=0", **LAPTOP)
    await page.wait_for_selector("#corners[aria-busy=false]")
    ready_s = await page.evaluate("performance.now() / 1000")
    chance = random.Random(1)
    seeks_s = [await page.evaluate(SEEK, chance.uniform(0, 5)) for _ in range(SEEKS)]
    await page.keyboard.press("k")
    refreshes = await page.evaluate(REFRESHES_A_SECOND, PLAY_S)
    await page.close()
    output_mb = sum(corner["bytes"] for corner in duel["corners"].values()) / 1e6
    seeks = ms(percentile(seeks_s, 50)), ms(max(seeks_s))
    return [workload.name, f"{number(output_mb)} MB", ms(ready_s), *seeks, number(refreshes)]


def long_script(seed):
    chance = random.Random(seed)
    lines = (f"var v{line} = Math.sin({chance.randrange(4)} * {line});\n" for line in range(10_000))
    return script("".join(lines)[: limits.SCRIPT_BYTES].rpartition("\n")[0])


async def diff_s(browser, server):
    duel = await server.play(long_script(1), long_script(2))
    page = await open_page(browser, f"{server.url}/duels/{duel['id']}", **LAPTOP)
    await page.wait_for_selector(".listing")
    began = time.perf_counter()
    await page.get_by_role("button", name="Diff").click()
    await page.wait_for_selector(".diff-summary")
    await page.evaluate("new Promise(requestAnimationFrame)")
    return time.perf_counter() - began


async def main():
    machine = hardware()
    async with serving() as server, chromium() as browser:
        played = [*workloads(), house_workload("sunset", "lorenz")]
        rows = [await replay_row(browser, server, workload) for workload in played]
        diff = ms(await diff_s(browser, server))
    print_table(
        "The replay page",
        ["Workload", "Output", "Open to all seekable", "Seek, median", "Seek, worst", "Refreshes a second"],
        rows,
        f"The first diff of two scripts at the size limit is on screen {diff} after the click. "
        f"{workloads_note()} Headless Chromium with no GPU, at 1440×900; {machine}.",
    )


if __name__ == "__main__":
    asyncio.run(main())
