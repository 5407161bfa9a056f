"""The routes behind /lab. tests/browser/test_lab.py uses them as the page does."""

import asyncio

import pytest

from glyphlive.lab.running import Runner
from glyphlive.lab.session import Session
from glyphlive.web import lab as lab_page
from tests.support import exports
from tests.support.lab import lab_bench
from tests.support.server import running


@pytest.fixture
def bench(tmp_path):
    with lab_bench(tmp_path) as bench:
        yield bench


async def test_every_route_needs_the_token_and_our_origin(bench):
    async with running(bench.data) as server:
        for route in lab_page.routes(session := Session(bench.home, None), Runner(session)):
            await server.call(route.method, route.path.format(id="x"), {}, as_viewer=True, status=401)
        async with server.presenter.get(
            "/api/lab/tasks", headers={"Origin": "http://other.test"}
        ) as response:
            assert response.status == 403


async def test_bad_requests_are_refused_and_change_nothing(bench, tmp_path):
    bench.recipes("cheap", "dear")
    bench.tasks("Draft a note to the team")
    (tmp_path / "export").write_bytes(exports.chatgpt([["Write a haiku about rain"]]))
    async with running(bench.data) as server:
        for method, path, body, status in [
            ("GET", "tasks?count=0", None, 400),
            ("POST", "corrections", {"where": {"domian": "x"}, "change": {"remove": True}}, 400),
            ("POST", "import", {"paths": [str(tmp_path / "absent")]}, 404),
            ("POST", "import", {"paths": ["a\0b"]}, 400),
            ("POST", "picks", {"duel": "none", "choice": "left"}, 404),
        ]:
            await server.call(method, f"/api/lab/{path}", body, status=status)
        plan = await server.call("POST", "/api/lab/plan", {})
        await server.call("POST", "/api/lab/run", {"plan": plan["id"]}, status=403)
        assert len(bench.lab.tasks()) == 1 and not bench.cloud.chats

        body = {"paths": [str(tmp_path / "export")]}
        both = await asyncio.gather(*(server.presenter.post("/api/lab/import", json=body) for _ in "ab"))
        assert sorted(response.status for response in both) == [200, 409]
