"""The lab's router, in the shape of OpenAI's chat API."""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import quote

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from glyphlive.errors import BadInput, GlyphError, NotFound
from glyphlive.lab.router import Request, Routed, Router
from glyphlive.models.calls import OPTIONS, Answer, Message
from glyphlive.web.bodies import json_reply, read_json

MODEL = "auto"
HANG_UP_CHECK_S = 0.5

Fields = dict[str, Any]
Tokens = Annotated[int, Meta(ge=1, le=10_000_000)]


class _StreamOptions(Struct):
    include_usage: bool | None = None


class _Chat(Struct):
    model: str
    messages: Annotated[list[Message], Meta(min_length=1)]
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    max_tokens: Tokens | None = None
    max_completion_tokens: Tokens | None = None
    n: Annotated[int, Meta(ge=1, le=1)] | None = None
    tools: list[Fields] | None = None


def routes(router: Router) -> list[web.RouteDef]:
    async def complete(http: web.Request) -> web.StreamResponse:
        chat = await read_json(http, _Chat)
        request = _request(chat, await read_json(http, Fields))
        return await (_stream(http, router, request, chat) if chat.stream else _whole(http, router, request))

    async def models(_: web.Request) -> web.Response:
        auto = {"id": MODEL, "object": "model", "created": 0, "owned_by": "glyphlive"}
        return json_reply({"object": "list", "data": [auto]})

    return [web.post("/v1/chat/completions", complete), web.get("/v1/models", models)]


def _request(chat: _Chat, body: Fields) -> Request:
    model, _, domain = chat.model.partition("/")
    if model != MODEL:
        raise NotFound(f"The model here is `{MODEL}`, or `{MODEL}/DOMAIN` to name the task's domain.")
    if not all(isinstance(message.get("role"), str) for message in chat.messages):
        raise BadInput("Every message needs a `role`.")
    return Request(
        messages=chat.messages,
        domain=domain.strip() or None,
        max_tokens=chat.max_completion_tokens or chat.max_tokens,
        tools=chat.tools or [],
        options={name: value for name, value in body.items() if name in OPTIONS},
    )


async def _whole(http: web.Request, router: Router, request: Request) -> web.Response:
    answering = asyncio.create_task(router.answer(request))
    try:
        while not (await asyncio.wait([answering], timeout=HANG_UP_CHECK_S))[0]:
            _check_connected(http)
    finally:
        answering.cancel()
    routed, answer = answering.result()
    choice = {"index": 0, "message": answer.as_message(), "finish_reason": answer.finish_reason}
    response = json_reply(
        _envelope(routed, "chat.completion") | {"choices": [choice], "usage": _usage(answer)}
    )
    response.headers.update(_headers(routed))
    return response


async def _stream(http: web.Request, router: Router, request: Request, chat: _Chat) -> web.StreamResponse:
    """Nothing is sent before the first text, so until then a failure has its proper status."""
    events, news = _Events(http), asyncio.Event()
    unsent: list[tuple[Routed, str]] = []

    def on_text(routed: Routed, text: str) -> None:
        unsent.append((routed, text))
        news.set()

    answering = asyncio.create_task(router.answer(request, on_text))
    answering.add_done_callback(lambda _: news.set())
    try:
        while unsent or not answering.done():
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), HANG_UP_CHECK_S)
            news.clear()
            _check_connected(http)
            if unsent:
                routed, text = unsent[0][0], "".join(text for _, text in unsent)
                unsent.clear()
                await events.delta(routed, {"content": text})
        await events.finish(
            *answering.result(), bool(chat.stream_options and chat.stream_options.include_usage)
        )
    except GlyphError as error:
        if not events.response.prepared:
            raise
        await events.send({"error": {"code": error.code, "message": str(error)}})
    except ConnectionError:
        pass  # the client has gone, which ends the call
    finally:
        answering.cancel()
    return events.response


class _Events:
    def __init__(self, http: web.Request) -> None:
        self._http = http
        self._envelope: Fields = {}
        self.response = web.StreamResponse(
            headers={
                "Content-Type": "text/event-stream",
                "Cache-Control": "no-store",
                "X-Accel-Buffering": "no",
            }
        )

    async def delta(self, routed: Routed, delta: Fields, finish_reason: str | None = None) -> None:
        if not self.response.prepared:
            self._envelope = _envelope(routed, "chat.completion.chunk")
            self.response.headers.update(_headers(routed))
            await self.response.prepare(self._http)
            delta = {"role": "assistant", **delta}
        await self.send(
            self._envelope | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}
        )

    async def finish(self, routed: Routed, answer: Answer, with_usage: bool) -> None:
        if calls := [{"index": index, **call.as_json()} for index, call in enumerate(answer.tool_calls)]:
            await self.delta(routed, {"tool_calls": calls})
        await self.delta(routed, {}, answer.finish_reason)
        if with_usage:
            await self.send(self._envelope | {"choices": [], "usage": _usage(answer)})
        await self.response.write(b"data: [DONE]\n\n")

    async def send(self, event: Fields) -> None:
        await self.response.write(b"data: %b\n\n" % msgspec.json.encode(event))


def _check_connected(http: web.Request) -> None:
    if http.transport is None or http.transport.is_closing():
        raise web.HTTPRequestTimeout


def _envelope(routed: Routed, kind: str) -> Fields:
    return {
        "id": f"chatcmpl-{secrets.token_hex(12)}",
        "object": kind,
        "created": int(time.time()),
        "model": routed.recipe.contestant,
    }


def _headers(routed: Routed) -> dict[str, str]:
    league = routed.league
    return {
        "X-Glyph-Recipe": quote(routed.recipe.id),
        "X-Glyph-League": quote(f"{league.domain}/{league.kind}/{league.weight}"),
        "X-Glyph-Home-Only": "true" if routed.home_only else "false",
    }


def _usage(answer: Answer) -> Fields:
    prompt, completion = answer.prompt_tokens or 0, answer.completion_tokens or 0
    return {
        "prompt_tokens": prompt,
        "completion_tokens": completion,
        "total_tokens": prompt + completion,
        "cost": answer.cost_usd,
    }
