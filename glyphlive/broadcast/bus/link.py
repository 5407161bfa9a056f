"""One connection to the broker, made again whenever it is lost. Nothing is kept for a broker that is away."""

import asyncio
import logging
import random
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Self

from nats import errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from glyphlive.background import Background
from glyphlive.broadcast.bus.broker import Broker, brokers
from glyphlive.config import Bus
from glyphlive.errors import BadInput, Unavailable

PIECE_BYTES = 256 * 1024  # the longest that a download may hold up the show behind it
HEADROOM_BYTES = 128  # for a piece's own header
UNREAD_BYTES = 8 * 1024 * 1024
RETRY_S = 0.5
PING_S = 5
GOODBYE_S = 0.3
OUT_OF_TOUCH = "This server has lost touch with the show. Try again in a moment."

Handler = Callable[[Msg], None]

log = logging.getLogger(__name__)


class Link:
    """Entering tries the broker once. Only a refusal raises, since a broker that is down may yet come up."""

    def __init__(self, urls: str, settings: Bus, name: str) -> None:
        self.subject = settings.subject
        self.trouble: str | None = None
        self.on_lost: list[Callable[[], None]] = []
        self._name = name
        self._brokers = brokers(urls, settings)
        self._handlers: dict[str, Handler] = {}
        self._client: _Client | None = None
        self._background = Background()

    async def __aenter__(self) -> Self:
        await self._connect_to_any(first=True)
        self._background.start(self._stay_connected())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._background.close()
        if client := self._client:
            self._client = None
            with suppress(errors.Error, OSError, TimeoutError):
                await asyncio.wait_for(client.flush(), GOODBYE_S)
            await client.close()

    @property
    def connected(self) -> bool:
        return self._client is not None and self._client.is_connected

    @property
    def piece_bytes(self) -> int:
        return min(PIECE_BYTES, self._client.max_payload - HEADROOM_BYTES) if self._client else PIECE_BYTES

    def listen(self, topic: str, handler: Handler) -> None:
        """Call it before entering."""
        self._handlers[topic] = handler

    async def send(self, topic: str, data: bytes, reply_topic: str | None = None) -> None:
        """Waits while the broker is behind. Raises Unavailable."""
        try:
            if not (self._client and self.connected):
                raise errors.ConnectionClosedError
            reply = f"{self.subject}.{reply_topic}" if reply_topic else ""
            await self._client.publish(f"{self.subject}.{topic}", data, reply)
        except (errors.Error, OSError) as error:
            raise Unavailable(OUT_OF_TOUCH) from error
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError  # nats-py swallows it

    async def _stay_connected(self) -> None:
        while True:
            if client := self._client:
                await client.gone.wait()
                self._client = None
                self._note(f"Lost the broker: {_cause(client.last_error)}")
                for callback in self.on_lost:
                    callback()
            await asyncio.sleep(RETRY_S)
            await self._connect_to_any(first=False)

    async def _connect_to_any(self, *, first: bool) -> None:
        problems = []
        for broker in random.sample(self._brokers, len(self._brokers)):  # edges spread over a cluster
            if not (cause := await self._connect(broker)):
                self.trouble = None
                log.info("Connected to the broker at %s", broker.url)
                return
            problems.append(f"Cannot use the broker at {broker.url}: {_cause(cause)}")
            if first and _is_refusal(cause):
                raise BadInput(f"{problems[-1]}. Check --bus, and [bus] in the config.")
        self._note(". ".join(sorted(problems)))

    async def _connect(self, broker: Broker) -> Exception | None:
        client = _Client()
        try:
            await client.open(broker, self._name)
            for topic, handler in self._handlers.items():
                await client.subscribe(
                    f"{self.subject}.{topic}", cb=partial(_handle, handler), pending_bytes_limit=UNREAD_BYTES
                )
            await client.flush(PING_S)
            self._client = client
        except (errors.Error, OSError, ValueError) as error:
            return client.first_error or error
        finally:
            if self._client is not client:
                await client.close()
        return None

    def _note(self, problem: str) -> None:
        trouble = f"{problem}. Trying again."
        if trouble != self.trouble:
            log.warning("%s", trouble)
        self.trouble = trouble


class _Client(Client):
    """Lasts for one connection. nats-py's own close waits for ever on a broker that has stopped reading."""

    def __init__(self) -> None:
        super().__init__()
        self.gone = asyncio.Event()
        self.first_error: Exception | None = None  # `connect` raises only that no server is available

    async def open(self, broker: Broker, name: str) -> None:
        async def complain(error: Exception) -> None:
            self.first_error = self.first_error or error
            # Failures to connect are told once, by the link; dropped messages show as a gap.
            if self.is_connected and not isinstance(error, errors.SlowConsumerError | errors.UnexpectedEOF):
                log.error("The bus reports: %s", _cause(error))

        await self.connect(
            broker.url,
            name=name,
            error_cb=complain,
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            ping_interval=PING_S,
            flush_timeout=PING_S,
            **broker.options,
        )

    async def _close(self, status: int, do_cbs: bool = True) -> None:
        self._pending, self._pending_data_size = [], 0
        writer = getattr(self._transport, "_io_writer", None)
        if writer and not writer.is_closing():
            writer.transport.abort()
        try:
            await super()._close(status, do_cbs)
        finally:
            self.gone.set()


async def _handle(handler: Handler, message: Msg) -> None:
    handler(message)


def _is_refusal(error: Exception) -> bool:
    return (
        isinstance(error, ssl.SSLCertVerificationError | errors.SecureConnWantedError | ValueError)
        or "ALERT" in str(error)
        or "authorization" in str(error).lower()
    )


def _cause(error: Exception | None) -> str:
    said = error.strerror if isinstance(error, OSError) and error.strerror else str(error or "")
    return said.removeprefix("nats: ") or "it did not answer"
