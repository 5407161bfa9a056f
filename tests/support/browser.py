"""The system's Chromium, through Playwright, with what every page test checks."""

import shutil
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright

AXE = Path(__file__).parents[2] / "static/node_modules/axe-core/axe.min.js"
MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
FLAGS = [
    "--disable-quic",
    "--enable-unsafe-swiftshader",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
]
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
LAPTOP = {"viewport": {"width": 1440, "height": 900}}
PROJECTOR = {"viewport": {"width": 1920, "height": 1080}}
_ANIMATIONS_ENDED = """() => document.getAnimations().every(
  (it) => it.playState !== "running" || it.effect.getTiming().iterations === Infinity)"""


@asynccontextmanager
async def chromium():
    found = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome", MAC_CHROME])), None
    )
    assert found, "The browser tests need Chromium or Chrome. `make test` installs it."
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=found, args=FLAGS)
        try:
            yield browser
        finally:
            await browser.close()


async def open_page(browser, url, **context_options):
    """A page with its own cookies. `page.problems` collects console errors and requests to other origins."""
    origin = "/".join(url.split("/")[:3])
    page = await (await browser.new_context(**context_options)).new_page()
    page.set_default_timeout(60_000)
    page.problems = []
    page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    page.on(
        "request",
        lambda request: (
            request.url.startswith((origin, "blob:", "data:")) or page.problems.append(request.url)
        ),
    )
    await page.goto(url)
    return page


async def open_private_page(browser, server, name="present", **context_options):
    """Signs in as the presenter's link does."""
    return await open_page(browser, f"{server.url}/{name}?token={server.token}", **context_options)


async def assert_clean(page):
    """No console error or foreign request so far; no serious axe finding and no sideways scroll now."""
    if findings := await serious_axe_findings(page):  # text that is fading in or out has low contrast
        await page.wait_for_function(_ANIMATIONS_ENDED)
        findings = await serious_axe_findings(page)
    assert findings == [], f"{page.url}: {findings}"
    assert await page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
    assert page.problems == [], page.problems


async def serious_axe_findings(page):
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(AXE.read_text())
    # Preloading would copy the style sheets inline, which the pages' policy refuses.
    options = {"resultTypes": ["violations"], "preload": False}
    violations = await page.evaluate("(options) => axe.run(options).then((run) => run.violations)", options)
    return [
        (violation["id"], [node["html"][:200] for node in violation["nodes"]])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]
