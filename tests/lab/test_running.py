import asyncio
import threading
from collections import Counter

import pytest

from glyphlive.errors import BadInput, Conflict, Forbidden
from glyphlive.lab.answering import STYLES, TOOL_ROUNDS
from glyphlive.lab.lineup import Wanted
from glyphlive.lab.running import Runner
from tests.support.provider import Fail, Say
from tests.support.server import until


def prompts(count, word="memo"):
    return [f"Write {word} number {number}" for number in range(count)]


def asked(stand_in, model):
    return [chat for chat in stand_in.chats if chat["model"] == model]


async def test_a_plan_sends_nothing_and_its_worst_cost_covers_the_run(bench):
    bench.recipes("cheap", "dear")
    bench.tasks(*prompts(30))
    async with bench.session() as session:
        plan = await Runner(session).plan(Wanted())
    assert not bench.cloud.requests
    assert (len(plan.bookings), len(plan.prompts), plan.cloud) == (20, 20, ["cloud/cheap", "cloud/dear"])
    _, status = await bench.run()
    assert status.outcomes == {"pending": 20}
    assert 0 < status.cost_usd < plan.likely_usd < plan.worst_usd
    assert sum(it["usd"] for it in bench.lines("spend.jsonl")) == pytest.approx(status.cost_usd)
    assert {it.a.recipe for it in bench.lab.duels().values()} == {"cheap", "dear"}
    again, _ = await bench.run()
    assert len(again.bookings) == 10
    assert again.likely_usd == pytest.approx(status.cost_usd / 2)


async def test_a_run_needs_consent_and_the_plan_that_was_shown(bench):
    bench.recipes("cheap", "dear")
    bench.tasks(*prompts(2))
    async with bench.session() as session:
        runner = Runner(session)
        stale, plan = await runner.plan(Wanted()), await runner.plan(Wanted())
        with pytest.raises(Forbidden):
            runner.start(plan.id, confirmed=False)
        with pytest.raises(Conflict):
            runner.start(stale.id, confirmed=True)
    assert not bench.cloud.requests
    await bench.run()
    bench.recipes("cheap", "dear", "judge")
    plan, _ = await bench.run()
    assert plan.bookings
    assert not plan.needs_consent


async def test_duels_go_where_the_route_is_least_sure(bench):
    bench.recipes("small", "large")
    bench.record("small", "large", "a" * 25, domain="coding")
    bench.record("small", "large", "ab" + "t" * 3)
    bench.tasks(*prompts(30))
    bench.tasks(*prompts(30, "code"), domain="coding")
    plan, _ = await bench.run(duels=10)
    assert Counter(it.league.domain for it in plan.bookings)["work"] >= 9


async def test_duels_run_at_once_and_a_cancelled_run_is_resumed(bench):
    bench.recipes("small", "large")
    bench.tasks(*prompts(40))
    bench.local.script("large", "Quick", "Quick", Say("Slow", hold=threading.Event()))
    async with bench.session() as session:
        runner = Runner(session)
        plan = await runner.plan(Wanted(duels=9))
        runner.start(plan.id, confirmed=False)
        await until(lambda: len(asked(bench.local, "large")) == 6)
        await runner.cancel()
    assert (runner.status.running, runner.status.done) == (False, 2)
    assert (bench.arena / "policy.json").exists()
    bench.local.script("large", "Quick")
    rest, _ = await bench.run()
    assert (rest.resumed, len(rest.bookings)) == (True, 7)
    assert sorted(it.task.id for it in bench.lab.duels().values()) == sorted(it.task for it in plan.bookings)
    assert not (await bench.run())[0].resumed
    assert not [*(bench.arena / "runs").iterdir()]


async def test_two_runs_at_once_never_hold_the_same_duel(bench):
    bench.recipes("small", "large")
    bench.tasks(*prompts(12))
    await asyncio.gather(bench.run(duels=12), bench.run(duels=12))
    assert Counter(it.task.id for it in bench.lab.duels().values()) == dict.fromkeys(bench.lab.tasks(), 1)


async def test_the_cap_stops_a_run(bench):
    bench.configure(cap_usd=0.001)
    bench.recipes("small", "dear")
    bench.tasks(*prompts(20))
    _, status = await bench.run()
    assert "cap" in status.stopped
    assert status.done <= 4
    assert not bench.cloud.chats


async def test_a_broken_recipe_sits_out_and_its_duels_can_be_held_later(bench):
    bench.recipes("small", "dear")
    bench.tasks(*prompts(20))
    bench.local.script("small", Fail(400, "No such model"))
    _, status = await bench.run()
    assert "No such model" in status.errors[0]
    assert len(bench.cloud.chats) == status.outcomes["error"] <= 6
    bench.local.script("small", "Mended")
    assert (await bench.run())[1].outcomes == {"pending": 20}


async def test_a_recipe_that_cannot_be_called_is_named(bench):
    bench.configure(bench.cloud.toml("keyed", api_key_env="ABSENT_API_KEY"))
    bench.recipes("small", "large", keyless={"cli": "keyed"})
    bench.tasks("One")
    plan, status = await bench.run()
    assert "ABSENT_API_KEY" in plan.remarks[0]
    assert status.outcomes == {"pending": 1}
    bench.recipes("small")
    with pytest.raises(BadInput, match="two active"):
        await bench.run()


async def test_styles_and_context_within_its_budget(bench):
    bench.recipes(small={"prompt": "expert"}, large={"system": "Be a pirate.", "context": "domain"})
    bench.settings(domains=[{"name": "work", "folders": ["Work"]}], context_bytes=300)
    bench.note("Work/a.md", "Filler. " * 500)
    bench.note("Work/b.md", "The quokka launch is in May.")
    bench.note("Other/c.md", "A quokka elsewhere.")
    bench.tasks("Write about the quokka launch")
    await bench.run()
    assert asked(bench.local, "small")[0]["messages"][0]["content"] == STYLES["expert"]
    system = asked(bench.local, "large")[0]["messages"][0]["content"]
    assert system.startswith("Be a pirate.")
    assert "launch is in May" in system
    assert "elsewhere" not in system
    assert len(system[system.index("## ") :]) <= 300


async def test_tools_search_the_notes_and_run_javascript(bench):
    bench.recipes("small", large={"tools": "vault+js"})
    bench.note("Diary.md", "The boat is called Petrel.")
    bench.tasks("What is my boat called?", domain="unknown")
    calls = [
        ("search_vault", {"query": "boat"}),
        ("run_javascript", {"code": "console.log(6 * 7)"}),
        ("rm", {}),
    ]
    bench.local.script("large", Say(tools=calls), "Petrel")
    await bench.run()
    found, printed, refused = (it["content"] for it in asked(bench.local, "large")[1]["messages"][-3:])
    assert ("Petrel" in found, printed.strip(), "no such tool" in refused) == (True, "42", True)


async def test_the_tool_loop_is_bounded(bench):
    bench.recipes("small", large={"tools": "vault"})
    bench.tasks("Find it")
    bench.local.script("large", Say(tools=[("search_vault", {"query": "it"})]))
    _, status = await bench.run()
    assert len(asked(bench.local, "large")) == TOOL_ROUNDS + 1
    assert "still calling tools" in status.errors[0]
