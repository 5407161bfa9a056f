"""The viewer's page on a real network: late, cut off, hidden, capped, under a sub-path and on an edge."""

from playwright.async_api import expect

from tests.support.arena import (
    card_shown,
    comes_to_frame,
    flashcard_pair,
    frames_over,
    loops,
    phase,
    relayed,
)
from tests.support.browser import PHONE, assert_clean, open_page
from tests.support.bus import broker, ready, relaying
from tests.support.server import running, until

SET_HIDDEN = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


async def watching(browser, url, **options):
    page = await open_page(browser, url, **options)
    await page.wait_for_selector("#link[data-state=online]")
    return page


def casts_asked(relay):
    return [path for path in relay.paths if path.endswith(".cast")]


async def test_the_page_says_when_it_is_offline_keeps_its_picture_and_comes_back(browser, server):
    async with relayed(server) as relay:
        page = await watching(browser, f"{relay.url}/")
        await server.play(*flashcard_pair())
        await phase(page, "done")
        relay.cut()
        await expect(page.get_by_role("status").first).to_have_text("Offline, reconnecting…")
        await loops(page)
        await server.play(*reversed(flashcard_pair()), prompt="Held while it was away")
        assert (await card_shown(page, "a") or (0, 100))[1] == 100
        relay.up = True
        await expect(page.locator("#prompt-text")).to_have_text("Held while it was away")
        await loops(page)
        assert (await until(lambda: card_shown(page, "a")))[1] == 200


async def test_a_capped_viewer_loops_its_own_frames_and_only_a_latecomer_downloads(browser, server):
    await server.call("PUT", "/api/presenter/settings", {"bandwidth_mbit": 0.02})
    async with relayed(server) as relay:
        page = await watching(browser, f"{relay.url}/")
        kinds = []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda text: kinds.append(text[:20])))
        await page.reload()
        await page.wait_for_selector("#link[data-state=online]")
        await server.start(*flashcard_pair(frames=40, every_ms=60), blind=True, vote_s=600)
        await phase(page, "voting")
        await loops(page)
        await loops(page)
        assert any("keyframe" in kind for kind in kinds)
        assert casts_asked(relay) == []
        await page.reload()
        await loops(page)
        assert len(casts_asked(relay)) == 2


async def test_a_hidden_tab_and_a_voter_without_pictures_are_sent_no_output(browser, server):
    async with relayed(server) as relay:
        hidden = await watching(browser, f"{relay.url}/")
        await hidden.evaluate(SET_HIDDEN, True)
        voter = await watching(browser, f"{relay.url}/?vote", **PHONE)
        await until(lambda: relay.paths.count("/show/ws?output=0") == 2)
        duel_id = await server.start(*flashcard_pair(), blind=True, vote_s=600)
        await voter.get_by_role("button", name="Both bad").tap()
        await expect(voter.locator("#ballot-note")).to_contain_text("You voted: Both bad")
        await expect(voter.locator(".tube").first).to_be_hidden()
        await assert_clean(voter)
        await phase(hidden, "voting")
        assert (await card_shown(hidden, "a"), casts_asked(relay)) == (None, [])
        await hidden.evaluate(SET_HIDDEN, False)
        await loops(hidden)
        assert (await server.act(duel_id, "reveal"))["votes"]["both_bad"] == 1


async def test_reduced_motion_starts_on_a_still_frame(browser, server):
    page = await watching(browser, f"{server.url}/", reduced_motion="reduce")
    duel = await server.play(*flashcard_pair())
    await phase(page, "done")
    for play in ("#pause", "#play"):
        await page.wait_for_selector("#corners:not([aria-busy=true])")
        await comes_to_frame(page, "a", bool)
        assert len(await frames_over(page, "a", 15)) == 1
        await page.locator(play, has_text="Play").click()
        await loops(page)
        await page.goto(f"{server.url}/duels/{duel['id']}")


async def test_batches_are_played_at_their_own_pace_behind_a_buffer_that_adapts(browser, server):
    page = await open_page(browser, f"{server.url}/duels")
    prompt, batched, recovered, worst = await page.evaluate("""async () => {
      const { JitterBuffer } = await import("./static/js/live/clock.js");
      const buffer = new JitterBuffer();
      let nowS = 0;
      const after = (seconds, lateS) => {
        for (const end = nowS + seconds; nowS < end; nowS += 0.1) buffer.hear(nowS - lateS, nowS);
        return buffer.delayS;
      };
      return [after(1, 0.002), after(0.1, 0.125), after(3, 0.002), after(1, 30)];
    }""")
    assert prompt < 0.05 and 0.125 < batched < 0.2 and recovered < 0.05 and worst == 1


async def test_every_page_works_under_a_sub_path(browser, server):
    async with relayed(server) as relay:
        page = await open_page(browser, f"{relay.url}/present?token={server.token}")
        await expect(page).to_have_url(f"{relay.url}/present")
        await server.play(*flashcard_pair())
        await page.get_by_role("button", name="Rerun same code").click()
        await expect(page.locator("#duel-marks")).to_contain_text("rerun")
        await phase(page, "done")
        await page.get_by_role("link", name="Live", exact=True).click()
        await page.get_by_role("link", name="Replay and downloads").click()
        await loops(page)
        await page.get_by_role("link", name="Duels").click()
        await page.locator(".still img").first.evaluate("(still) => still.decode()")
        await page.get_by_role("link", name="Stage").click()
        await loops(page)
        assert page.problems == []
        assert [path for path in relay.paths if not path.startswith("/show/")] == []


async def test_an_edge_serves_the_show_the_vote_and_the_replay(browser, tmp_path):
    async with (
        broker(tmp_path / "nats") as nats,
        running(tmp_path / "origin", bus=nats.url) as origin,
        relaying(tmp_path / "edge", nats.url) as edge,
    ):
        await until(lambda: ready(edge))
        page = await watching(browser, f"{edge.url}/")
        duel_id = await origin.start(*flashcard_pair(), blind=True, vote_s=600)
        await page.get_by_role("button", name="B is better").click()
        await expect(page.locator("#ballot-note")).to_contain_text("You voted: B")
        await origin.act(duel_id, "reveal")
        await expect(page.locator("#headline")).to_have_text("B wins")
        await expect(page.get_by_role("link", name="Present")).to_be_hidden()
        await page.get_by_role("link", name="Replay and downloads").click()
        await loops(page)
        await page.goto(f"{edge.url}/stage")
        await loops(page)
        assert page.problems == []


async def test_both_screens_and_the_ballot_are_in_view_together_at_every_size(browser, server):
    await server.start(*flashcard_pair(frames=2), blind=True, vote_s=600)
    page = await open_page(browser, f"{server.url}/")
    await phase(page, "voting")
    for width, height in ((360, 640), (390, 664), (844, 360), (768, 1000), (1366, 650), (1920, 950)):
        await page.set_viewport_size({"width": width, "height": height})
        a, b, ballot = [await part.bounding_box() for part in await page.locator(".tube, #ballot").all()]
        assert a["width"] == b["width"] > 250
        assert b["y"] + b["height"] <= ballot["y"] <= height - ballot["height"], (width, height)
