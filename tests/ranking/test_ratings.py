import csv
import math
from pathlib import Path
from random import Random
from statistics import fmean

import pytest

from glyphlive.errors import BadInput, TooLarge
from glyphlive.ranking.ratings import rate
from glyphlive.ranking.votes import NAMES, read_votes
from tests.support.histories import simulated

VOTES = Path(__file__).parents[3] / "shared/data/votes"
FIELD = {f"m{index}": 700 + 600 * index / 11 for index in range(12)}


def by_name(games):
    return {standing.name: standing for standing in rate(games)[0]}


def ratings(games):
    return {name: standing.rating for name, standing in by_name(games).items()}


def on_elo_scale(scores):
    points = {name: 400 * math.log10(score) for name, score in scores.items()}
    return {name: 1000 + value - fmean(points.values()) for name, value in points.items()}


def test_it_agrees_with_evalica():
    import evalica

    games = list(simulated(FIELD, 5_000, tie_rate=0.2))
    lefts, rights, outcomes = zip(*games, strict=True)
    winners = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    oracle = evalica.bradley_terry(lefts, rights, [winners[outcome] for outcome in outcomes])
    assert ratings(games) == pytest.approx(on_elo_scale(oracle.scores.to_dict()), abs=0.3)


@pytest.mark.skipif(not VOTES.exists(), reason="the public votes are not on this machine")
def test_it_agrees_with_the_published_ratings_of_public_votes():
    rows = csv.DictReader((VOTES / "food-golden.csv").read_text().splitlines())
    golden = {row["item"]: float(row["score"]) for row in rows if row["algorithm"] == "bradley_terry"}
    found = ratings(read_votes(VOTES / "food.csv")[0])
    assert list(found) == list(golden)
    assert found == pytest.approx(on_elo_scale(golden), abs=3)  # the prior's pull on only 30 votes


def test_neither_the_order_of_games_nor_their_sides_matter():
    games = list(simulated(FIELD, 200, tie_rate=0.2))
    flip = {"left": "right", "right": "left", "tie": "tie"}
    flipped = [(right, left, flip[outcome]) for left, right, outcome in Random(1).sample(games, len(games))]
    assert rate(flipped) == rate(games)


@pytest.mark.parametrize("wins", [1, 10, 100_000])
def test_an_unbeaten_model_stays_finite_and_is_known_to_be_better_only_with_evidence(wins):
    best, worst = rate([("x", "y", "left")] * wins)[0]
    assert (best.name, best.wins, worst.losses) == ("x", wins, wins)
    assert best.low < best.rating < best.high < 3000
    assert (best.low > worst.high) == (wins > 1)


def test_the_order_of_groups_that_never_met_is_left_in_doubt():
    found = by_name([*simulated({"a": 1200, "b": 800}, 2000), *simulated({"c": 1000, "d": 1000}, 2000)])
    assert found["a"].low < found["c"].rating and found["b"].high > found["d"].rating


@pytest.mark.parametrize("games", [120, 3_000])
def test_intervals_hold_the_truth_about_95_times_in_100(games):
    standings = [standing for seed in range(60) for standing in rate(simulated(FIELD, games, seed))[0]]
    assert 0.92 < fmean(s.low <= FIELD[s.name] <= s.high for s in standings) < 0.98


def test_records_and_meetings_count_each_game_once():
    standings, meetings = rate(
        [("x", "y", "right"), ("y", "x", "left"), ("x", "y", "tie"), ("x", "y", "left")]
    )
    assert [(s.name, s.games, s.wins, s.losses, s.ties) for s in standings] == [
        ("y", 4, 2, 1, 1),
        ("x", 4, 1, 2, 1),
    ]
    assert [(m.higher, m.lower, m.wins, m.losses, m.ties) for m in meetings] == [(0, 1, 2, 1, 1)]


def test_names_that_look_alike_are_one_name_and_mirror_rows_are_counted_out(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text(
        "left,right,winner\nZoe\u0308,a\u00a0b, Left.\nZoë\0,a b,ＴＩＥ\nx,x,left\n", encoding="utf-8"
    )
    assert read_votes(path) == ([("Zoë", "a b", "left"), ("Zoë", "a b", "tie")], 1)


@pytest.mark.parametrize(
    ("rows", "error", "message"),
    [
        ("a,b,left\na,b,a\n", BadInput, "line 3: `winner` is 'a'"),
        ("a,,left\n", BadInput, "line 2: `right` is empty"),
        ("", BadInput, "no vote"),
        pytest.param("".join(f"a,{n},tie\n" for n in range(NAMES)), TooLarge, "2,000 names", id="names"),
    ],
)
def test_a_bad_vote_stops_the_rating(tmp_path, rows, error, message):
    (tmp_path / "votes.csv").write_text(f"left,right,winner\n{rows}")
    with pytest.raises(error, match=message):
        read_votes(tmp_path / "votes.csv")
