"""A show on another machine, reached as a browser reaches it: `/ws` for the broadcast, HTTP for the rest."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import aiohttp
import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from yarl import URL

from glyphlive.audience import Artifact, History, HistoryQuery
from glyphlive.broadcast.hub import Hub
from glyphlive.broadcast.messages import Message
from glyphlive.duel.records import Choice, Duel, Kind
from glyphlive.errors import BadInput, GlyphError, Unavailable
from glyphlive.ranking.records import Leaderboard
from glyphlive.ssh.paint.text import cut

Reply = TypeVar("Reply")

LARGEST_MESSAGE_BYTES = 64 * 1024**2

_PAGE_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}
_OTHER_PAGE = re.compile(r"/(ws|stage|present|leaderboard|duels(/\w+)?)$")
_MESSAGE = msgspec.json.Decoder(Message)


def show_url(typed: str) -> URL:
    """The address of the viewers' page, from any of the show's, with or without a scheme."""
    with suppress(ValueError):
        url = URL(typed.strip() if "://" in typed else f"http://{typed.strip()}")
        if url.host and url.scheme in _PAGE_SCHEMES:
            path = _OTHER_PAGE.sub("", url.path.rstrip("/"))
            return url.with_scheme(_PAGE_SCHEMES[url.scheme]).with_path(path)
    raise BadInput(f"{typed!r} is not a show's address. Give the one that a browser would open.")


async def open_feed(url: URL) -> ClientConnection:
    """Raises Unavailable."""
    socket_url = (url / "ws").with_scheme("wss" if url.scheme == "https" else "ws")
    try:
        return await connect(str(socket_url), max_size=LARGEST_MESSAGE_BYTES, close_timeout=1)
    except (OSError, WebSocketException) as error:
        why = cut(str(error), 200) or "it did not answer"
        raise Unavailable(f"No show answers at {url} ({why}). Check the address.") from error


async def relay(feed: ClientConnection, hub: Hub) -> None:
    """Returns when the connection ends."""
    with suppress(ConnectionClosed):
        async with feed:
            async for text in feed:
                with suppress(msgspec.DecodeError):  # a newer server may send types that we do not know
                    hub.publish(_MESSAGE.decode(text))


class _Ballot(msgspec.Struct):
    choice: Choice | None


class _Failure(msgspec.Struct):
    error: dict[str, str]


class RemoteAudience:
    """Implements `Audience`. A voter is the text of a Cookie header."""

    def __init__(self, url: URL, session: aiohttp.ClientSession) -> None:
        self._url, self._duels, self._session = url, url / "api/duels", session

    async def duel(self, duel_id: str) -> Duel:
        return await self._get(Duel, self._duels / duel_id)

    async def history(self, query: HistoryQuery) -> History:
        given = {name: value for name, value in msgspec.structs.asdict(query).items() if value is not None}
        return await self._get(History, self._duels, params=given)

    async def leaderboard(self, kind: Kind, audience_only: bool) -> Leaderboard:
        query = {"kind": kind, "audience_only": int(audience_only)}
        return await self._get(Leaderboard, self._url / "api/leaderboard", params=query)

    async def artifact(self, duel_id: str, name: str) -> Artifact:
        url, headers = self._duels / duel_id / name, {"Accept-Encoding": "gzip"}
        async with self._request("GET", url, headers=headers, auto_decompress=False) as response:
            gzipped = response.headers.get("Content-Encoding") == "gzip"
            return Artifact(name, response.content_type, await response.read(), gzipped)

    async def new_voter(self) -> str:
        async with self._request("GET", self._url / "") as response:
            return "; ".join(f"{name}={cookie.value}" for name, cookie in response.cookies.items())

    async def vote(self, duel_id: str, voter: str, address: str, choice: Choice) -> None:
        url = self._duels / duel_id / "votes"
        async with self._request("POST", url, json={"choice": choice}, headers={"Cookie": voter}):
            pass

    async def ballot(self, duel_id: str, voter: str) -> Choice | None:
        return (await self._get(_Ballot, self._duels / duel_id / "votes", headers={"Cookie": voter})).choice

    async def _get(self, shape: type[Reply], url: URL, **options: Any) -> Reply:
        async with self._request("GET", url, **options) as response:
            return msgspec.json.decode(await response.read(), type=shape)

    @asynccontextmanager
    async def _request(self, method: str, url: URL, **options: Any) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            async with self._session.request(method, url, **options) as response:
                if not response.ok:
                    failure = msgspec.json.decode(await response.read(), type=_Failure)
                    raise GlyphError(failure.error.get("message", response.reason))
                yield response
        except (aiohttp.ClientError, TimeoutError, msgspec.DecodeError) as error:
            raise Unavailable("The show's server did not answer. Try again in a moment.") from error
