import msgspec
import pytest

from glyphlive.errors import Conflict, NotFound
from glyphlive.lab import policy
from glyphlive.lab.files import DUELS, PICKS
from glyphlive.lab.picks import Picked, next_pairs, pick, undo
from glyphlive.lab.records import League


def prefer(bench, letter):
    [pair] = next_pairs(bench.lab, 1).pairs
    return pick(
        bench.lab, Picked(pair.duel, "left" if pair.left.startswith(f"Answer {letter}") else "right", 900)
    )


def test_pairs_are_blind_and_their_sides_are_mixed(bench):
    bench.recipes("dear", "cheap")
    bench.record("dear", "cheap", "p" * 100 + "a")
    queue = next_pairs(bench.lab, 200)
    assert queue.waiting == len(queue.pairs) == 100
    assert 35 <= sum(pair.left.startswith("Answer a") for pair in queue.pairs) <= 65
    assert b"dear" not in msgspec.json.encode(queue)


def test_a_pick_is_recorded_in_both_files_and_names_the_recipes(bench):
    bench.recipes("dear", "cheap")
    [duel] = bench.record("dear", "cheap", "p")
    bench.lab.vault.append(DUELS, msgspec.to_builtins(duel) | {"arena": 7})
    reveal = prefer(bench, "b")
    assert getattr(reveal, reveal.choice).recipe == "cheap"
    [line], last = bench.lines(PICKS), bench.lines(DUELS)[-1]
    assert (line["duel"], line["winner"], line["left"], line["ms"]) == (duel.id, "b", reveal.left.side, 900)
    assert (last["outcome"], last["decided_by"], last["arena"]) == ("b", "pick", 7)
    with pytest.raises(Conflict):
        pick(bench.lab, Picked(duel.id, "tie"))


def test_undo_takes_back_a_pick_and_its_effect(bench):
    bench.recipes("dear", "cheap")
    first, _ = bench.record("dear", "cheap", "pp")
    assert prefer(bench, "b").route_after == "cheap"
    assert undo(bench.lab, None).duel == first.id
    assert next_pairs(bench.lab, 0).waiting == 2
    in_force = policy.in_force(bench.lab)
    assert (in_force.route_for(League()).games, in_force.unblinding.picks) == (0, 0)
    with pytest.raises(NotFound):
        undo(bench.lab, None)


def test_unblinding_is_scored_against_the_route_before_each_pick(bench):
    bench.recipes("dear", "cheap")
    bench.record("dear", "cheap", "ppp")
    scores = [prefer(bench, "b").unblinding for _ in range(3)]
    assert [(it.picks, it.agree) for it in scores] == [(1, 0), (2, 1), (3, 2)]


def test_picks_from_another_program_count_and_are_scored_by_replay(bench):
    bench.recipes("dear", "cheap")
    duels = bench.record("dear", "cheap", "p" * 8)
    bench.lab.vault.append(
        PICKS, *({"ts": it.ts + at, "duel": it.id, "winner": "b"} for at, it in enumerate(duels))
    )
    built = policy.rebuild(bench.lab)
    assert (built.route_for(League()).verdict, built.unblinding.picks, built.unblinding.agree) == (
        "best",
        8,
        7,
    )


def test_twenty_picks_over_several_leagues_give_advice(bench):
    bench.recipes("cheap", "dear")
    for domain in ("work", "travel", "coding", "cooking", "writing"):
        bench.record("dear", "cheap", "pppp", domain=domain)
    for letter in "aaaab" * 4:
        prefer(bench, letter)
    route = policy.in_force(bench.lab).route_for(League())
    assert (route.recipe, route.verdict) == ("dear", "best")
