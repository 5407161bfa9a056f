"""The decision rule against its arithmetic, simulated leagues and public data."""

import json
import random
from collections import Counter

import numpy as np
import pytest

from glyphlive.lab.agreement import agreement
from glyphlive.lab.checks import check_text
from glyphlive.lab.numbers import as_number
from glyphlive.lab.records import Check
from glyphlive.lab.rule import Tally, chance_lead_below, is_better, is_even
from tests.support import leagues
from tests.support.lab import task

needs_gsm8k = pytest.mark.skipif(not leagues.GSM8K.exists(), reason="../shared/data/gsm8k is absent")


@pytest.mark.parametrize(("wins", "losses"), [(7, 0), (16, 4), (23, 7)])
def test_better_needs_a_bayes_factor_of_ten(wins, losses):
    assert is_better(Tally(wins, losses, 9))
    assert not is_better(Tally(wins - 1, losses + 1, 9))
    assert not is_better(Tally(losses, wins, 9))


@pytest.mark.parametrize("tally", [Tally(0, 0, 0), Tally(3, 1, 26), Tally(8, 1, 21), Tally(40, 50, 10)])
def test_the_chance_of_a_small_lead_matches_sampling(tally):
    win, loss, _ = np.random.default_rng(1).dirichlet(np.array(tally) + 1, 200_000).T
    assert chance_lead_below(tally, 0.2) == pytest.approx(np.mean(win - loss < 0.2), abs=0.01)


def test_many_ties_do_not_make_a_far_better_recipe_even():
    assert is_even(Tally(2, 2, 26))
    assert not is_even(Tally(8, 1, 21))
    assert not is_even(Tally(0, 0, 2))


def test_equal_recipes_are_seldom_given_a_winner_however_often_they_are_checked():
    def names_a_winner(rng):
        wins = np.cumsum([rng.random() < 0.5 for _ in range(100)]).tolist()
        return any(is_better(Tally(max(won, n - won), min(won, n - won))) for n, won in enumerate(wins, 1))

    assert 0.02 < np.mean([names_a_winner(random.Random(seed)) for seed in range(300)]) < 0.1


def test_thirty_duels_a_league_keep_most_accuracy_for_about_half_the_calls():
    result = leagues.simulate(-0.03, 0.3, adaptive=False, seeds=range(20))
    assert result.accuracy >= 0.95
    assert result.dear_calls <= 0.55


def test_duels_chosen_adaptively_go_to_the_leagues_that_are_in_doubt():
    rng, held = random.Random(0), Counter()

    def league(gap):
        def draw():
            held[gap] += 1
            return rng.choices([(True, True), (True, False), (False, True)], [0.92 - gap, 0.04 + gap, 0.04])[
                0
            ]

        return leagues.Subject(0.9, 0.9 - gap, draw)

    routes = leagues.play([league(gap) for gap in (0, 0.15, 0.6) * 4], 30, adaptive=True)
    assert held[0.15] > 2 * held[0.6]
    assert (routes[::3], routes[2::3]) == (["cheap"] * 4, ["dear"] * 4)


@needs_gsm8k
def test_the_weaker_model_seldom_gets_the_route_on_gsm8k():
    assert leagues.share_routed_to_the_weaker(leagues.read_marks(), 400) < 0.1


@needs_gsm8k
def test_answers_marked_right_pass_the_number_check_and_never_agree_with_wrong_ones():
    lines = (leagues.GSM8K / "test.jsonl").read_text(encoding="utf-8").splitlines()
    known = {it["question"]: as_number(it["answer"].rpartition("#")[2]) for it in map(json.loads, lines)}
    rows, models = leagues.read_rows(), (leagues.STRONGER, leagues.WEAKER)
    rejected = false_ties = 0
    for row in rows:
        prompt, replies = row["prompt"], [row[f"{model}_response"] for model in models]
        right = [check_text(Check("number", expect=known[prompt]), it, prompt).passed for it in replies]
        rejected += sum(not it and row[model] == "True" for it, model in zip(right, models, strict=True))
        false_ties += right[0] != right[1] and bool(agreement(task(prompt, kind="general"), *replies))
    assert rejected <= 10  # the marks are kind to a few, such as 0.5 for 5
    assert false_ties == 0
