import asyncio
import json
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from glyphlive.broadcast.messages import BracketChanged
from tests.support.provider import Fail, Say, fenced
from tests.support.server import GLYPHLIVE, blinker, running, spawned, until

DRAWING = fenced(blinker("hello")["script"])


def plan(*models, **options):
    entrants = [{"model": f"mock/{model}", "max_tokens": 100} for model in models]
    return {"entrants": entrants, "prompts": ["Draw."], "vote_s": 0.01, **options}


async def start(server, *models, **options):
    return (await server.call("POST", "/api/tournaments", plan(*models, **options), status=202))["bracket"][
        "id"
    ]


async def settled(server, tournament_id):
    """Its report, once it has stopped and the stage is clear."""

    async def stopped():
        report = await server.call("GET", f"/api/tournaments/{tournament_id}")
        return report["bracket"]["state"] != "running" and not server.origin.tournaments.busy and report

    return await until(stopped)


def asked(provider):
    return sorted(chat["model"] for chat in provider.chats)


async def voting(server, after=None):
    hub = server.origin.hub
    return await until(lambda: hub.duel and hub.duel.phase == "voting" and hub.duel.id != after and hub.duel)


async def test_the_crowd_decides_a_knockout_whose_bracket_never_tells_the_sides(
    tmp_path, provider, monkeypatch
):
    async with running(tmp_path, provider.toml(local=True)) as server:
        brackets = []
        server.origin.hub.subscribe(lambda m: isinstance(m, BracketChanged) and brackets.append(m.bracket))
        await server.download("/")
        swaps = iter([True, False])
        monkeypatch.setattr("glyphlive.duel.phases.swaps_sides", lambda *_: next(swaps))
        tournament_id = await start(server, "x", "y", format="knockout", best_of=3, vote_s=600)

        first = await voting(server)
        await until(lambda: len(provider.chats) == 4)  # the next duel has composed while this one plays
        seen = json.dumps([await server.get("/api/duels"), await server.get("/api/leaderboard")])
        assert "mock/" not in seen
        before = brackets[-1].rounds[0][0]
        await server.call("POST", f"/api/duels/{first.id}/votes", {"choice": "a"}, as_viewer=True)
        assert brackets[-1].rounds[0][0] == before and before.playing
        await server.act(first.id, "reveal")
        second = await voting(server, first.id)
        await server.call("POST", f"/api/duels/{second.id}/votes", {"choice": "b"}, as_viewer=True)
        await server.act(second.id, "reveal")

        assert (await settled(server, tournament_id))["bracket"]["champion"] == "mock/y"
        assert {(b.rounds[0][0].first, b.rounds[0][0].second) for b in brackets} == {("mock/x", "mock/y")}
        assert asked(provider) == ["x", "x", "y", "y"]
        best = (await server.get("/api/leaderboard?audience_only=true"))["standings"][0]
        assert (best["name"], best["wins"]) == ("mock/y", 2)

        monkeypatch.undo()
        await server.play(blinker("a"), blinker("b"))
        assert server.origin.hub.bracket is None


async def test_it_pauses_before_the_cap_and_resumes_under_a_higher_one(tmp_path, provider, priced):
    async with running(tmp_path, priced(0.25)) as server:
        estimate = await server.call("POST", "/api/tournaments/estimate", plan("x", "y", "weak"))
        assert (estimate["most_duels"], estimate["high_usd"]) == (3, pytest.approx(0.6))
        assert "will pause" in estimate["summary"] and not provider.chats
        tournament_id = await start(server, "x", "y", "weak")
        report = await settled(server, tournament_id)
        assert (report["bracket"]["state"], report["bracket"]["played"]) == ("paused", 1)
        assert "monthly_cap_usd" in report["problem"] and len(provider.chats) == 2
    async with running(tmp_path, priced(1)) as server:
        await server.call("POST", f"/api/tournaments/{tournament_id}/resume")
        report = await settled(server, tournament_id)
        assert (report["bracket"]["state"], report["spent_usd"], len(provider.chats)) == ("done", 0.3, 6)
        estimate = await server.call("POST", "/api/tournaments/estimate", plan("x", "y"))
        assert estimate["likely_usd"] == pytest.approx(0.1)


async def test_a_model_that_cannot_answer_loses_nothing_and_holds_nobody_up(tmp_path, provider):
    provider.script("dead", Fail(404, "no such model"))
    async with running(tmp_path, provider.toml(local=True)) as server:
        tournament_id = await start(server, "dead", "x", "weak")
        report = await settled(server, tournament_id)
        assert (report["bracket"]["state"], report["bracket"]["played"]) == ("paused", 1)
        assert "mock/dead cannot answer" in report["problem"] and asked(provider).count("dead") == 2
        path = f"/api/tournaments/{tournament_id}/resume"
        await server.call("POST", path, {"without": ["mock/nobody"]}, status=400)
        await server.call("POST", path, {"without": ["mock/dead"]})
        assert (await settled(server, tournament_id))["bracket"]["champion"] == "mock/x"
        rated = [standing["name"] for standing in (await server.get("/api/leaderboard"))["standings"]]
        assert rated == ["mock/x", "mock/weak"]


async def test_only_the_presenter_pauses_resumes_and_cancels(tmp_path, provider):
    async with running(tmp_path, provider.toml(local=True)) as server:
        await server.call("POST", "/api/tournaments", plan("x", "y"), as_viewer=True, status=401)
        await server.call(
            "POST", "/api/tournaments", {"entrants": [{"model": "no/x"}, {"model": "mock/y"}]}, status=400
        )
        tournament_id = await start(server, "x", "y", "z", vote_s=600)
        path = f"/api/tournaments/{tournament_id}"
        await server.call("POST", "/api/tournaments", plan("x", "y"), status=409)
        first = await voting(server)
        await until(lambda: len(provider.chats) == 4)
        await server.call("POST", f"{path}/pause")
        await server.act(first.id, "reveal")
        second = await voting(server, first.id)
        await server.act(second.id, "cancel")
        assert (await settled(server, tournament_id))["bracket"]["played"] == 1
        assert "mock/" not in json.dumps(
            await server.get(f"/api/duels/{second.id}")
        )  # it will be played again

        await server.call("POST", f"{path}/resume")
        await voting(server, second.id)
        await until(lambda: len(provider.chats) == 6)  # the cancelled duel's answers were used again
        assert (await server.call("POST", f"{path}/cancel"))["bracket"]["state"] == "cancelled"
        await until(lambda: server.origin.show.idle)
        assert server.origin.hub.bracket is None and len(provider.chats) == 6
        await server.call("POST", f"{path}/resume", status=409)


def stored_answers(data):
    with closing(sqlite3.connect(data / "history.sqlite3")) as db:
        records = [json.loads(row[0]) for row in db.execute("SELECT record FROM records")]
    return sum(corner["code"] is not None for record in records for corner in record["corners"].values())


async def test_a_killed_server_carries_on_without_paying_twice(tmp_path, provider):
    provider.script("x", Say(DRAWING, hold=threading.Event()), Say(DRAWING))
    async with spawned(tmp_path / "data", config=provider.toml(local=True)) as server:
        tournament_id = await start(server, "x", "weak", format="knockout")
        await until(lambda: stored_answers(server.data) == 1 and len(provider.chats) == 2)
        server.process.kill()
    async with running(tmp_path / "data") as server:
        assert (await settled(server, tournament_id))["bracket"]["champion"] == "mock/x"
    assert asked(provider) == ["weak", "x", "x"]


async def test_the_same_command_resumes_after_a_kill(tmp_path, provider, priced):
    provider.script("x", Say(DRAWING), Say(DRAWING, hold=threading.Event()), Say(DRAWING))
    (tmp_path / "config.toml").write_text(priced(10))
    command = [
        *GLYPHLIVE,
        "tournament",
        "mock/x",
        "mock/weak",
        "--prompt",
        "one",
        "--prompt",
        "two",
        "--data",
        tmp_path,
    ]
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet) as process:
        try:
            await until(lambda: len(provider.chats) == 4 and stored_answers(tmp_path) == 3)
        finally:
            process.kill()
    done = await asyncio.to_thread(
        subprocess.run, command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True
    )
    assert "Resuming tournament" in done.stderr and "if every answer uses" in done.stderr
    assert "mock/x won. It has cost $0.20." in done.stdout and "2-0-0" in done.stdout
    assert asked(provider) == ["weak", "weak", "x", "x", "x"]
