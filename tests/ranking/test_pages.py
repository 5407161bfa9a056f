import csv

from playwright.async_api import expect

from tests.support.browser import LAPTOP, PHONE, assert_clean, open_page, open_private_page
from tests.support.histories import season, store_duels
from tests.support.server import running

MODELS = {"p/best": (1300, 0.02), "p/<img src=x>": (1000, 0.05), "=p/free": (700, 0)}


async def test_the_leaderboard_plots_its_figures_and_leads_to_their_duels(server, browser):
    store_duels(server.home.history, [*season(MODELS, 90), *season(MODELS, 20, "wgsl")])
    page = await open_page(browser, f"{server.url}/leaderboard", **LAPTOP)
    await page.wait_for_selector(".value")
    await expect(page.locator(".standings tbody th")).to_have_text(list(MODELS))
    dots = [await dot.bounding_box() for dot in await page.locator(".standings circle").all()]
    assert dots[0]["x"] > dots[1]["x"] > dots[2]["x"]
    best, dear, free = [await dot.bounding_box() for dot in await page.locator(".value circle").all()]
    assert free["x"] < best["x"] < dear["x"] and best["y"] < dear["y"] < free["y"]
    assert await page.locator(".value .best").count() == 2
    await assert_clean(page)

    await page.get_by_label("Audience verdicts only").check()
    await expect(page.locator("#evidence")).not_to_contain_text("only one corner", timeout=60_000)
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Export CSV").click()
    rows = list(csv.DictReader((await (await download.value).path()).read_text("utf-8-sig").splitlines()))
    assert [row["rating"] for row in rows] == [
        str(standing["rating"])
        for standing in (await server.get("/api/leaderboard?audience_only=1"))["standings"]
    ]

    await page.set_viewport_size(PHONE["viewport"])
    await page.get_by_role("button", name="WGSL").click()
    await page.wait_for_selector(".compiling")
    await expect(page.locator(".compiling tbody tr").first).to_contain_text("none yet")
    await assert_clean(page)

    cell = page.locator(".matrix tbody tr").first.locator("a").last
    record = await cell.locator("small").inner_text()
    await cell.click()
    await expect(page.locator(".duel-card")).to_have_count(sum(map(int, record.split("-"))), timeout=60_000)


async def test_the_presenter_sees_the_cost_then_starts_a_tournament_that_the_stage_follows(
    tmp_path, browser, provider, priced
):
    async with running(tmp_path, priced(10)) as server:
        page = await open_private_page(browser, server, **LAPTOP)
        await page.get_by_role("heading", name="Tournament").click()
        form = page.locator(".tournaments form")
        await form.get_by_label("Entrants").fill("mock/x\nnobody/y")
        await form.get_by_label("Vote (seconds)").fill("1")
        await form.get_by_role("button", name="Estimate the cost").click()
        await form.get_by_text("There is no provider").wait_for()
        await form.get_by_label("Entrants").fill("mock/weak\nmock/x")
        await form.get_by_role("button", name="Estimate the cost").click()
        await form.get_by_text("1 to 3 duels").wait_for()
        assert not provider.chats
        await form.get_by_role("button", name="Start the tournament").click()
        await page.locator(".tournaments").get_by_text("mock/x wins · $0.10 spent").wait_for()

        stage = await open_page(browser, f"{server.url}/stage", **LAPTOP)
        await stage.get_by_text("mock/x wins").filter(visible=True).first.wait_for()
        await assert_clean(stage)
