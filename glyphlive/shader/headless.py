"""The referee's one page, in a headless browser. Its files come down the pipe, not from a server."""

import asyncio
import base64
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

import msgspec

from glyphlive.assets import STATIC
from glyphlive.errors import Unavailable
from glyphlive.shader.chromium import run_chromium
from glyphlive.shader.devtools import DevTools, Fields
from glyphlive.shader.ruling import Case

START_S = 60
_ORIGIN = "https://referee.invalid"  # WebGPU wants a secure context, and this name can never resolve
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript"}
_POLICY = "default-src 'none'; script-src 'self'"
_PING_S = 5
_JUDGE = """{
  const pulse = setInterval(() => console.debug("alive"), 250);
  import("./js/shader/judge.js").then(({ judge }) => judge(%s)).finally(() => clearInterval(pulse));
}"""


class HeadlessPage:
    def __init__(self, devtools: DevTools, session: str) -> None:
        self._devtools = devtools
        self._session = session

    async def responds(self) -> bool:
        try:
            await asyncio.wait_for(self.evaluate("0"), _PING_S)
        except (Unavailable, TimeoutError):
            return False
        return True

    async def report(self, case: Case) -> str:
        """Raises TimeoutError if the page freezes, and with it the watchdog that it keeps."""
        silence_s = case.allowance.stall_s + _PING_S
        now = asyncio.get_running_loop().time
        async with asyncio.timeout(silence_s) as frozen:
            self._devtools.handlers["Runtime.consoleAPICalled"] = lambda _: frozen.reschedule(
                now() + silence_s
            )
            try:
                return await self.evaluate(_JUDGE % msgspec.json.encode(case).decode())
            finally:
                del self._devtools.handlers["Runtime.consoleAPICalled"]

    async def evaluate(self, expression: str) -> str:
        answer = await self._devtools.call(
            "Runtime.evaluate", self._session, expression=expression, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in answer:
            raise Unavailable(f"The referee's page failed: {answer['result'].get('description')}")
        return str(answer["result"].get("value"))


@contextlib.asynccontextmanager
async def open_headless(program: str) -> AsyncIterator[HeadlessPage]:
    """Raises Unavailable if the browser does not start. Leaving kills it."""
    async with contextlib.AsyncExitStack() as stack:
        try:
            async with asyncio.timeout(START_S):
                page = await _open_page(await stack.enter_async_context(run_chromium(program)))
        except TimeoutError as error:
            raise Unavailable(f"{program} did not start within {START_S} s.") from error
        yield page


async def _open_page(devtools: DevTools) -> HeadlessPage:
    paths = [STATIC / "referee.html", *(STATIC / "js" / "shader").glob("*.js")]
    files = {f"{_ORIGIN}/{path.relative_to(STATIC)}": path for path in paths}
    devtools.handlers["Fetch.requestPaused"] = lambda paused: _answer(devtools, paused, files)
    devtools.handlers["Inspector.targetCrashed"] = _crashed
    await devtools.call("Fetch.enable")  # on the browser itself, so that workers are covered too
    target = await devtools.call("Target.createTarget", url="about:blank")
    attached = await devtools.call("Target.attachToTarget", targetId=target["targetId"], flatten=True)
    session = attached["sessionId"]
    await devtools.call("Page.navigate", session, url=f"{_ORIGIN}/referee.html")
    await devtools.call("Runtime.enable", session)
    return HeadlessPage(devtools, session)


def _answer(devtools: DevTools, paused: Fields, files: dict[str, Path]) -> None:
    path = files.get(paused["request"]["url"])
    if path is None:
        devtools.send("Fetch.failRequest", requestId=paused["requestId"], errorReason="BlockedByClient")
        return
    headers = {"Content-Type": _MEDIA_TYPES[path.suffix], "Content-Security-Policy": _POLICY}
    devtools.send(
        "Fetch.fulfillRequest",
        requestId=paused["requestId"],
        responseCode=200,
        responseHeaders=[{"name": name, "value": value} for name, value in headers.items()],
        body=base64.b64encode(path.read_bytes()).decode(),
    )


def _crashed(_: Fields) -> None:
    raise Unavailable("The referee's page crashed, perhaps for want of memory.")
