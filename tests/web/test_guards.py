import stat

import pytest
from aiohttp.test_utils import make_mocked_request
from yarl import URL

from glyphlive import limits
from glyphlive.web.guards import Site
from tests.support.server import blinker, running

DUEL = {"a": blinker("one"), "b": blinker("two")}


async def status_of(request):
    async with request as response:
        if response.status >= 400 and response.content_type == "application/json":
            assert set((await response.json())["error"]) == {"code", "message"}
        return response.status


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}])
async def test_starting_a_duel_needs_the_token(server, headers):
    assert await status_of(server.viewer.post("/api/duels", json=DUEL, headers=headers)) == 401
    assert (await server.get("/api/duels"))["duels"] == []


async def test_the_link_signs_a_browser_in_until_the_token_is_rotated(server):
    assert await status_of(server.viewer.get("/present?token=wrong")) == 401
    async with server.viewer.get("/present", params={"token": server.token}) as page:
        assert (page.status, page.url.path_qs) == (200, "/present")
    assert server.token not in [cookie.value for cookie in server.viewer.cookie_jar]
    assert await status_of(server.viewer.get("/api/presenter")) == 200
    server.home.rotate_token()
    assert await status_of(server.viewer.get("/api/presenter")) == 401
    assert await status_of(server.presenter.get("/api/presenter")) == 401
    assert stat.S_IMODE((server.data / "token").stat().st_mode) == 0o600


@pytest.mark.parametrize("origin", ["http://evil.example", "null", "http://127.0.0.1:1"])
async def test_a_foreign_origin_cannot_present_or_vote(server, origin):
    headers = {"Origin": origin}
    assert await status_of(server.presenter.post("/api/duels", json=DUEL, headers=headers)) == 403
    assert (
        await status_of(server.viewer.post("/api/duels/x/votes", json={"choice": "a"}, headers=headers))
        == 403
    )
    async with server.viewer.ws_connect("/ws", origin=origin) as embedded:
        assert not embedded.closed


async def test_hosts_are_localhost_an_address_or_the_public_name(tmp_path):
    expected = {"localhost:9": 200, "[::1]:9": 200, "10.1.2.3": 200, "Show.Example": 200, "evil.example": 403}
    async with running(tmp_path, public_url="https://show.example/glyph/") as server:
        assert {
            host: await status_of(server.viewer.get("/healthz", headers={"Host": host})) for host in expected
        } == expected
        assert (await server.get("/api/info"))["url"] == "https://show.example/glyph"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"[" * 100_000, 400),
        (b'{"a": {"house": "nope"}, "b": {"house": "nope"}}', 404),
        (b'{"a": {"model": "nope/m"}, "b": {"model": "nope/m"}}', 400),
        (b'{"a": {"script": "1"}, "b": {"script": "1"}, "blnd": true}', 400),
        (b'{"a": {"script": "\xff"}, "b": {"script": "1"}}', 400),
        (b" " * (limits.REQUEST_BYTES + 1), 413),
    ],
    ids=range(7),
)
@pytest.mark.filterwarnings("ignore:Sending a large body")
async def test_bad_bodies_get_a_clear_refusal(server, body, status):
    assert await status_of(server.presenter.post("/api/duels", data=body)) == status


@pytest.mark.parametrize(
    ("peer", "forwarded", "address"),
    [
        ("198.51.100.7", "203.0.113.1", "198.51.100.7"),
        ("10.0.0.2", "203.0.113.1", "203.0.113.1"),
        ("10.0.0.2", "1.1.1.1, 203.0.113.1, 10.0.0.3", "203.0.113.1"),
        ("10.0.0.2", "nonsense", "10.0.0.2"),
    ],
)
def test_forwarded_addresses_count_only_from_our_proxies(peer, forwarded, address):
    request = make_mocked_request("GET", "/", {"X-Forwarded-For": forwarded}).clone(remote=peer)
    assert Site(URL("http://localhost"), ["10.0.0.0/24"]).address(request) == address
