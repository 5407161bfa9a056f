"""The DevTools protocol over Chromium's pipes: JSON messages, each ended by a zero byte."""

import asyncio
from collections.abc import Callable
from itertools import count
from typing import Any

import msgspec

from glyphlive.errors import Unavailable

Fields = dict[str, Any]


class DevTools:
    """One call at a time. Events are handled while a call waits, so there is no task to own."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self._ids = count(1)
        self.handlers: dict[str, Callable[[Fields], None]] = {}

    def send(self, method: str, session: str | None = None, **params: object) -> int:
        """Sends a command whose answer nobody waits for."""
        call_id = next(self._ids)
        message = {"id": call_id, "method": method, "params": params}
        if session:
            message["sessionId"] = session
        if not self._writer.is_closing():  # the next read says that it has gone
            self._writer.write(msgspec.json.encode(message) + b"\0")
        return call_id

    async def call(self, method: str, session: str | None = None, **params: object) -> Fields:
        """Raises Unavailable if the browser refuses, or has gone."""
        call_id = self.send(method, session, **params)
        while (message := await self._receive()).get("id") != call_id:
            if handler := self.handlers.get(message.get("method", "")):
                handler(message["params"])
        if "error" in message:
            raise Unavailable(f"The referee's browser refused {method}: {message['error']['message']}.")
        result: Fields = message["result"]
        return result

    async def _receive(self) -> Fields:
        try:
            data = await self._reader.readuntil(b"\0")
        except (asyncio.IncompleteReadError, asyncio.LimitOverrunError, ConnectionError) as error:
            raise Unavailable("The referee's browser has stopped.") from error
        return msgspec.json.decode(data[:-1], type=Fields)
