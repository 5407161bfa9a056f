"""Blind duels: nothing that a viewer can reach says who is who, or how the vote stands."""

import asyncio
import json

import pytest

from tests.support.provider import Fail, Say, fenced
from tests.support.server import blinker, running

ARTIFACTS = ["a.cast", "b.cast", "a.png", "a.code", "b.code", "duel.diff", "duel.gif"]


async def vote(server, voter, duel_id, choice):
    async with voter.post(f"/api/duels/{duel_id}/votes", json={"choice": choice}) as response:
        return response.status


async def enrolled(server):
    voter = server.session()
    async with voter.get("/"):
        return voter


@pytest.mark.parametrize(
    "rival",
    [Say(fenced("const secretive = require('fs');")), Fail(404, "no model secretive")],
    ids=["violation", "provider error"],
)
async def test_nothing_gives_the_game_away_before_the_reveal(tmp_path, provider, rival):
    provider.script("secret-one", Say(fenced("// by secret-one\n" + blinker("art")["script"]), pause_s=0.01))
    provider.script("secret-two", rival)
    async with running(tmp_path, provider.toml()) as server, server.viewer.ws_connect("/ws") as socket:
        duel_id = await server.start({"model": "mock/secret-one"}, {"model": "mock/secret-two"}, blind=True)
        seen = [await socket.receive_str()]
        while '"phase":"voting"' not in seen[-1]:
            seen.append(await socket.receive_str())
        assert await vote(server, await enrolled(server), duel_id, "a") == 200
        paths = ["", f"/{duel_id}", *(f"/{duel_id}/{name}" for name in ARTIFACTS)]
        for path in paths:
            async with server.viewer.get(f"/api/duels{path}") as response:
                seen.append(f"{response.headers} {await response.read()}")
        assert (await server.get("/api/duels?model=mock/secret-one"))["duels"] == []
        assert "secret" not in "".join(seen) and "mock" not in "".join(seen)

        hidden = await server.get(f"/api/duels/{duel_id}")
        assert hidden["votes"] is None
        for side, corner in hidden["corners"].items():
            assert corner["name"] == side.upper()
            assert (
                corner["code"]
                is corner["cost_usd"]
                is corner["completion_tokens"]
                is corner["source"]
                is None
            )
        assert await server.call("GET", f"/api/duels/{duel_id}") == hidden
        assert "secret-one" in json.dumps(await server.call("GET", f"/api/presenter/duels/{duel_id}"))
        blind_gif = await server.download(f"/api/duels/{duel_id}/duel.gif")

        await server.act(duel_id, "reveal")
        shown = await server.get(f"/api/duels/{duel_id}")
        assert {corner["name"] for corner in shown["corners"].values()} == {
            "mock/secret-one",
            "mock/secret-two",
        }
        assert shown["votes"] == {"a": 1, "b": 0, "tie": 0, "both_bad": 0}
        assert provider.url not in json.dumps(shown) and "no model secretive" not in json.dumps(shown)
        assert await server.download(f"/api/duels/{duel_id}/duel.gif") != blind_gif


async def test_one_changeable_vote_each_and_a_limit_on_fresh_cookies(tmp_path):
    async with running(tmp_path, "[server]\nvoters_per_address = 5") as server:
        duel_id = await server.start(blinker("one"), blinker("two"), blind=True, hold=True, vote_s=600)
        voter, crowd = await enrolled(server), [await enrolled(server) for _ in range(30)]
        assert await vote(server, voter, duel_id, "a") == 409
        await server.act(duel_id, "run")
        await server.reach(duel_id, "voting")

        assert await vote(server, server.session(), duel_id, "a") == 401
        assert await vote(server, voter, duel_id, "c") == 400
        assert await vote(server, voter, duel_id, "a") == 200
        statuses = await asyncio.gather(*(vote(server, fresh, duel_id, "tie") for fresh in crowd))
        assert set(statuses) == {200, 429}
        assert await vote(server, voter, duel_id, "b") == 200
        async with voter.get(f"/api/duels/{duel_id}/votes") as response:
            assert await response.json() == {"choice": "b"}

        revealed = await server.act(duel_id, "reveal")
        assert revealed["votes"] == {"a": 0, "b": 1, "tie": statuses.count(200), "both_bad": 0}
        assert await vote(server, voter, duel_id, "a") == 409


async def test_the_vote_closes_by_itself(server):
    duel = await server.play(blinker("one"), blinker("two"), blind=True, vote_s=0.1)
    assert (sum(duel["votes"].values()), duel["verdict"]["winner"]) == (0, "none")
