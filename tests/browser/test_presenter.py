"""The presenter's page."""

import re

from playwright.async_api import expect

from tests.support.arena import comes_to_frame, corner, flashcard_pair, flashcards, frames_over, loops, phase
from tests.support.browser import LAPTOP, assert_clean, open_page, open_private_page
from tests.support.provider import Fail
from tests.support.server import running, until

KEY = "sk-the-presenters-own-key"


def picker(page, side):
    return page.get_by_role("region", name=f"Contestant {side}")


async def saved(server, wanted):
    async def settings():
        return wanted((await server.call("GET", "/api/presenter"))["settings"])

    await until(settings)


async def test_a_wrong_token_is_told_so_and_the_right_one_signs_in(browser, server):
    page = await open_page(browser, f"{server.url}/present")
    for token in ("wrong", server.token):
        await page.get_by_label("Presenter token").fill(token)
        await page.keyboard.press("Enter")
        if token == "wrong":
            await expect(page.get_by_role("alert")).to_have_text("That is not this server's token.")
    await expect(page.get_by_text("Only this machine can join")).to_be_visible()
    assert page.url == f"{server.url}/present"
    await page.keyboard.press("?")
    await expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Close the vote and reveal")


async def test_a_new_endpoint_and_the_form_survive_a_second_page_and_a_restart(browser, provider, tmp_path):
    provider.script("alpha", Fail(401, "Bad key"))
    async with running(tmp_path) as server:
        first, second = [await open_private_page(browser, server, **LAPTOP) for _ in range(2)]
        form = picker(first, "A")
        await form.get_by_label("Source").select_option("/new")
        await form.get_by_label("Name for this endpoint").fill("mine")
        await form.get_by_label("Base URL").fill(provider.url)
        await form.get_by_label("API key").fill(KEY)
        await form.get_by_role("button", name="Save", exact=True).click()
        await expect(form.locator("datalist option")).to_have_attribute("value", "alpha")
        await expect(form.get_by_label("API key")).to_have_value("")
        await form.get_by_label("Model", exact=True).fill("alpha")
        await form.get_by_label("Token budget").fill("3210")
        await picker(first, "B").get_by_label("Source").select_option("/script")
        await picker(first, "B").get_by_label("Code", exact=True).fill(flashcards(200, frames=2))
        await first.locator("#preset").select_option(label="Campfire")
        await first.get_by_label("Blind vote").uncheck()
        await first.get_by_label("Total bandwidth cap").fill("40")
        await first.keyboard.press("Enter")
        await saved(server, lambda settings: settings["bandwidth_mbit"] == 40)
        assert server.origin.hub.bandwidth_bytes_per_s == 5e6

        await expect(second.get_by_label("Total bandwidth cap")).to_have_value("40")
        await expect(picker(second, "A").get_by_label("Source")).to_have_value("mine")
        await assert_clean(second)
        await first.close()
        await second.close()

    async with running(tmp_path) as server:
        page = await open_private_page(browser, server, **LAPTOP)
        await expect(page.locator("#preset :checked")).to_have_text("Campfire")
        await page.locator("#next").dblclick()
        await expect(page.locator("#headline")).to_have_text("Void")
        await expect(page.locator("#notices")).to_contain_text(re.compile("mine/alpha: .*key"))
        (chat,) = [request for request in provider.requests if request.body]
        assert (chat.headers["authorization"], chat.body["max_tokens"]) == (f"Bearer {KEY}", 3210)
        assert "campfire" in chat.body["messages"][-1]["content"]
        assert KEY not in await page.content()
        assert len((await server.get("/api/duels"))["duels"]) == 1


async def test_thinking_is_offered_only_where_it_does_something(browser, provider, tmp_path, monkeypatch):
    monkeypatch.setenv("MOCK_API_KEY", KEY)
    async with running(tmp_path, provider.toml(preset="particle", api_key_env="MOCK_API_KEY")) as server:
        form = picker(await open_private_page(browser, server, **LAPTOP), "A")
        await form.get_by_label("Source").select_option("mock")
        model, thinking = form.get_by_label("Model", exact=True), form.get_by_label("Thinking")
        await model.fill("deepseek-v4")
        await model.blur()
        await thinking.select_option("Off")
        await form.get_by_role("button", name="Test").click()
        await expect(form.locator(".notice.good")).to_contain_text("mock/deepseek-v4 answered")
        assert provider.chats[-1]["chat_template_kwargs"] == {"enable_thinking": False}
        await model.fill("plain")
        await model.blur()
        await expect(thinking).to_be_hidden()
        await saved(server, lambda settings: (settings["draft"] or {}).get("a") == {"model": "mock/plain"})


async def test_queue_cancel_replay_for_everyone_rematch_and_delete(browser, server):
    played = await server.play(*flashcard_pair())
    page = await open_private_page(browser, server, **LAPTOP)
    viewer = await open_page(browser, f"{server.url}/")
    await page.get_by_label("Hold until I say run").check()
    await page.locator("#setup").get_by_role("button", name="Start duel").click()
    await phase(page, "ready")
    await page.get_by_text("Who is who").click()
    await expect(page.locator("#who-names")).to_contain_text("house/aquarium")

    async def queue_another():
        await page.get_by_role("button", name="Add to queue").click()
        return server.origin.show.queue

    await until(queue_another)
    await page.reload()
    await page.get_by_role("button", name=re.compile("Remove .* from the queue")).click()
    await expect(page.locator("#queue")).to_be_hidden()
    await page.keyboard.press("c")
    await expect(viewer.locator("#headline")).to_have_text("Cancelled")

    card = page.locator("#shelved li", has=page.locator(f"[href='duels/{played['id']}']"))
    await card.get_by_role("button", name="Show").click()
    await loops(viewer)
    await loops(page)
    await page.get_by_label("Seconds into the duel").fill("0.6")
    await expect(viewer.locator("#held")).to_have_text("paused by the presenter")
    (held,) = await frames_over(viewer, "a", 5)
    await comes_to_frame(page, "a", lambda frame: frame == held[0])
    await page.get_by_role("button", name="Forward one frame").click()
    await page.get_by_role("button", name="Forward one frame").click()
    await comes_to_frame(viewer, "a", lambda frame: frame > held[0])

    await page.keyboard.press("m")
    await expect(viewer.locator("#held")).to_be_hidden()
    await expect(page.locator("#shelved li")).to_have_count(4)
    await expect(corner(viewer, "a").locator(".name")).to_have_text("left")
    page.on("dialog", lambda dialog: dialog.accept())
    await card.get_by_role("button", name="Delete").click()
    await expect(card).to_have_count(0)
    await server.call("GET", f"/api/duels/{played['id']}", status=404)
    assert viewer.problems == []
