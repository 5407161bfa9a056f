import asyncio

import pytest
from playwright.async_api import expect

from glyphlive.lab.demo import build_demo
from tests.support import exports
from tests.support.browser import LAPTOP, PHONE, assert_clean, open_private_page
from tests.support.lab import lab_bench
from tests.support.provider import Json
from tests.support.server import running, until

expect.set_options(timeout=60_000)

MARKUP = "Draft a note to Acme that shows <img src=x onerror=alert(1)> as text"
PRIVATE = "Draft a note to Acme about my blood pressure"


@pytest.fixture
def bench(tmp_path):
    with lab_bench(tmp_path) as bench:
        yield bench


async def open_tab(page, name):
    await page.click(f".tabs [href='lab#{name}']")
    await expect(page.locator(f"[data-view={name}]")).to_be_visible()


async def press(page, name):
    await page.get_by_role("button", name=name).first.click()


async def shows(page, selector, text):
    await expect(page.locator(selector)).to_contain_text(text)


async def test_every_tab_of_the_demo_is_clean_on_a_phone(browser, bench):
    build_demo(bench.lab)
    filled = {
        "routes": "#route-list li", "pick": "#left", "leagues": ".duel", "tasks": ".task", "run": "#wanted",
        "register": "#events li", "setup": ".domain",
    }  # fmt: skip
    async with running(bench.data) as server:
        page = await open_private_page(browser, server, "lab", **PHONE)
        await shows(page, "#demo", "made up")
        for name, selector in filled.items():
            await open_tab(page, name)
            await expect(page.locator(selector).first).to_be_visible()
            await assert_clean(page)


async def test_from_an_empty_vault_to_a_consented_run(browser, bench, tmp_path):
    bench.note("Work/plan.md", "We ship in spring.")
    (tmp_path / "export").write_bytes(
        exports.chatgpt([[MARKUP, "yes, continue"], [PRIVATE], ["Name a cloud"]])
    )
    async with running(bench.data) as server:
        page = await open_private_page(browser, server, "lab", **LAPTOP)
        await page.click("text=Point it at your notes")
        await press(page, "Propose domains")
        await shows(page, "#started", "Found 1 note")
        await page.locator(".domain [data-field=names]").first.fill('Acme, "Smith, Jones"')
        await page.fill("[name=home_names]", "Marigold")
        await press(page, "Save settings")
        await until(lambda: bench.lab.home_only().names == ["Marigold"])
        assert bench.lab.settings().domains[0].names == ["Acme", "Smith, Jones"]

        await press(page, "New recipe")
        for name, value in {"id": "mine", "cli": "home", "model": "small", "system": "Be brief."}.items():
            await page.fill(f"#recipe [name={name}]", value)
        await page.check("#recipe [value=js]")
        await assert_clean(page)
        await press(page, "Save recipe")
        await shows(page, "#recipe-list", "home/small · own prompt · tools: js")

        await open_tab(page, "tasks")
        await page.fill("#import input", str(tmp_path / "export"))
        await press(page, "Import")
        await shows(page, "#import-report", "Added 3 tasks from ChatGPT")
        await shows(page, "#import-report", "Skipped 1: too short")
        await shows(page, "#task-list", MARKUP)
        await page.fill("#new-task textarea", "Name a river")
        await press(page, "Add task")
        await shows(page, "#task-range", "of 4")
        await page.fill("#task-filter [name=text]", "name a")
        await shows(page, "#all-tasks-label", "Select all 2")
        await page.check("#all-tasks")
        await page.fill("#correction [name=domain]", "Nature")
        await press(page, "Change 2")
        await shows(page, "#task-list", "nature")
        assert [task.domain for task in bench.lab.tasks().values()] == ["work", "health", "nature", "nature"]

        await open_tab(page, "run")
        await press(page, "Show the cost")
        await shows(page, ".outgoing", MARKUP)
        assert PRIVATE not in await page.inner_text("#plan")
        await page.locator(".outgoing li", has_text="Name a river").get_by_role("button").click()
        await expect(page.locator(".outgoing")).not_to_contain_text("Name a river")
        await assert_clean(page)
        await press(page, "Start")
        assert not (await server.call("GET", "/api/lab/run"))["total"] and not bench.cloud.chats
        await page.check("#plan input")
        await press(page, "Start")
        await shows(page, "#run-title", "Finished")
        assert "onerror" in bench.sent(bench.cloud) and "blood" not in bench.sent(bench.cloud)
        assert "Name a river" not in bench.sent(bench.cloud)
        await assert_clean(page)


async def test_picks_are_blind_preloaded_and_can_be_undone_or_flagged(browser, bench):
    bench.recipes("cheap", "dear")
    bench.record("dear", "cheap", "ppp")
    with (bench.arena / "duels.jsonl").open("a") as file:
        file.write('{"id": "torn\n')
    async with running(bench.data) as server:
        page = await open_private_page(browser, server, "lab", **LAPTOP)
        await shows(page, "#problems", "duels.jsonl, line 4")
        await open_tab(page, "pick")
        await shows(page, "#pair-count", "3 waiting")
        first, left = await page.inner_text("#pair-prompt"), await page.inner_text("#left")
        assert "dear" not in await page.locator("[data-view=pick]").text_content()

        released = asyncio.Event()

        async def hold(route):
            await released.wait()
            await route.continue_()

        await page.route("**/api/lab/picks", hold)
        await page.keyboard.down("ArrowLeft")
        await page.keyboard.down("ArrowLeft")  # held, so it must not pick again
        await page.keyboard.up("ArrowLeft")
        assert await page.inner_text("#pair-prompt") != first and not bench.lab.picks()
        released.set()
        await shows(page, "#reveal", "dear")
        [pick] = bench.lab.picks().values()
        assert bench.lab.duels()[pick.duel].side(pick.winner).reply == left

        await page.keyboard.press("u")
        await shows(page, "#pair-prompt", first)
        assert not bench.lab.picks()
        for key in "s2t1":
            await page.keyboard.press(key)
        await until(lambda: len(bench.lab.picks()) == 3)
        assert [*bench.lab.picks()][-1] == pick.duel  # the skipped one came last
        await expect(page.locator("#no-pair")).to_be_visible()

        await press(page, "Flag dear")
        await page.select_option("#flag [name=severity]", "severe")
        await press(page, "File it")
        await open_tab(page, "register")
        await shows(page, "#suspensions", "dear is suspended in work")
        await press(page, "Lift")
        await shows(page, "#events", "lifted")
        await expect(page.locator("#suspensions")).to_be_empty()
        await page.check("#sentinels-on")
        await until(lambda: bench.lab.settings().sentinels)
        await press(page, "Run them now")
        await shows(page, "#rounds", "Passed")

        await open_tab(page, "run")
        bench.local.routes["/ollama/v1/models"] = Json({"data": [{"id": "newcomer"}]})
        await press(page, "Look for challengers")
        await press(page, "Add as a recipe")
        await until(lambda: "newcomer" in (bench.arena / "recipes.json").read_text())
        await open_tab(page, "routes")
        await page.fill("#ask input", PRIVATE)
        await press(page, "Explain")
        await shows(page, "#explanation", "health / drafting / light → newcomer")
        await assert_clean(page)
