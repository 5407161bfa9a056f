"""Whole shows, as the people at them see them."""

import io
import threading

from PIL import Image
from playwright.async_api import expect

from tests.support.arena import card_shown, comes_to_frame, corner, flashcards, loops, phase
from tests.support.browser import LAPTOP, PHONE, assert_clean, open_page, open_private_page
from tests.support.provider import USAGE, Say, fenced
from tests.support.server import running, script, until

GREENS = {"mock/alpha": 100, "mock/beta": 200}


async def fact(page, side, label):
    return await corner(page, side).locator(f"dt:text-is('{label}') + dd").text_content()


async def test_a_blind_duel_with_a_presenter_two_voters_and_a_stage(browser, provider, tmp_path):
    thought = {**USAGE, "completion_tokens_details": {"reasoning_tokens": 31}}
    provider.script("alpha", Say(fenced(flashcards(100)), usage=thought))
    provider.script("beta", Say(fenced(flashcards(200))))
    async with running(tmp_path, provider.toml(prices={"alpha": (1, 2)})) as server:
        presenter = await open_private_page(browser, server, **LAPTOP)
        stage = await open_page(browser, f"{server.url}/stage")
        phone = await open_page(browser, f"{server.url}/", **PHONE)
        laptop = await open_page(browser, f"{server.url}/")
        audience = [stage, phone, laptop]

        await expect(stage.locator(".invite")).to_contain_text(server.url)
        await expect(stage.locator(".invite")).to_contain_text(f"ssh glyph@localhost -p {server.ssh_port}")
        assert await stage.locator(".invite img").evaluate("(qr) => qr.decode().then(() => qr.width)") > 300
        await expect(phone.get_by_role("heading", name="Stand by")).to_be_visible()
        await expect(presenter.locator("#web-viewers")).to_have_text("4")

        for side, model in (("A", "alpha"), ("B", "beta")):
            picker = presenter.get_by_role("region", name=f"Contestant {side}")
            await picker.get_by_label("Source").select_option("mock")
            await picker.get_by_label("Model", exact=True).fill(model)
        await expect(presenter.get_by_label("Blind vote")).to_be_checked()
        await presenter.get_by_label("Vote lasts").fill("600")
        await presenter.get_by_label("Hold until I say run").check()
        await expect(presenter.get_by_label("Hold until I say run")).not_to_be_focused()
        await presenter.keyboard.press("Space")
        await expect(presenter.locator("#next-label")).to_have_text("Run")
        await phase(stage, "ready")
        assert await card_shown(stage, "a") is None
        await presenter.keyboard.press("Space")

        await phone.get_by_role("button", name="B better").tap()
        await expect(phone.locator("#ballot-note")).to_contain_text("You voted: B")
        await phone.get_by_role("button", name="A better").tap()
        await expect(phone.locator("#ballot-note")).to_contain_text("You voted: A")
        await phase(laptop, "voting")
        await laptop.keyboard.press("a")
        await expect(presenter.locator("#ballots")).to_have_text("2 votes in")
        await phone.reload()
        await expect(phone.get_by_role("button", name="A better", pressed=True)).to_be_visible()
        for page in audience:
            await loops(page)
            markup = await page.content()
            assert not any(secret in markup for secret in ("alpha", "beta", "setTimeout", server.token))
            await expect(page.locator("#tally")).to_be_hidden()
        await assert_clean(phone)
        _, green_of_a = await until(lambda: card_shown(stage, "a"))  # each loop begins blank

        await presenter.keyboard.press("Space")
        await expect(corner(stage, "a").locator(".banner")).to_contain_text("2 votes")
        assert await stage.locator("#arena.revealing").count() == 1
        names = {side: await corner(stage, side).locator(".name").text_content() for side in "ab"}
        assert GREENS[names["a"]] == green_of_a
        for page in (*audience, presenter):
            await expect(page.locator("#headline")).to_have_text("A wins")
            await expect(page.locator("#tally li").first).to_have_text("A 2 (100%)")
            await page.evaluate("document.querySelector('#arena').getAnimations({ subtree: true })"
                                ".forEach((animation) => animation.finish())")  # fmt: skip
            await assert_clean(page)

        alpha, beta = sorted("ab", key=names.get)
        assert [await fact(laptop, side, "reasoning") for side in (alpha, beta)] == ["31", "n/a"]
        assert await fact(laptop, alpha, "tokens") == "50"
        assert await fact(laptop, alpha, "cost") == "$0.0002"
        assert await fact(laptop, beta, "estimated cost") == "$0.0053"
        await expect(corner(laptop, "a").locator(".measures")).to_contain_text("Automatic measures")
        measures = (await server.get("/api/duels"))["duels"][0]["corners"]["a"]["measures"]
        assert await fact(laptop, "a", "colours") == str(measures["colours"])
        await expect(presenter.locator("#spend")).to_contain_text("of $10.00")
        await expect(laptop.locator("#own-vote")).to_have_text("You voted: A.")


async def test_composing_shows_counters_then_code_and_a_failure_shows_its_cause(browser, provider, tmp_path):
    thinking, writing = threading.Event(), threading.Event()
    answer = Say(fenced("process.stdout.write('drawn');\nnull.boom;"), reasoning="musings", hold=writing)
    answer.pieces.insert(2, thinking)
    provider.script("alpha", answer)
    async with running(tmp_path, provider.toml()) as server:
        page = await open_page(browser, f"{server.url}/")
        await server.start({"model": "mock/alpha"}, script("let x;\nrequire('child_process');"))
        composer = corner(page, "a").locator(".composer")
        await expect(composer).to_contain_text("Thinking")
        await expect(composer).to_contain_text("1 chunk")
        await expect(corner(page, "b").locator(".card")).to_contain_text("VIOLATION")
        await expect(corner(page, "b").locator(".card .offending")).to_have_text("require('child_process');")
        thinking.set()
        await expect(composer.locator(".code-string")).to_have_text("'drawn'")
        assert "musings" not in await page.content()
        await assert_clean(page)
        writing.set()
        await expect(corner(page, "a").locator(".trouble")).to_contain_text("TypeError")
        await expect(corner(page, "a").locator(".trouble .offending")).to_have_text("null.boom;")
        await expect(composer).to_be_hidden()


async def test_names_prompts_code_and_errors_stay_text_on_every_page(browser, provider, tmp_path):
    markup = "<img src=x id=injected onerror=alert(1)></script><b id=injected>"
    long_name = markup + "W" * 120
    provider.default = Say(fenced(f"process.stdout.write('x');\nthrow new Error('{markup}');"))
    async with running(tmp_path, provider.toml()) as server:
        await server.play({"model": f"mock/{markup}"}, script(flashcards(100), long_name), prompt=markup * 9)
        duel = await server.play(
            {"model": f"mock/{markup}"},
            script(f"// {markup}\n{flashcards(100)}", long_name),
            prompt=markup * 9,
        )
        page = await open_private_page(browser, server, **PHONE)
        for path in ("present", "", "stage?code", f"duels/{duel['id']}"):
            await page.goto(f"{server.url}/{path}")
            await expect(corner(page, "a").locator(".name")).to_have_text(f"mock/{markup}")
            await expect(corner(page, "a").locator(".trouble")).to_contain_text(f"Error: {markup}")
            await expect(corner(page, "a").locator(".marks")).to_contain_text("possible cache")
            await expect(page.locator("#prompt-text")).to_have_text(markup * 9)
            await page.locator("#sources").evaluate("(sources) => { sources.open = true; }")
            await expect(page.locator(".listing").last).to_contain_text(f"// {markup}")
            await page.get_by_role("button", name="Diff").click()
            await expect(page.locator(".line.added").first).to_contain_text(markup)
            await comes_to_frame(page, "b", bool)
            assert await page.locator("#injected").count() == 0
            await assert_clean(page)
        await page.goto(f"{server.url}/duels")
        await expect(page.locator(".duel-card").first).to_contain_text(long_name)
        assert await page.locator("#injected").count() == 0
        await assert_clean(page)


async def test_record_mode_leaves_only_the_panes_and_can_be_transparent(browser, server):
    await server.play(script(flashcards(100)), script(flashcards(200)))
    stage = await open_page(browser, f"{server.url}/stage?record&transparent")
    await comes_to_frame(stage, "b", bool)
    for part in await stage.locator(".marquee, .invite, .notes").all():
        await expect(part).to_be_hidden()
    tube = await corner(stage, "a").locator(".tube").bounding_box()
    assert tube["width"] > 0.46 * stage.viewport_size["width"]
    assert round(tube["width"] / tube["height"], 2) == round(5 / 3, 2)
    assert await corner_alpha(stage) == 0
    await stage.keyboard.press("t")
    assert await corner_alpha(stage) == 255
    assert stage.url.endswith("/stage?record=")


async def corner_alpha(page):
    shot = await page.screenshot(omit_background=True, clip={"x": 0, "y": 0, "width": 1, "height": 1})
    return Image.open(io.BytesIO(shot)).convert("RGBA").getpixel((0, 0))[3]


async def test_a_tournament_puts_its_bracket_on_the_stage_and_the_viewers_page(browser, provider, tmp_path):
    answering = threading.Event()
    provider.default = Say(fenced(flashcards(100)), hold=answering)
    async with running(tmp_path, provider.toml(local=True)) as server:
        presenter = await open_private_page(browser, server, **LAPTOP)
        stage = await open_page(browser, f"{server.url}/stage")
        await presenter.get_by_role("heading", name="Tournament").click()
        await presenter.get_by_label("Entrants").fill("\n".join(f"mock/model-{seed}" for seed in range(16)))
        await presenter.get_by_role("button", name="Estimate the cost").click()
        await presenter.get_by_role("button", name="Start the tournament").click()

        await expect(stage.locator("#bracket .match")).to_have_count(15)
        await phase(presenter, "composing")
        for match in await stage.locator("#bracket .round").first.locator(".match").all():
            await expect(match).to_be_in_viewport(ratio=1)
        await assert_clean(stage)
        answering.set()
        await phase(stage, "voting")
        await expect(stage.locator("#bracket-strip")).to_contain_text("Round of 16")
        await expect(stage.locator("#bracket")).to_be_hidden()
        await stage.keyboard.press("b")
        await expect(stage.locator("#bracket")).to_be_visible()
        await stage.goto(f"{server.url}/")
        await expect(stage.locator("#bracket")).to_contain_text("mock/model-15")
        assert stage.problems == presenter.problems == []
