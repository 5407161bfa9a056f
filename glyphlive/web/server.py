"""The HTTP server: the rules that every route shares, and one shape for every error."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from glyphlive import limits
from glyphlive.errors import BadInput, GlyphError, TooLarge
from glyphlive.web.bodies import json_reply
from glyphlive.web.guards import Site

SHUTDOWN_S = 0.5
IDLE_CONNECTION_S = 75

_MALFORMED = (HttpProcessingError, web.RequestPayloadError)

log = logging.getLogger(__name__)
# A client's fault is not logged: anybody could fill the log, and the request's line may hold a token.
_protocol_log = log.getChild("protocol")
_protocol_log.addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], (*_MALFORMED, ConnectionError)))
)


@asynccontextmanager
async def serve_web(
    sock: socket.socket, site: Site, routes: Iterable[web.AbstractRouteDef]
) -> AsyncIterator[None]:
    @web.middleware
    async def common(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            site.check_host(request)
            if request.body_exists:
                await _receive_body(request)
            response = await handler(request)
        except GlyphError as error:
            response = _error(error.http_status, error.code, str(error))
        except web.HTTPError as error:
            response = _error(error.status, error.reason.lower().replace(" ", "_"), f"{error.reason}.")
        except (web.HTTPException, ConnectionError):
            raise
        except Exception:
            log.exception("%s %s failed", request.method, request.match_info.route.resource)
            response = _error(500, "internal", "Something went wrong in the server. Its log has the details.")
        if not response.prepared:
            response.headers.setdefault("X-Content-Type-Options", "nosniff")
            response.headers.setdefault("Cache-Control", "no-store")
        return response

    app = web.Application(middlewares=[common], client_max_size=limits.REQUEST_BYTES)
    app.add_routes(routes)
    # No access log: the presenter's link carries the token.
    runner = web.AppRunner(
        app,
        access_log=None,
        logger=_protocol_log,
        shutdown_timeout=SHUTDOWN_S,
        keepalive_timeout=IDLE_CONNECTION_S,
        handler_cancellation=False,
    )
    await runner.setup()
    try:
        await web.SockSite(runner, sock, backlog=4096).start()
        yield
    finally:
        await runner.cleanup()


async def _receive_body(request: web.Request) -> None:
    """The request keeps it, for the handler to read."""
    if (request.content_length or 0) > limits.REQUEST_BYTES:
        raise TooLarge(f"The request is over the limit of {limits.REQUEST_BYTES // 1024**2} MB.")
    try:
        async with asyncio.timeout(IDLE_CONNECTION_S):
            await request.read()
    except _MALFORMED as error:
        raise BadInput("The request's body does not match its headers.") from error
    except TimeoutError:
        request.protocol.force_close()
        raise ConnectionError from None


def _error(status: int, code: str, message: str) -> web.Response:
    return json_reply({"error": {"code": code, "message": message}}, status)
