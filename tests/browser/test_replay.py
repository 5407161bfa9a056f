"""A duel's permalink, and the history."""

import hashlib

from PIL import Image
from playwright.async_api import expect

from glyphlive.terminal.cast import decode_cast
from glyphlive.terminal.frames import frames
from tests.support.arena import SHADES_A_FRAME, card_shown, comes_to_frame, flashcard_pair, flashcards, loops
from tests.support.browser import LAPTOP, assert_clean, open_page
from tests.support.server import script


async def replaying(browser, server, duel, query="?t=0"):
    page = await open_page(browser, f"{server.url}/duels/{duel['id']}{query}", **LAPTOP)
    await page.wait_for_selector("#corners[aria-busy=false]")
    return page


async def after(page, key):
    await page.keyboard.press(key)
    await page.evaluate("new Promise(requestAnimationFrame)")
    return await card_shown(page, "a")


async def download(page, group, name):
    async with page.expect_download() as downloading:
        await page.get_by_role("group", name=f"Download {group}", exact=True).get_by_text(name).click()
    return await downloading.value


async def test_stepping_seeking_linking_and_downloading(browser, server):
    duel = await server.play(script(flashcards(100)), script("// draws nothing"))
    cast = decode_cast(await server.download(f"/api/duels/{duel['id']}/a.cast"))
    drawn = list(frames(cast.events))
    assert len(cast.events) > len(drawn), "each frame should take several reads of the PTY"
    page = await replaying(browser, server, duel)

    forward = [await after(page, ".") for _ in drawn]
    assert forward[-1] == (12, 100) and {card[0] for card in forward if card} == set(range(1, 13))
    await expect(page.locator("#readout")).to_contain_text(f"{drawn[-1][0]:.2f}"[:-1])
    assert [await after(page, ",") for _ in drawn[1:]] == forward[-2::-1]

    seventh_s = max(t for (t, _), card in zip(drawn, forward, strict=True) if card == (7, 100))
    await page.get_by_label("Seconds into the duel").fill(f"{seventh_s + 0.001:.3f}".rstrip("0"))
    await comes_to_frame(page, "a", lambda frame: frame == 7)
    await page.get_by_role("button", name="Link to this moment").click()
    await page.reload()
    await page.wait_for_selector("#corners[aria-busy=false]")
    assert await after(page, "Shift") == (7, 100)

    with Image.open(await (await download(page, "A", "This frame")).path()) as frame:
        assert (frame.size, frame.getpixel((600, 360))[:3]) == ((1200, 720), (7 * SHADES_A_FRAME, 100, 0))
    saved = await download(page, "A", "Cast")
    assert saved.suggested_filename.startswith("glyph-A-")
    output = "".join(text for _, text in decode_cast((await saved.path()).read_bytes()).events)
    assert hashlib.sha256(output.encode()).hexdigest() == duel["corners"]["a"]["sha256"]
    assert (await (await download(page, "A", "Script")).path()).read_text() == flashcards(100)
    with Image.open(await (await download(page, "Both", "GIF")).path()) as gif:
        assert gif.n_frames > 1

    await page.keyboard.press("Space")
    await loops(page)
    await page.get_by_label("Loop").uncheck()
    await page.get_by_label("Speed").select_option("4×")
    await expect(page.locator("#play")).to_have_text("Play")
    assert await after(page, "Shift") == (12, 100)
    await assert_clean(page)


async def test_the_diff_marks_tokens_and_folds_what_is_the_same(browser, server):
    lines = [f"var v{number} = {number};" for number in range(1000)]
    changed = [*lines[:900], "var v900 = 'other';", *lines[901:]]
    duel = await server.play(script("\n".join(lines)), script("\n".join(changed)))
    page = await replaying(browser, server, duel)
    await page.get_by_role("button", name="Diff").click()
    await expect(page.locator(".pair del")).to_have_text("900")
    assert "".join(await page.locator(".pair ins").all_text_contents()) == "'other'"
    await expect(page.locator(".pair")).to_have_count(5)
    await page.get_by_role("button", name="97 lines the same").click()
    await expect(page.locator(".pair")).to_have_count(102)
    await page.get_by_label("Inline").check()
    await expect(page.locator(".pair")).to_have_count(0)
    await expect(page.locator(".removed + .added.line")).to_have_text("var v900 = 'other';")
    await assert_clean(page)


async def test_output_that_abuses_a_terminal_reaches_nothing_and_stalls_nothing(browser, server):
    abuse = r"'\x1b]0;owned\x07\x1b]8;;https://example.com\x07\x1b[6n' + 'x\x1b[2000000000b\x1b[2000000000S'"
    abuser = script(f"process.stdout.write(({abuse}).repeat(50));\n{flashcards(100, frames=2)}")
    page = await replaying(browser, server, await server.play(abuser, script("0")), "?t=9")
    await comes_to_frame(page, "a", lambda frame: frame == 2)
    assert "owned" not in await page.title()
    assert page.problems == []


async def test_the_history_is_paged_and_filtered_and_a_missing_duel_says_so(browser, server):
    a, b = flashcard_pair(frames=2)
    for name in ("first", "second", "third"):
        await server.play({**a, "name": name}, b)
    page = await open_page(browser, f"{server.url}/duels?limit=2")
    captions = page.locator("figure[data-side=a] figcaption")
    await expect(captions).to_have_text(["A third", "A second"])
    assert await page.locator(".still img").first.evaluate("(still) => still.decode().then(() => true)")
    await page.get_by_role("link", name="Older").click()
    await expect(captions).to_have_text(["A first"])
    await page.get_by_label("Contestant").fill("second")
    await page.keyboard.press("Enter")
    await expect(captions).to_have_text(["A second"])
    await assert_clean(page)
    await page.goto(f"{server.url}/duels/0123456789ab")
    await expect(page.locator("#missing")).to_contain_text("There is no such duel")
