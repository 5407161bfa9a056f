"""The pane and the in-page referee, in a viewer's real browser."""

import asyncio
import io

import pytest
import pytest_asyncio
from aiohttp import web
from aiohttp.test_utils import TestServer
from PIL import Image

from glyphlive.assets import STATIC
from glyphlive.errors import Unavailable
from glyphlive.shader.footage import Footage, encode_footage
from glyphlive.shader.referee import Referee
from glyphlive.web.referee import routes
from tests.shader.samples import BRIEF, KINDS, gauge, shader
from tests.shader.test_footage import picture
from tests.support.browser import chromium, open_page
from tests.support.server import until

pytestmark = pytest.mark.asyncio(loop_scope="module")

FOOTAGE = Footage(100, 60, [0, 2], [picture(colour, (100, 60)) for colour in ("red", "lime")])
PAGE = """<!doctype html><link rel="icon" href="data:,"><link rel="stylesheet" href="static/css/shader.css">
<div id="host" style="width: 200px; height: 120px"></div>
<script type="module">
  import { ShaderPane } from "./static/js/shader/pane.js";
  const pane = new ShaderPane(host);
  window.second = 1;
  window.savedColour = async () => {
    const picture = await pane.snapshot(), brush = new OffscreenCanvas(1, 1).getContext("2d");
    brush.drawImage(picture, -Math.round(picture.width / 4), -Math.round(picture.height / 4));
    return [...brush.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  };
  window.show = ([id, kind, a]) => pane.show({ id, kind, take: 1, corners: { a } }, "a");
  (function loop() { pane.draw(second); requestAnimationFrame(loop); })();
</script>"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_browser():
    async with chromium() as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def page(shared_browser, tmp_path):
    async def index(_):
        return web.Response(text=PAGE, content_type="text/html")

    async def frames(_):
        return web.Response(body=encode_footage(FOOTAGE))

    referee = Referee(str(tmp_path / "absent"), BRIEF)
    app = web.Application()
    app.add_routes([web.get("/", index), web.get("/api/duels/kept/a.frames", frames), *routes(referee)])
    app.router.add_static("/static", STATIC)
    async with referee, TestServer(app) as server:
        page = await open_page(shared_browser, str(server.make_url("/")), device_scale_factor=2)
        page.referee = referee
        yield page
        await page.context.close()


async def show(page, kind="glsl", duel_id="kept", **corner):
    await page.evaluate("(duel) => show(duel)", [duel_id, kind, {"status": "OK", "recorded": True, **corner}])


async def comes_to_show(page, *colour):
    """Waits for the pixel a quarter of the way across and down, as the viewer's screen has it."""

    async def shows():
        shot = await page.screenshot(clip={"x": 8 + 50, "y": 8 + 30, "width": 1, "height": 1})
        return Image.open(io.BytesIO(shot)).getpixel((0, 0))[:3] == pytest.approx(colour, abs=6)

    await until(shows)
    assert await page.evaluate("savedColour()") == pytest.approx(colour, abs=6)


async def falls_back(page, reason):
    await page.wait_for_selector(f"[data-mode=footage] :text('{reason}')")
    await comes_to_show(page, 255, 0, 0)


@pytest.mark.parametrize("kind", KINDS)
async def test_a_live_shader_follows_the_clock_that_it_is_given(page, kind):
    await show(page, kind, code=gauge(kind), playable=True)
    for second, blue in ((1, 51), (4, 204), (7, 102)):
        await page.evaluate(f"second = {second}")
        await comes_to_show(page, 64, 64, blue)
    assert page.problems == []


async def test_pixels_start_few_grow_to_the_pixel_ratio_stop_at_the_cap_and_shrink_when_slow(page):
    sizes = await page.evaluate("""async () => {
      const { Governor } = await import("./static/js/shader/governor.js");
      const governor = new Governor();
      const after = (frameMs, width) => {
        for (let frame = 0; frame < 60; frame++) governor.fit(width, width * 0.6), governor.record(frameMs);
        return [governor.fit(width, width * 0.6).width, governor.hopeless];
      };
      const first = governor.fit(1000, 600).width;
      return [first, after(5, 1000), after(5, 8000), after(60, 1000), after(900, 1000)];
    }""")
    assert sizes == [160, [1000, False], [1920, False], [160, False], [160, True]]
    await page.evaluate("host.style = 'width: 50px; height: 30px'")
    await show(page, code=gauge("glsl"), playable=True)
    await page.wait_for_function("document.querySelector('canvas').width === 100")


async def test_a_secret_or_heavy_shader_is_shown_as_footage_with_the_reason(page):
    await show(page, code=None)
    await falls_back(page, "secret until the reveal")
    await page.evaluate("second = 3")
    await comes_to_show(page, 0, 255, 0)
    await page.evaluate("second = 0")
    await show(page, code=gauge("glsl"), playable=False)
    await falls_back(page, "too heavy")
    await show(page, duel_id="missing")
    await page.wait_for_selector("[data-mode=black] :text('did not load')")


async def test_a_browser_without_webgpu_is_shown_footage_and_told_why(page):
    await page.evaluate("delete Navigator.prototype.gpu")
    await show(page, "wgsl", code=gauge("wgsl"), playable=True)
    await falls_back(page, "has no WebGPU")


async def test_a_shader_that_lost_its_context_is_never_run_again(page):
    await show(page, code=gauge("glsl"), playable=True)
    await comes_to_show(page, 64, 64, 51)
    context = "document.querySelector('canvas').getContext('webgl2')"
    await page.evaluate(f"{context}.getExtension('WEBGL_lose_context').loseContext()")
    await falls_back(page, "GPU was reset")
    await show(page, code=shader("glsl", "1.0"), playable=True)
    await comes_to_show(page, 255, 255, 255)
    await show(page, code=gauge("glsl"), playable=True)
    await falls_back(page, "GPU was reset")


async def test_many_duels_do_not_use_up_the_browsers_contexts(page):
    warnings = []
    page.on("console", lambda message: warnings.append(message.text))
    for number in range(20):
        await show(page, duel_id=str(number), code=gauge("glsl"), playable=True)
    await comes_to_show(page, 64, 64, 51)
    assert not any("Too many" in warning for warning in warnings)


async def test_a_failed_corner_is_black_with_its_log_as_text(page):
    log = "ERROR: 0:2: '<img src=x>' : syntax error\n  ^\n"
    await show(page, status="COMPILE_ERROR", code="nonsense", log=log, recorded=False)
    assert await page.text_content(".shader-log") == log
    assert await page.locator("canvas, img").count() == 0


async def test_the_presenters_page_referees_only_when_allowed_and_only_while_open(page):
    referee = page.referee
    await page.evaluate("""import("./static/js/shader/volunteer.js").then(
      ({ volunteer }) => void (window.withdraw = volunteer((state) => (window.state = state))))""")
    await page.wait_for_function("state === 'ready'")
    with pytest.raises(Unavailable, match="need a referee"):
        await referee.judge("glsl", "")

    referee.page_allowed = True
    abandoned = asyncio.create_task(referee.judge("glsl", gauge("glsl")))
    await page.wait_for_function("state === 'judging'")
    abandoned.cancel()
    assert "iTime" in (await referee.judge("glsl", shader("glsl", "iTime"))).log
    assert (await referee.judge("wgsl", gauge("wgsl"))).status == "OK"

    await page.evaluate("void (window.Worker = class { postMessage() { withdraw(); } })")
    with pytest.raises(Unavailable, match="closed"):
        await referee.judge("glsl", gauge("glsl"))
    assert "none is open" in referee.problem()
