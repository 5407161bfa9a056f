"""The pages' files, as HTTP serves them."""

import re

from yarl import URL

from glyphlive.assets import STATIC


async def test_pages_carry_a_policy_that_allows_nothing_inline_or_foreign(server):
    for path in ("/", "/stage", "/duels", "/duels/any", "/present", "/leaderboard"):
        async with server.presenter.get(path) as response:
            policy, html = response.headers["Content-Security-Policy"], await response.text()
        assert "default-src 'none'" in policy
        assert {source for rule in policy.split(";") for source in rule.split()[1:]} == {"'self'", "'none'"}
        assert "<!-- include" not in html
        for linked in re.findall(r'(?:href|src)="(static/[^"]+)"', html):
            assert (STATIC.parent / linked).is_file(), linked


async def test_a_file_is_compressed_and_is_not_sent_again_while_it_is_unchanged(server):
    async with server.viewer.get("/static/css/base.css") as response:
        assert response.headers["Content-Encoding"] == "gzip"
        assert await response.read() == (STATIC / "css/base.css").read_bytes()
    known = {"If-None-Match": response.headers["ETag"]}
    async with server.viewer.get("/static/css/base.css", headers=known) as response:
        assert response.status == 304


async def test_only_the_pages_own_files_are_served(server):
    for path in (
        "package.json",
        "present.html",
        "js/missing.js",
        "js/../node_modules/axe-core/axe.js",
        "js/%2e%2e/node_modules/axe-core/axe.js",
    ):
        async with server.viewer.get(URL(f"/static/{path}", encoded=True)) as response:
            assert response.status == 404, path
