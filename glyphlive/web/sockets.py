"""The viewer websockets. Once a handshake is agreed, the socket leaves aiohttp for the hub's fan-out."""

import asyncio
from functools import partial

from aiohttp import web
from websockets.datastructures import Headers
from websockets.exceptions import InvalidHandshake
from websockets.extensions.permessage_deflate import PerMessageDeflate, ServerPerMessageDeflateFactory
from websockets.http11 import Request
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from glyphlive.broadcast.alis import SUBPROTOCOL
from glyphlive.broadcast.feed import Form
from glyphlive.broadcast.frames import WINDOW_BITS
from glyphlive.broadcast.hub import Hub
from glyphlive.duel.records import SIDES, Side
from glyphlive.errors import BadInput, Unavailable

JOINS_PER_TURN = 16  # of the event loop, so that the show goes on between them in a reconnect storm

# We keep no window for what a viewer says, and never use the compressor that an agreement comes with.
_DEFLATE = ServerPerMessageDeflateFactory(client_no_context_takeover=True, compress_settings={"memLevel": 1})
_HANDSHAKE_HEADERS = ("connection", "upgrade", "sec-websocket-")


def routes(hub: Hub) -> list[web.RouteDef]:
    corners: dict[str, Side | None] = {"/ws": None} | {f"/ws/{side}": side for side in SIDES}
    door = asyncio.Semaphore(JOINS_PER_TURN)
    return [
        web.get(path, partial(_watch, hub, door, corner), allow_head=False)
        for path, corner in corners.items()
    ]


async def _watch(
    hub: Hub, door: asyncio.Semaphore, corner: Side | None, request: web.Request
) -> web.Response:
    async with door:
        _seat(hub, corner, request)
        await asyncio.sleep(0)
    return web.Response()  # goes nowhere


def _seat(hub: Hub, corner: Side | None, request: web.Request) -> None:
    acceptance, deflate = _shake_hands(request, Subprotocol(SUBPROTOCOL) if corner else None)
    hub.fanout.check_room()
    if (transport := request.transport) and not transport.is_closing():  # many leave in a reconnect storm
        try:
            sock = transport.get_extra_info("socket").dup()
        except OSError as error:
            raise Unavailable(f"This server cannot take another viewer: {error.strerror}.") from error
        transport.abort()  # closes only aiohttp's descriptor
        form = Form(corner, deflate, pictures=request.query.get("output") != "0")
        hub.fanout.seat(sock, acceptance, form, hub.tick())


def _shake_hands(request: web.Request, ours: Subprotocol | None) -> tuple[bytes, bool]:
    """The HTTP response, and whether the client can read the shared deflate stream, as every browser can."""
    protocol = ServerProtocol(
        extensions=[_DEFLATE], select_subprotocol=lambda _, offered: ours if ours in offered else None
    )
    headers = [item for item in request.headers.items() if item[0].lower().startswith(_HANDSHAKE_HEADERS)]
    try:
        response = protocol.accept(Request(request.path, Headers(headers)))
        if protocol.handshake_exc:
            raise protocol.handshake_exc
    except InvalidHandshake:
        raise BadInput(f"{request.path} is a websocket. Connect to it with a websocket client.") from None
    return response.serialize(), any(
        agreed.local_max_window_bits == WINDOW_BITS and not agreed.local_no_context_takeover
        for agreed in protocol.extensions
        if isinstance(agreed, PerMessageDeflate)
    )
