"""Reads a page's two screens by their pixels, and stands between a page and its server."""

import asyncio
import re
from contextlib import asynccontextmanager, suppress

from tests.support.server import script, until

SHADES_A_FRAME = 4
_MIDDLE_PIXEL = """(canvas) =>
  [...canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data].slice(0, 3)"""


def flashcards(green, frames=12, every_ms=100):
    """Code whose frame N, from 1, fills the screen with a red that tells N and a green that tells whose."""
    return (
        f"let n = 0;\n(function draw() {{\n"
        f"  const paper = `\\x1b[48;2;${{++n * {SHADES_A_FRAME}}};{green};0m`;\n"
        f"  process.stdout.write('\\x1b[H' + (paper + ' ').repeat(3000));\n"
        f"  if (n < {frames}) setTimeout(draw, {every_ms});\n}})();"
    )


def flashcard_pair(**timing):
    return script(flashcards(100, **timing), "left"), script(flashcards(200, **timing), "right")


def corner(page, side):
    return page.locator(f".corner[data-side={side}]")


async def card_shown(page, side):
    """The frame's number and its green, or None while the screen is blank."""
    red, green, blue = await corner(page, side).locator("canvas").evaluate(_MIDDLE_PIXEL)
    return (red // SHADES_A_FRAME, green) if green and not blue else None


async def comes_to_frame(page, side, wanted):
    """Waits for a frame whose number passes the test `wanted`, and gives the number."""

    async def shown():
        card = await card_shown(page, side)
        return card and wanted(card[0]) and card[0]

    return await until(shown)


async def loops(page, side="a"):
    """Waits until the picture has gone forward, and then back."""
    late = await comes_to_frame(page, side, lambda frame: frame > 5)
    await comes_to_frame(page, side, lambda frame: frame < late)


async def frames_over(page, side, refreshes):
    """The different frames that are shown over some refreshes of the display."""
    seen = set()
    for _ in range(refreshes):
        await page.evaluate("new Promise(requestAnimationFrame)")
        seen.add(await card_shown(page, side))
    return seen


async def phase(page, name):
    await page.wait_for_selector(f"#arena[data-phase={name}]")


class Relay:
    """A proxy that serves the show under /show/ and nowhere else, and whose line can be cut."""

    def __init__(self, server):
        self._port = int(server.url.rpartition(":")[2])
        self._lines = {}
        self.up = True
        self.paths = []

    def cut(self):
        self.up = False
        for writer in self._lines.values():
            writer.transport.abort()

    async def hang_up(self):
        self.cut()
        await asyncio.gather(*self._lines)

    async def connect(self, reader, writer):
        if not self.up:
            return writer.close()
        self._lines[asyncio.current_task()] = writer
        answers, upstream = await asyncio.open_connection("127.0.0.1", self._port)
        await asyncio.gather(_pipe(reader, upstream, self._strip_prefix), _pipe(answers, writer, bytes))
        return None

    def _strip_prefix(self, data):
        if not (request := re.match(rb"[A-Z]+ (/\S*) HTTP/1.1\r\n", data)):
            return data
        self.paths.append(request[1].decode())
        inner = request[1].removeprefix(b"/show") if request[1].startswith(b"/show/") else b"/outside"
        return data[: request.start(1)] + inner + data[request.end(1) :]


async def _pipe(reader, writer, rewrite):
    with suppress(ConnectionError):
        while (data := await reader.read(65_536)) and not writer.is_closing():
            writer.write(rewrite(data))
            await writer.drain()
    writer.close()


@asynccontextmanager
async def relayed(server):
    relay = Relay(server)
    listener = await asyncio.start_server(relay.connect, "127.0.0.1", 0)
    relay.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/show"
    try:
        yield relay
    finally:
        listener.close()
        await relay.hang_up()
