"""Sentinels and the scout."""

import asyncio
import time

import pytest

from glyphlive.errors import Conflict
from glyphlive.lab import policy, sentinels
from glyphlive.lab.adverse import Lift, lift
from glyphlive.lab.records import ROUNDS_FILE, League
from glyphlive.lab.scout import add_challenger, scout
from glyphlive.lab.service import open_lab
from glyphlive.lab.setup import switch_sentinels
from glyphlive.vault import DAY_MS
from tests.support.provider import Fail, Json
from tests.support.server import until

RIGHT = ["1081", "215", "77", "48", "Canberra", "Mercury", '{"city": "a", "country": "b"}', "Wide and blue."]


def knowing(body):
    return dict(zip(sentinels.BUILT_IN, RIGHT, strict=True))[body["messages"][-1]["content"]]


async def watch(bench, force=True):
    async with bench.session() as session:
        return await sentinels.run_sentinels(session, force)


@pytest.fixture
async def watched(bench):
    bench.recipes("dear", "cheap")
    bench.cloud.script("dear", knowing)
    [first] = await watch(bench)
    assert (first.recipe, len(first.passed)) == ("dear", 8)
    return bench


async def test_a_round_is_due_once_a_week(watched):
    assert await watch(watched, force=False) == []
    [line] = watched.lines(ROUNDS_FILE)
    watched.lab.vault.write_atomic(ROUNDS_FILE, b"")
    watched.lab.vault.append(ROUNDS_FILE, line | {"ts": line["ts"] - 7 * DAY_MS})
    assert len(await watch(watched, force=False)) == 1


@pytest.mark.parametrize("first", ["I forget", "", Fail(400)])
async def test_one_slip_or_a_failed_call_files_nothing(watched, first):
    watched.cloud.script("dear", first, knowing)
    [done] = await watch(watched)
    assert not done.lost
    assert not (watched.arena / "adverse.jsonl").exists()


async def test_a_model_that_stays_worse_is_filed_then_suspended_and_a_lift_resets_its_bar(watched):
    watched.cloud.script("dear", "I forget")
    [done] = await watch(watched)
    assert len(done.lost) == 7
    assert len(watched.cloud.chats) == 8 + 8 + 7
    [event] = watched.lines("adverse.jsonl")
    assert (event["kind"], event["severity"], event["source"]) == ("regression", "major", "sentinel")
    await watch(watched)
    assert policy.in_force(watched.lab).route_for(League("work")).recipe == "cheap"
    lift(watched.lab, Lift("dear"))
    assert [it.lost for it in await watch(watched)] == [[]]


async def test_a_server_runs_them_only_once_switched_on(bench, monkeypatch):
    monkeypatch.setattr(sentinels, "LOOK_EVERY_S", 0.02)
    bench.recipes("small", "large")
    async with bench.session() as session, open_lab(bench.home, session.gate):
        await asyncio.sleep(0.1)
        assert not bench.local.chats
        switch_sentinels(bench.lab, True)
        await until(lambda: (bench.arena / ROUNDS_FILE).exists())
    assert len(bench.local.chats) == 8


def listed(model, days_old, usd, **more):
    pricing = {"prompt": str(usd / 1e6), "completion": str(4 * usd / 1e6)}
    return {"id": model, "created": time.time() - days_old * 86_400, "pricing": pricing, **more}


async def test_the_scout_lists_unused_local_models_and_new_well_priced_ones(bench):
    bench.recipes("small", taken={"cli": "openrouter", "model": "acme/taken"})
    bench.local.routes["/v1/models"] = Json(
        {"data": [{"id": it} for it in ("small", "large", "nomic-embed", "x:cloud")]}
    )
    catalogue = [
        listed("acme/taken", 1, 0.1),
        listed("acme/new", 10, 0.2),
        listed("acme/earlier", 20, 0.2),
        listed("bolt/old", 400, 0.1),
        listed("core/free", 1, 0),
        listed("dart/tiny", 1, 0.1, context_length=2048),
        listed("open/auto", 1, -1),
        *(listed(f"dear{it}/new", 1, 9) for it in range(4)),
    ]
    bench.local.routes["/openrouter/v1/models"] = Json({"data": catalogue})
    async with bench.session() as session:
        assert [it.model for it in (await scout(session, web=False)).challengers] == ["home/large"]
        assert "openrouter" not in bench.sent(bench.local)
        found = await scout(session)
        assert [it.model for it in found.challengers] == ["home/large", "openrouter/acme/new"]
        bench.local.routes["/openrouter/v1/models"] = Fail(500)
        assert (await scout(session)).unreachable[0].startswith("openrouter")
    assert not bench.local.chats
    assert add_challenger(bench.lab, "openrouter/acme/new").source == "scout"
    with pytest.raises(Conflict):
        add_challenger(bench.lab, "openrouter/acme/new")
