"""How messages become websocket payloads. Ours is JSON; `alis.py` has asciinema's."""

from typing import Protocol

import msgspec
from websockets.frames import Opcode

from glyphlive.broadcast.messages import Message


class Dialect(Protocol):
    opcode: Opcode
    opening: tuple[bytes, ...]  # what a connection starts with

    def encode(self, message: Message) -> list[bytes]:
        """The payloads, if any, that carry the next message."""

    def restate(self, notices: list[Message]) -> list[bytes]:
        """The stage without its screens, for a viewer who may have missed anything."""


class Json:
    opcode = Opcode.TEXT
    opening: tuple[bytes, ...] = ()

    def encode(self, message: Message) -> list[bytes]:
        return [msgspec.json.encode(message)]

    def restate(self, notices: list[Message]) -> list[bytes]:
        return [msgspec.json.encode(notice) for notice in notices]
