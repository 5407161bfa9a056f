"""Everything that crosses the bus. Topics stand under the configured subject; bodies are MessagePack.

| Topic            | From   | Carries                                  |
| `show`           | origin | the broadcast, as numbered pieces        |
| `report`         | edge   | a `Report`, every second                 |
| `ask.ORIGIN`     | edge   | a `Request`                              |
| `answer.EDGE.N`  | origin | a `Piece` of the answer to request N     |
"""

import struct
from collections.abc import Iterator
from enum import IntFlag
from typing import NamedTuple, Self

import msgspec
import zstandard
from msgspec import Raw, Struct

from glyphlive.audience import HistoryQuery
from glyphlive.broadcast.messages import Message
from glyphlive.duel.records import Choice, Kind
from glyphlive.vitals import Vitals

HEARTBEAT_S = 1.0

_HEADER = struct.Struct("!QQB")
_BATCH = msgspec.msgpack.Decoder(list[Message])
_COMPRESSOR = zstandard.ZstdCompressor(level=1)
_DECOMPRESSOR = zstandard.ZstdDecompressor()

UNREADABLE = (msgspec.DecodeError, zstandard.ZstdError, struct.error)

encode = msgspec.msgpack.Encoder().encode


class Mark(IntFlag):
    FIRST = 1
    LAST = 2
    SNAPSHOT = 4  # the whole stage as of here, which only an edge that is out of step reads


class ShowPiece(NamedTuple):
    origin: int  # when it started, in nanoseconds
    number: int
    marks: Mark
    data: bytes

    def pack(self) -> bytes:
        return _HEADER.pack(self.origin, self.number, self.marks) + self.data

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        origin, number, marks = _HEADER.unpack_from(packed)
        return cls(origin, number, Mark(marks), packed[_HEADER.size :])


def split_batch(messages: list[Message], piece_bytes: int) -> Iterator[tuple[Mark, bytes]]:
    data = _COMPRESSOR.compress(encode(messages))
    for start in range(0, len(data), piece_bytes):
        end = start + piece_bytes
        yield Mark(Mark.FIRST * (start == 0) | Mark.LAST * (end >= len(data))), data[start:end]


def join_batch(pieces: list[bytes]) -> list[Message]:
    return _BATCH.decode(_DECOMPRESSOR.decompress(b"".join(pieces)))


class Report(Struct, frozen=True):
    edge: str
    vitals: Vitals | None  # None as it leaves
    wants_snapshot: bool = False


class GetDuel(Struct, frozen=True, tag=True):
    duel: str


class GetHistory(Struct, frozen=True, tag=True):
    query: HistoryQuery


class GetArtifact(Struct, frozen=True, tag=True):
    duel: str
    name: str


class GetLeaderboard(Struct, frozen=True, tag=True):
    kind: Kind
    audience_only: bool


class NewVoter(Struct, frozen=True, tag=True, array_like=True):
    pass


class Vote(Struct, frozen=True, tag=True, array_like=True):
    duel: str
    voter: str
    address: str
    choice: Choice


class GetBallot(Struct, frozen=True, tag=True, array_like=True):
    duel: str
    voter: str


Lookup = GetDuel | GetHistory | GetArtifact | GetLeaderboard
"""The same for everyone, so those who ask together share one `Answer`."""

Errand = NewVoter | Vote | GetBallot
"""One viewer's own."""


class Errands(Struct, frozen=True, tag=True):
    """Answered with a list, an `Answer` each."""

    errands: list[Errand]


class GetPiece(Struct, frozen=True, tag=True):
    """More of a long answer. The edge pulls piece by piece, so a download never floods the broker."""

    parcel: bytes
    offset: int


Request = Lookup | Errands | GetPiece


class Piece(Struct, frozen=True):
    data: bytes  # empty if the parcel is no longer kept
    total_bytes: int
    parcel: bytes = b""


class Answer(Struct, frozen=True, array_like=True):
    value: Raw
    failure: tuple[str, str] | None = None  # a GlyphError's code and message
