"""The viewer websockets. aiohttp shakes hands and reads; the hub's fan-out does all the writing."""

import asyncio
import time
from functools import partial
from typing import Literal

from aiohttp import WSMsgType, hdrs, web
from websockets.frames import Opcode

from glyphlive.broadcast.alis import SUBPROTOCOL
from glyphlive.broadcast.feed import Form
from glyphlive.broadcast.frames import WINDOW_BITS, frame
from glyphlive.broadcast.hub import Hub
from glyphlive.broadcast.viewer import Viewer
from glyphlive.duel.records import SIDES, Side
from glyphlive.errors import BadInput
from glyphlive.limits import BACKLOG_BYTES, INBOUND_MESSAGE_BYTES

CLOSE_S = 1.0
INBOUND_MESSAGES_PER_S = 100

Socket = web.WebSocketResponse[Literal[True]]


def routes(hub: Hub) -> list[web.RouteDef]:
    """Call `hub.fanout.close()` on shutdown, or the server waits for its viewers to leave."""
    corners: dict[str, Side | None] = {"/ws": None} | {f"/ws/{side}": side for side in SIDES}
    return [web.get(path, partial(_watch, hub, corner), allow_head=False) for path, corner in corners.items()]


async def _watch(hub: Hub, corner: Side | None, request: web.Request) -> web.StreamResponse:
    socket = web.WebSocketResponse(
        protocols=[SUBPROTOCOL] if corner else [],
        autoping=False,
        timeout=CLOSE_S,
        max_msg_size=INBOUND_MESSAGE_BYTES + 1,  # aiohttp refuses a message of exactly this size
    )
    if not socket.can_prepare(request):
        raise BadInput(f"{request.path} is a websocket. Connect to it with a websocket client.")
    hub.fanout.check_room()
    try:
        await socket.prepare(request)
    except ConnectionError:
        return web.Response()  # it left during the handshake, as many do in a reconnect storm
    if (transport := request.transport) and not transport.is_closing():
        form = Form(corner, _can_share_deflate(socket), pictures=request.query.get("output") != "0")
        with hub.fanout.seat(transport, form, hub.tick()) as viewer:
            await _listen(socket, viewer)
        transport.abort()  # a polite close would wait for a viewer who may never read again
    return socket


def _can_share_deflate(socket: Socket) -> bool:
    """Every browser can. A client that asked for a small window, or none, gets plain frames."""
    agreed = socket.headers.get(hdrs.SEC_WEBSOCKET_EXTENSIONS, "")
    return socket.compress == WINDOW_BITS and "server_no_context_takeover" not in agreed


async def _listen(socket: Socket, viewer: Viewer) -> None:
    """Viewers have nothing to say but pings and pongs. One who chatters is read slowly."""
    second, heard = 0, 0
    async for message in socket:
        now = time.monotonic()
        if message.type is WSMsgType.PONG:
            viewer.hear_pong(message.data, now)
        elif message.type is WSMsgType.PING and viewer.backlog_bytes() < BACKLOG_BYTES:
            viewer.write(frame(Opcode.PONG, message.data))
        second, heard = int(now), heard + 1 if int(now) == second else 1
        if heard > INBOUND_MESSAGES_PER_S:
            await asyncio.sleep(1 / INBOUND_MESSAGES_PER_S)
