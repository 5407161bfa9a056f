"""HTTP to providers: single attempts, with no redirects, a deadline each, and failures that say why."""

import asyncio
import errno
import urllib.request
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import TypeVar

import aiohttp
import msgspec

from glyphlive.disk import UNREADABLE_JSON
from glyphlive.models import failures
from glyphlive.models.calls import CallFailed
from glyphlive.models.providers import Provider
from glyphlive.models.reply import Reply

Shape = TypeVar("Shape")

CONNECT_TIMEOUT_S = 10
USAGE_WAIT_S = 10  # after the finish, for a server that leaves the stream open
ERROR_BYTES = 64 * 1024
LISTING_BYTES = 16 * 1024**2
_READ_BYTES = 64 * 1024


class Client:
    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            # Many servers drop a connection that has been idle for five seconds.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),
            timeout=aiohttp.ClientTimeout(total=None, connect=CONNECT_TIMEOUT_S),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": "glyphlive"},
        )

    async def close(self) -> None:
        await self._session.close()

    async def chat(
        self,
        provider: Provider,
        body: Mapping[str, object],
        reply: Reply,
        timeout_s: float,
        on_read: Callable[[], None],
    ) -> None:
        """Fills `reply`, or raises CallFailed. Cancelling closes the connection."""
        url = f"{provider.base_url}/chat/completions"
        try:
            async with (
                self._request(provider, url, body, {}, timeout_s) as response,
                asyncio.timeout(None) as usage_wait,
            ):
                while not reply.done and (data := await response.content.read(_READ_BYTES)):
                    reply.feed(data)
                    on_read()
                    if reply.finish_reason and usage_wait.when() is None:
                        usage_wait.reschedule(asyncio.get_running_loop().time() + USAGE_WAIT_S)
                    await asyncio.sleep(0)  # a read that is already buffered does not yield
        except _Interrupted as failure:
            if not reply.finish_reason:  # after it, only the usage can have been lost
                failure.transient = failure.transient and not reply.chunks
                raise
        reply.close()

    async def look_up(
        self,
        provider: Provider,
        url: str,
        shape: type[Shape],
        timeout_s: float,
        *,
        body: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Shape:
        """Asks a provider about its models, which costs nothing. Raises CallFailed."""
        async with self._request(provider, url, body, headers or {}, timeout_s) as response:
            data = await _read_up_to(response, LISTING_BYTES)
        try:
            return msgspec.json.decode(data, type=shape, strict=False)
        except UNREADABLE_JSON:
            cure = f"{url} did not answer in the expected form. Check `base_url` and `preset`."
            raise CallFailed("The provider's reply could not be read.", cure) from None

    @asynccontextmanager
    async def _request(
        self,
        provider: Provider,
        url: str,
        body: Mapping[str, object] | None,
        headers: Mapping[str, str],
        timeout_s: float,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        # Causes are dropped throughout: aiohttp's errors carry the request's headers and the reply's bytes.
        try:
            async with (
                asyncio.timeout(timeout_s),  # keep-alive comments would defeat a read timeout
                self._session.request(
                    "GET" if body is None else "POST",
                    url,
                    json=body,
                    headers={
                        **headers,
                        **({"Authorization": f"Bearer {provider.key}"} if provider.key else {}),
                    },
                    proxy=_proxy_for(provider),
                    allow_redirects=False,
                ) as response,
            ):
                if response.status != 200:
                    error = await _read_up_to(response, ERROR_BYTES)
                    model_id, wait = str((body or {}).get("model")), response.headers.get("Retry-After")
                    raise failures.rejection(provider, model_id, response.status, error, wait)
                yield response
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL) as error:
            raise Unreachable(provider, error) from None
        except TimeoutError:
            raise _Interrupted(
                f"The provider did not finish within {timeout_s:g} s.",
                f"{provider.base_url} did not finish within {timeout_s:g} s. If it is only slow, raise "
                f"`timeout_s` in [providers.{provider.name}].",
            ) from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, UnicodeError):
            raise _Interrupted(
                "The connection to the provider broke.",
                f"The connection to {provider.base_url} broke before the reply ended. Try again.",
                transient=True,
            ) from None


class _Interrupted(CallFailed):
    pass


class Unreachable(CallFailed):
    def __init__(self, provider: Provider, error: Exception) -> None:
        url = provider.base_url
        if isinstance(error, aiohttp.ClientProxyConnectionError):
            cure = f"The proxy for {url} cannot be reached. Check HTTPS_PROXY and NO_PROXY."
        elif isinstance(error, aiohttp.ClientSSLError):
            cure = f"TLS to {url} failed. Check its certificate, and whether the URL should begin http://."
        elif isinstance(error, aiohttp.ClientConnectorDNSError):
            cure = f"The name {provider.host} was not found. Check `base_url` and the network."
        elif isinstance(error, OSError) and error.errno == errno.ECONNREFUSED:
            cure = f"Nothing is listening at {url}; is {provider.preset.label} running?"
        else:
            cure = f"No connection could be made to {url}. Check `base_url` and the network."
        super().__init__("The provider could not be reached.", cure, unbilled=True)


async def _read_up_to(response: aiohttp.ClientResponse, limit_bytes: int) -> bytes:
    try:
        return await response.content.readexactly(limit_bytes)
    except asyncio.IncompleteReadError as shorter:
        return shorter.partial


def _proxy_for(provider: Provider) -> str | None:
    """aiohttp's `trust_env` is not used, since it would also send passwords from ~/.netrc."""
    if provider.on_loopback or provider.is_local(own_host=True):
        return None
    proxy = urllib.request.getproxies().get(provider.base_url.partition(":")[0])
    return proxy if proxy and not urllib.request.proxy_bypass(provider.host) else None
