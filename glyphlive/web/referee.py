"""The socket on which a presenter's page referees: a case goes down, and its report comes back."""

import asyncio

import msgspec
from aiohttp import WSMsgType, web

from glyphlive.errors import Unavailable
from glyphlive.shader.referee import Referee
from glyphlive.shader.ruling import REPORT_BYTES, Case


def routes(referee: Referee) -> list[web.RouteDef]:
    async def volunteer(request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(max_msg_size=REPORT_BYTES, heartbeat=20, timeout=1, compress=False)
        await socket.prepare(request)
        page = _Page(socket)
        with referee.volunteering(page.report):
            await page.listen()
        return socket

    return [web.get("/api/referee", volunteer)]


class _Page:
    def __init__(self, socket: web.WebSocketResponse) -> None:
        self._socket = socket
        self._reports: asyncio.Queue[str | None] = asyncio.Queue()  # None: the page has gone
        self._owed = 0

    async def listen(self) -> None:
        try:
            async for message in self._socket:
                if message.type is not WSMsgType.TEXT or self._reports.qsize() >= self._owed:
                    break
                self._reports.put_nowait(message.data)
        finally:
            self._reports.put_nowait(None)

    async def report(self, case: Case) -> str:
        """The page answers in order, so reports on cases that were abandoned come first, and are dropped."""
        gone = Unavailable("The page that was refereeing closed. Open /present and run the duel again.")
        self._owed += 1
        try:
            await self._socket.send_frame(msgspec.json.encode(case), WSMsgType.TEXT)
        except ConnectionError as error:
            raise gone from error
        while (report := await self._reports.get()) is not None:
            self._owed -= 1
            if not self._owed:
                return report
        raise gone
