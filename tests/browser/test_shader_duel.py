"""Shader duels on the pages."""

import io

from PIL import Image
from playwright.async_api import expect

from tests.shader.samples import BRIEF, gauge, shader
from tests.support.arena import corner, phase
from tests.support.browser import LAPTOP, assert_clean, open_page, open_private_page
from tests.support.provider import Say, fenced
from tests.support.server import running, script, until

BROKEN = shader("glsl", "uv, iTime / 5.0, 1.0")


async def blue_of_saved_frame(page):
    async with page.expect_download() as downloading:
        await page.get_by_role("group", name="Download A", exact=True).get_by_text("This frame").click()
    with Image.open(io.BytesIO((await (await downloading.value).path()).read_bytes())) as frame:
        return frame.getpixel((600, 360))[2]


async def test_a_failed_shader_shows_its_log_and_is_repaired(browser, provider, tmp_path):
    provider.script("alpha", Say(fenced(BROKEN, "glsl")), Say(fenced(gauge("glsl"), "glsl")))
    async with running(tmp_path, provider.toml() + '[server]\nchromium = "/no/browser"\n') as server:
        server.origin.referee.allowance = BRIEF
        page = await open_private_page(browser, server, **LAPTOP)
        await page.get_by_label("Kind of duel").select_option("glsl")
        await expect(page.locator("#notices")).to_contain_text("Shader duels need a referee")
        await page.get_by_label("Referee shaders in this page").check()
        await expect(page.locator("#referee-state")).to_have_text("ready")

        duel_id = await server.start({"model": "mock/alpha"}, script(BROKEN), kind="glsl")
        failed = (await server.reach(duel_id, "done"))["corners"]["a"]
        await expect(page.locator("#next-label")).to_have_text("Repair")
        assert "'iTime' : undeclared identifier" in failed["log"]
        assert await corner(page, "a").locator(".shader-log").text_content() == failed["log"]
        await expect(corner(page, "a").locator(".offending")).to_contain_text("iTime / 5.0")
        await assert_clean(page)

        await page.locator("#next").click()
        await expect(corner(page, "a").locator(".marks")).to_contain_text("repaired")
        await expect(corner(page, "a").locator(".shader-pane")).to_have_attribute("data-mode", "live")
        await expect(page.locator("#source-view del").first).to_have_text("iTime")
        await expect(page.locator("#source-view ins").first).to_have_text("u_time")
        assert await page.locator("#source-view .log").text_content() == failed["log"]
        await expect(page.locator("#source-view .offending")).to_contain_text("iTime")
        await page.close()
        await server.reach(duel_id, "done")

        page = await open_page(browser, f"{server.url}/")
        await phase(page, "done")
        await page.locator("#strip").scroll_into_view_if_needed()
        await expect(page.locator("#shader-tally tbody tr")).to_contain_text("1 repaired")
        await page.locator("#strip .duel-card", has_text="repaired").click()
        for second in (1, 4):
            await page.get_by_label("Seconds into the duel").fill(str(second))
            await expect(page.locator("#readout")).to_contain_text(f"u_time {second}.000")

            async def drawn(blue=51 * second):
                return abs(await blue_of_saved_frame(page) - blue) < 6

            await until(drawn)
        await assert_clean(page)
