"""What viewers ask of an edge."""

import asyncio
import hashlib
import random
import time

import nats as nats_client

from glyphlive.archive import Archive
from glyphlive.audience import Artifact, HistoryQuery
from glyphlive.broadcast.bus import wire
from glyphlive.errors import Unauthorized
from tests.support.bus import relaying
from tests.support.server import blinker, until
from tests.support.ssh import run_ssh

ONE, TWO = blinker("one"), blinker("two")


async def answer(server, path):
    async with server.viewer.get(path) as response:
        return response.status, response.headers.get("Content-Disposition"), await response.read()


async def test_an_edge_answers_as_its_origin_does(origin, edge):
    duel_id = (await origin.play(ONE, TWO))["id"]
    await origin.origin.show.finished(duel_id)
    names = ["a.cast", "b.gif", "duel.gif", "a.png", "a.code", "duel.diff", "a.frames", "c.cast"]
    paths = [
        *("/", "/stage", f"/duels/{duel_id}", "/leaderboard", "/api/leaderboard?kind=glsl"),
        "/api/leaderboard.csv",
        *("/api/duels?limit=1", "/api/duels?before=x", "/api/duels/nope", f"/api/duels/{'é' * 500}/a.cast"),
        *(f"/api/duels/{duel_id}{tail}" for tail in ["", "/votes", *(f"/{name}" for name in names)]),
    ]
    for path in paths:
        assert await answer(edge, path) == await answer(origin, path), path
    fetched = await run_ssh(edge.ssh_port, "cast", duel_id, "a")
    assert fetched.stdout == await origin.download(f"/api/duels/{duel_id}/a.cast")


async def test_an_edge_has_no_presenter_routes_even_for_the_origins_token(origin, edge):
    routes = [("POST", "/api/duels"), ("GET", "/present"), ("GET", "/api/presenter"), ("GET", "/lab")]
    async with edge.session(headers={"Authorization": f"Bearer {origin.token}"}) as presenter:
        for method, path in [*routes, ("PUT", "/api/providers/x"), ("POST", "/v1/chat/completions")]:
            async with presenter.request(method, path, json={}) as response:
                assert response.status in (404, 405), path
        async with presenter.get("/metrics") as response:
            assert response.status == 401
    assert {path.name for path in edge.data.iterdir()}.isdisjoint(["voter_key", "vault", "history.sqlite3"])


async def test_votes_add_up_a_voter_who_moves_counts_once_and_blind_stays_blind(tmp_path, nats, origin, edge):
    contestants = [{"script": f"// secret\n{each['script']}", "name": "secret"} for each in (ONE, TWO)]
    async with relaying(tmp_path / "other", nats.url) as other:
        await other.edge.follower.in_step.wait()
        heard = []
        other.edge.hub.subscribe(heard.append)
        duel_id = await origin.start(*contestants, blind=True, vote_s=600)
        await origin.reach(duel_id, "voting")
        duel, votes = f"/api/duels/{duel_id}", f"/api/duels/{duel_id}/votes"

        await edge.download("/")
        for server in (other, origin):
            server.viewer.cookie_jar.update_cookies({c.key: c.value for c in edge.viewer.cookie_jar})
        for server, choice in [(edge, "a"), (origin, "tie"), (other, "b")]:
            await server.call("POST", votes, {"choice": choice}, as_viewer=True)
            assert await edge.get(votes) == {"choice": choice}

        async def newcomer(audience, number):
            await audience.vote(duel_id, await audience.new_voter(), f"10.0.0.{number}", "a")

        audiences = [edge.edge.audience, other.edge.audience]
        forged = audiences[0].vote(duel_id, "\udc80" * 9000, "10.0.0.1", "a")
        outcomes = await asyncio.gather(
            forged, *(newcomer(audiences[n % 2], n) for n in range(200)), return_exceptions=True
        )
        assert isinstance(outcomes[0], Unauthorized) and outcomes[1:] == [None] * 200

        paths = ["/api/duels", duel, f"{duel}/a.code", f"{duel}/duel.diff", f"{duel}/a.cast"]
        assert "secret" not in repr([heard, [await answer(other, path) for path in paths]])
        assert (await other.get(duel))["votes"] is None
        blind_gif = await other.download(f"{duel}/duel.gif")

        await origin.act(duel_id, "reveal")
        assert (await other.get(duel))["votes"] == {"a": 200, "b": 1, "tie": 0, "both_bad": 0}
        assert await other.download(f"{duel}/duel.gif") != blind_gif
        await other.call("POST", votes, {"choice": "a"}, as_viewer=True, status=409)


async def test_a_large_file_crosses_once_for_a_crowd_and_goes_with_its_duel(origin, edge, monkeypatch):
    data, reads = random.Random(0).randbytes(500_000), []

    async def large(_, duel_id, name):
        reads.append(name)
        return Artifact(name, "image/gif", data)

    monkeypatch.setattr(Archive, "artifact", large)
    duel_id = await origin.start(ONE, TWO, hold=True)
    await origin.act(duel_id, "cancel")
    path = f"/api/duels/{duel_id}/a.gif"
    copies = [*await asyncio.gather(*(edge.download(path) for _ in range(20))), await edge.download(path)]
    assert {hashlib.sha256(copy).digest() for copy in copies} == {hashlib.sha256(data).digest()}
    assert reads == ["a.gif"]
    await origin.call("DELETE", f"/api/duels/{duel_id}")
    await edge.call("GET", path, status=404)


async def test_a_crowd_that_keeps_asking_reaches_the_origin_ten_times_a_second(edge, monkeypatch):
    history, asked = Archive.history, []
    monkeypatch.setattr(Archive, "history", lambda *call: asked.append(call) or history(*call))
    began = time.monotonic()
    for _ in range(15):
        await asyncio.gather(*(edge.edge.audience.history(HistoryQuery()) for _ in range(100)))
    assert len(asked) == 15 and time.monotonic() - began > 0.45


async def test_a_request_under_way_is_refused_as_soon_as_the_broker_goes(nats, edge, monkeypatch):
    asked = asyncio.Event()

    async def hang(*_):
        asked.set()
        await asyncio.Future()

    monkeypatch.setattr(Archive, "history", hang)
    asking = asyncio.create_task(edge.call("GET", "/api/duels", status=503))
    await asked.wait()
    nats.kill()
    await asyncio.wait_for(asking, 10)


async def test_the_origin_answers_only_on_answer_topics(nats, origin, edge):
    ask, request = f"glyphlive.ask.{edge.edge.follower.origin}", wire.encode(wire.GetDuel("nope"))
    async with await nats_client.connect(nats.url) as client:
        wrong, right = [await client.subscribe(f"glyphlive.{topic}") for topic in ("elsewhere", "answer.x.1")]
        for subscription in (wrong, right):
            await client.publish(ask, request, reply=subscription.subject)
        await until(lambda: right.pending_msgs)
        assert not wrong.pending_msgs
