"""A model endpoint on loopback, so that the shader experiments need no key."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import msgspec
from aiohttp import web

from glyphlive.errors import GlyphError
from glyphlive.models.calls import Message
from glyphlive.models.providers import ProviderChange, Providers

PROVIDER = "stand-in"

Model = Callable[[list[Message]], Awaitable[str]]


@asynccontextmanager
async def stand_in(providers: Providers, models: dict[str, Model]) -> AsyncIterator[None]:
    """While it is open, `stand-in/NAME` is a contestant whose answers come from `models[NAME]`."""

    async def chat(request: web.Request) -> web.Response:
        body = await request.json()
        try:
            text = await models[body["model"]](body["messages"])
        except GlyphError as error:
            return web.json_response({"error": {"message": str(error)}}, status=400)
        chunk = {"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": "stop"}]}
        events = b"data: %b\n\ndata: [DONE]\n\n" % msgspec.json.encode(chunk)
        return web.Response(body=events, content_type="text/event-stream")

    app = web.Application()
    app.router.add_post("/v1/chat/completions", chat)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        change = ProviderChange(base_url=f"http://127.0.0.1:{runner.addresses[0][1]}/v1", local=True)
        await asyncio.to_thread(providers.save, PROVIDER, change)
        yield
    finally:
        await runner.cleanup()
