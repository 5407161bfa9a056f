import asyncio
import csv
import json
import subprocess

from glyphlive.models.calls import NO_KEY
from glyphlive.ranking.records import Tally
from glyphlive.ranking.standings import leaderboards
from tests.support.histories import FAILED_ATTEMPT, corner, duel, store_duels
from tests.support.server import GLYPHLIVE


def records(board):
    return {s.name: (s.wins, s.losses, s.ties) for s in board.standings}


def test_only_fresh_verdicts_between_two_models_are_rated():
    unrated = [
        duel("x", corner("house/maze", source="house"), "a"),
        duel("x", corner("y", source="script"), "a"),
        duel("x", "x", "a"),
        duel("x", "y", "a", label="rerun"),
        duel("x", "y", "a", label="demo"),
        duel("x", corner("y", False, status="PROVIDER_ERROR"), "a"),
        duel("x", corner("y", False, status="TRUNCATED", out_of_default_budget=True)),
        duel("x", "y"),
    ]
    assert leaderboards(unrated, "terminal")[False].standings == []


def test_the_switch_keeps_only_the_audiences_verdicts():
    duels = [duel("x", "y", "b"), duel("x", corner("y", False), "b"), duel("y", "x", unattended=True)]
    boards = leaderboards(duels, "terminal")
    assert records(boards[False]) == {"x": (1, 1, 1), "y": (1, 1, 1)}
    assert boards[False].decided_by == {"audience": 1, "works": 1, "measures": 1}
    assert records(boards[True]) == {"y": (1, 0, 0), "x": (0, 1, 0)}


def test_failures_time_and_cost_count_each_answer_once_and_keep_the_providers_faults_apart():
    carried = corner("x", False, answer_s=9, cost_usd=0.04)
    duels = [
        duel(carried, corner("y", False, status="REFUSED")),
        duel(carried, "y"),
        duel("y", carried),
        duel(corner("x", answer_s=1, cost_usd=0.01), "y", "a"),
        duel(
            corner("x", answer_s=2, cost_usd=0.01, cost_estimated=True), corner("house/maze", source="house")
        ),
        duel(corner("x", False, status="PROVIDER_ERROR", answer_s=100), "y"),
        duel(corner("x", False, status="PROVIDER_ERROR", detail=NO_KEY), "y"),
    ]
    y, x = leaderboards(duels, "terminal")[False].standings
    assert (round(x.failure_rate, 2), x.provider_error_rate, x.answer_s) == (0.33, 0.25, 2)
    assert (x.cost_usd, x.cost_estimated, y.failure_rate, y.cost_usd) == (0.02, True, 0, None)


def test_the_tally_needs_no_verdict():
    answers = [
        corner("x"),
        corner("x", False, status="BLANK"),
        corner("x", repaired_from=FAILED_ATTEMPT),
        corner("x", False, status="COMPILE_ERROR", repaired_from=FAILED_ATTEMPT),
        corner("x", False, status="NO_CODE"),
        corner("x", False, status="PROVIDER_ERROR"),
    ]
    duels = [duel(answer, corner("house/orbs", source="house"), kind="glsl") for answer in answers]
    assert leaderboards(duels, "glsl")[False].tallies == [Tally("x", first_time=2, repaired=1, failed=2)]


async def test_a_crowd_shares_one_computation_until_any_process_changes_the_results(server):
    path, won = server.home.history, duel("=cmd()", "y", "a")
    assert (await server.get("/api/leaderboard"))["standings"] == []
    store_duels(path, [won, duel("p", "q", "a", kind="glsl")])
    boards = await asyncio.gather(*(server.origin.audience.leaderboard("terminal", False) for _ in range(50)))
    assert len(set(map(id, boards))) == 1 and list(records(boards[0])) == ["=cmd()", "y"]

    assert (await server.get("/api/leaderboard?kind=glsl"))["standings"][0]["name"] == "p"
    exported = (await server.download("/api/leaderboard.csv?audience_only=true")).decode("utf-8-sig")
    first = next(csv.DictReader(exported.splitlines()))
    assert (first["name"], first["wins"], float(first["rating"])) == (
        "'=cmd()",
        "1",
        boards[0].standings[0].rating,
    )

    await server.call("DELETE", f"/api/duels/{won.id}")
    assert (await server.get("/api/leaderboard"))["standings"] == []


def test_the_command_rates_the_history_or_a_file(tmp_path):
    def ratings(*arguments):
        return subprocess.run(
            [*GLYPHLIVE, "ratings", *arguments], capture_output=True, text=True, check=True
        ).stdout

    store_duels(tmp_path / "history.sqlite3", [duel("[red]x\x1b[2J", "y", "a", kind="wgsl")])
    table = ratings("--data", tmp_path, "--kind", "wgsl")
    assert "1. [red]x[2J" in table and "1-0-0" in table and "compiled first time" in table
    (tmp_path / "votes.csv").write_text("winner;left;right\nright;x;y\n")
    best = json.loads(ratings("--votes", tmp_path / "votes.csv", "--json"))[0]
    assert (best["name"], best["games"]) == ("y", 1) and best["low"] < best["rating"] < best["high"]
