"""Who may vote, and the box that holds one duel's votes."""

import asyncio
import hmac
import ipaddress
import secrets
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping

from glyphlive.duel.records import Choice
from glyphlive.errors import TooMany, Unauthorized

NEW_VOTERS_PER_S = 1.0


class Voters:
    """Signs voters' identities, so that none need be kept until it votes."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def issue(self) -> str:
        name = secrets.token_hex(12)
        return f"{name}.{self._signature(name)}"

    def name(self, voter: str) -> str:
        name, _, signature = voter.partition(".")
        if not (voter.isascii() and hmac.compare_digest(signature, self._signature(name))):
            raise Unauthorized("This browser has no voter cookie. Allow cookies, and reload the page.")
        return name

    def _signature(self, name: str) -> str:
        return hmac.digest(self._key, name.encode(), "sha256")[:16].hex()


class Turnstile:
    """Lets a hall's worth of new voters through from each address at once, then a trickle."""

    def __init__(self, hall_size: int) -> None:
        self._hall_size = hall_size
        self._seats: dict[str, tuple[float, float]] = {}

    def admit(self, address: str, now_s: float) -> None:
        network = _network(address)
        seats, since_s = self._seats.get(network, (self._hall_size, now_s))
        seats = min(self._hall_size, seats + (now_s - since_s) * NEW_VOTERS_PER_S)
        if seats < 1:
            raise TooMany("Too many new voters have come from your address. Try again in a moment.")
        self._seats[network] = (seats - 1, now_s)


def _network(address: str) -> str:
    """One IPv6 customer holds a whole /64."""
    if ":" not in address:
        return address
    ip = ipaddress.IPv6Address(address)
    return str(ip.ipv4_mapped or ipaddress.IPv6Network((int(ip), 64), strict=False))


class BallotBox:
    """Counts a vote only once it is on disk. Votes that arrive during one write share the next."""

    def __init__(self, hall_size: int, write: Callable[[Mapping[str, Choice]], Awaitable[None]]) -> None:
        self.choices: dict[str, Choice] = {}
        self._turnstile = Turnstile(hall_size)
        self._write = write
        self._waiting: dict[str, Choice] = {}
        self._writing = asyncio.Lock()
        self._next_write: asyncio.Task[None] | None = None

    async def cast(self, voter: str, address: str, choice: Choice) -> None:
        """Raises TooMany or Unavailable. If cancelled, the vote may still count."""
        if voter not in self.choices and voter not in self._waiting:
            self._turnstile.admit(address, time.monotonic())
        self._waiting[voter] = choice
        self._next_write = self._next_write or asyncio.create_task(self._write_waiting())
        await asyncio.shield(self._next_write)

    async def tally(self) -> Counter[Choice]:
        """Waits for the votes still being written."""
        while self._next_write:
            await asyncio.wait([self._next_write])
        async with self._writing:
            return Counter(self.choices.values())

    async def _write_waiting(self) -> None:
        async with self._writing:
            batch, self._waiting, self._next_write = self._waiting, {}, None
            await self._write(batch)
            self.choices.update(batch)
