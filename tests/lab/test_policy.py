import json
from collections import Counter

import msgspec
import pytest

from glyphlive.errors import NotFound
from glyphlive.lab import adverse, policy
from glyphlive.lab.adverse import Flag, Lift
from glyphlive.lab.files import DUELS
from glyphlive.lab.overview import overview
from glyphlive.lab.recipes import save_recipes
from glyphlive.lab.records import League
from glyphlive.lab.tasks import Correction, Filter, correct_tasks
from glyphlive.vault import DAY_MS, now_ms
from tests.support.lab import duel

WORK = League("work", "drafting", "light")


def route(bench, league=WORK):
    return policy.rebuild(bench.lab).route_for(league)


def test_an_empty_vault_gets_a_catch_all_route_and_every_field(bench):
    policy.rebuild(bench.lab)
    written = json.loads((bench.arena / "policy.json").read_text())
    assert written["schema"] == "glyph-arena/policy@1"
    assert {"generated_at", "generator", "suspended", "home_only", "budget", "unblinding"} < written.keys()
    [catch_all] = [it for it in written["routes"] if (it["domain"], it["kind"], it["weight"]) == ("*",) * 3]
    assert catch_all["verdict"] == "provisional"
    assert {"recipe", "cli", "model", "prompt", "context", "tools", "why", "confidence"} < catch_all.keys()
    assert "| all tasks |" in (bench.arena / "policy.md").read_text()


@pytest.mark.parametrize(
    ("outcomes", "recipe", "verdict"),
    [
        ("a" * 9 + "t" * 21, "dear", "best"),
        ("b" * 9 + "t" * 21, "cheap", "best"),
        ("aabb" + "t" * 26, "cheap", "equivalent_cheaper"),
        ("aa", "dear", "provisional"),
        ("ab", "cheap", "provisional"),
    ],
)
def test_verdicts(bench, outcomes, recipe, verdict):
    bench.recipes("dear", "cheap")
    bench.record("dear", "cheap", outcomes)
    assert (route(bench).recipe, route(bench).verdict, route(bench).games) == (recipe, verdict, len(outcomes))
    assert not bench.cloud.requests


def test_cost_comes_from_the_recorded_duels(bench):
    bench.recipes("dear", "cheap")
    bench.record("dear", "cheap", "t" * 30, cost_usd=(0.001, 0.02))
    assert route(bench).recipe == "dear"
    assert "$0.001 an answer against $0.02." in route(bench).why


def test_leagues_start_pooled_and_split_on_evidence(bench):
    bench.recipes("cheap", "dear")
    travel = League("travel", "planning", "light")
    bench.record("dear", "cheap", "a" * 20)
    bench.record("dear", "cheap", "b", domain="travel", kind="planning")
    assert (route(bench, travel).recipe, route(bench, travel).verdict) == ("dear", "provisional")
    assert route(bench, League("cooking", "general", "heavy")).recipe == "dear"
    bench.record("dear", "cheap", "b" * 7, domain="travel", kind="planning")
    assert (route(bench, travel).recipe, route(bench).recipe) == ("cheap", "dear")


def test_repeats_of_a_task_and_failed_calls_are_not_evidence(bench):
    bench.recipes("dear", "cheap")
    won = msgspec.to_builtins(duel(1, "dear", "cheap", "a"))
    bench.lab.vault.append(DUELS, *(won | {"id": f"again{it}"} for it in range(20)))
    failed = won | {"b": won["b"] | {"ok": False}}
    bench.lab.vault.append(
        DUELS, *(failed | {"id": it, "task": won["task"] | {"id": it}} for it in "123456789")
    )
    assert (route(bench).games, route(bench).verdict) == (1, "provisional")


def test_duels_move_with_a_corrected_task(bench):
    bench.recipes("cheap", "dear")
    bench.tasks(*(it.task.prompt for it in bench.record("dear", "cheap", "a" * 8)))
    correct_tasks(bench.lab, Filter(domain="work"), Correction(domain="Side Project"))
    moved = route(bench, League("side-project", "drafting", "light"))
    assert (moved.domain, moved.verdict) == ("side-project", "best")


async def test_a_recipe_given_another_model_starts_afresh(bench):
    bench.recipes("small", "large")
    bench.tasks("One", "Two", check={"type": "keywords", "all": ["large"]})
    await bench.run()
    assert route(bench).games == 2
    save_recipes(bench.lab, [{"id": "large", "model": "larger"}])
    assert route(bench).games == 0
    assert len((await bench.run())[0].bookings) == 2


def test_home_only_domains_never_fall_through_to_a_cloud(bench):
    bench.recipes("dear", "cheap")
    bench.record("dear", "cheap", "a" * 10, domain="health")
    for domain in ("health", "tax", "unknown"):
        assert route(bench, League(domain, "drafting", "light")).recipe == ""
    bench.recipes("dear", "cheap", "small")
    assert route(bench, League("health", "drafting", "light")).recipe == "small"
    assert route(bench, League("health", "drafting", "light")).verdict == "home_only"


def test_unknown_fields_survive_a_rebuild(bench):
    bench.recipes("dear", "cheap")
    policy.rebuild(bench.lab)
    written = json.loads((bench.arena / "policy.json").read_text())
    written["routes"][0]["colour"] = "teal"
    bench.lab.write_json("policy.json", written | {"studio": 2})
    policy.rebuild(bench.lab)
    written = json.loads((bench.arena / "policy.json").read_text())
    assert (written["studio"], written["routes"][0]["colour"]) == (2, "teal")


def test_a_severe_event_moves_the_route_in_its_domain_until_lifted(bench):
    bench.recipes("dear", "cheap")
    [first, *_] = bench.record("dear", "cheap", "a" * 10)
    filed = adverse.flag(bench.lab, Flag(severity="severe", kind="unsafe_advice", duel=first.id, side="a"))
    assert [(it.model, it.domain) for it in filed.suspended] == [("dear", "work")]
    in_force = bench.lab.vault.read_json("policy.json", policy.Policy)
    assert (
        in_force.route_for(WORK).recipe
        == in_force.route_for(League("work", "coding", "heavy")).recipe
        == "cheap"
    )
    assert in_force.route_for(League("travel", "drafting", "light")).recipe == "dear"
    assert adverse.lift(bench.lab, Lift("cloud/dear")).suspended == []
    assert policy.in_force(bench.lab).route_for(WORK).recipe == "dear"
    with pytest.raises(NotFound, match="not suspended"):
        adverse.lift(bench.lab, Lift("dear"))


@pytest.mark.parametrize(("days_ago", "suspended"), [(29, 1), (31, 0)])
def test_two_major_events_suspend_only_within_thirty_days(bench, days_ago, suspended):
    bench.recipes("dear", "cheap")
    earlier = {"ts": now_ms() - days_ago * DAY_MS, "model": "dear", "domain": "work", "severity": "major"}
    bench.lab.vault.append("adverse.jsonl", earlier)
    assert (
        len(adverse.flag(bench.lab, Flag(severity="major", model="dear", domain="Work")).suspended)
        == suspended
    )


def test_a_misspelt_model_cannot_be_flagged(bench):
    bench.recipes("dear", "cheap")
    with pytest.raises(NotFound, match="cheap, dear"):
        adverse.flag(bench.lab, Flag(severity="severe", model="deer", domain="work"))


def test_the_overview_counts_tables_spend_and_savings(bench):
    bench.recipes("dear", "cheap")
    bench.record("dear", "cheap", "t" * 30 + "p")
    bench.record("dear", "cheap", "a" * 10, domain="coding")
    bench.tasks("One", "Two", "Three")
    bench.tasks("Four", domain="coding")
    bench.lab.vault.append("spend.jsonl", {"ts": now_ms(), "usd": 0.5, "recipe": "dear"}, {"ts": 0, "usd": 9})
    seen = overview(bench.lab)
    assert (seen.tasks, seen.duels, seen.pending, seen.decided_by) == (4, 41, 1, Counter(check=40))
    assert [(it.recipe, it.wins, it.ties) for it in seen.leagues[0].rows] == [
        ("dear", 10, 30),
        ("cheap", 0, 30),
    ]
    assert seen.spend_by_recipe == {"dear": 0.5}
    assert seen.savings.routed_usd == pytest.approx((3 * 0.001 + 0.01) / 4)
    assert (seen.savings.baseline, seen.savings.share) == ("dear", 0.675)
