"""Typed JSON in and out of a request."""

from typing import TypeVar

import msgspec
from aiohttp import web

from glyphlive.errors import BadInput

Body = TypeVar("Body")


def json_reply(value: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")


async def read_json(request: web.Request, shape: type[Body]) -> Body:
    try:
        return msgspec.json.decode(await request.read(), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadInput(f"The request's body is not what this route takes: {error}.") from error


def read_query(request: web.Request, shape: type[Body]) -> Body:
    """An empty value is no value, as a form means it."""
    given = {name: value for name, value in request.query.items() if value}
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"The query is not what this route takes: {error}.") from error
