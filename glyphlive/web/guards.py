"""Who may ask: the Host and Origin rules, the presenter's token, and whose address a request is."""

import hmac
import ipaddress
from collections.abc import Callable, Iterable, Sequence

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from glyphlive.errors import BadInput, Forbidden, Unauthorized

PRESENTER_COOKIE = "glyph_presenter"
COOKIE_LIFE_S = 30 * 86_400


class Site:
    """How this server is reached."""

    def __init__(self, public_url: URL, trusted_proxies: Sequence[str]) -> None:
        self._public_url = public_url
        self._proxies = [ipaddress.ip_network(proxy, strict=False) for proxy in trusted_proxies]

    def check_host(self, request: web.Request) -> None:
        """A page on another domain that resolves to us must not become same-origin."""
        try:
            host = URL(f"//{request.host}").host or ""
        except ValueError:
            raise BadInput("The Host header is malformed.") from None
        if host not in ("localhost", self._public_url.host) and _ip(host) is None:
            raise Forbidden(
                "This server does not answer to that name. Start it with --public-url to give it one."
            )

    def check_origin(self, request: web.Request) -> None:
        ours = (f"http://{request.host}", f"https://{request.host}", str(self._public_url.origin()))
        if request.headers.get("Origin", ours[0]) not in ours:
            raise Forbidden("Another site's page cannot do this.")

    def address(self, request: web.Request) -> str:
        """The nearest hop that is not a proxy of ours. Anything further away could be made up."""
        forwarded = ",".join(request.headers.getall("X-Forwarded-For", ())).split(",")
        nearest = request.remote or ""
        for hop in reversed(forwarded):
            ip = _ip(nearest)
            if ip is None or not any(ip in proxy for proxy in self._proxies) or _ip(hop.strip()) is None:
                break
            nearest = hop.strip()
        return nearest

    def set_cookie(self, request: web.Request, response: web.StreamResponse, name: str, value: str) -> None:
        over_tls = self._public_url.scheme == "https" and request.url.host == self._public_url.host
        response.set_cookie(
            name, value, max_age=COOKIE_LIFE_S, httponly=True, samesite="Lax", secure=over_tls or None
        )


class PresenterDoor:
    def __init__(self, site: Site, token: Callable[[], str]) -> None:
        self._site, self._token = site, token

    def has_token(self, request: web.Request) -> bool:
        scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
        return scheme.lower() == "bearer" and _same(offered.strip(), self._token())

    def admits(self, request: web.Request) -> bool:
        return self.has_token(request) or _same(request.cookies.get(PRESENTER_COOKIE, ""), self._cookie())

    def sign_in(self, request: web.Request, response: web.StreamResponse) -> bool:
        """Trades the token in a link for the cookie."""
        if not _same(request.query.get("token", "").strip(), self._token()):
            return False
        self._site.set_cookie(request, response, PRESENTER_COOKIE, self._cookie())
        return True

    def guard(self, routes: Iterable[web.RouteDef]) -> list[web.RouteDef]:
        return [
            web.RouteDef(route.method, route.path, self._guarded(route.handler), route.kwargs)
            for route in routes
        ]

    def _guarded(self, handler: Handler) -> Handler:
        async def guarded(request: web.Request) -> web.StreamResponse:
            self._site.check_origin(request)
            if not self.admits(request):
                raise Unauthorized(
                    "This needs the presenter token. Send it as `Authorization: Bearer TOKEN`."
                )
            return await handler(request)

        return guarded

    def _cookie(self) -> str:
        """Not the token itself: browsers send cookies to every port of a host."""
        return hmac.digest(self._token().encode(), b"cookie", "sha256").hex()


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode(errors="replace"))


def _ip(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
