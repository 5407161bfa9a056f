from collections import Counter
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glyphlive.duel.prompts import PRESETS
from glyphlive.duel.records import Contestant
from glyphlive.errors import GlyphError
from glyphlive.ranking.draw import Draw
from glyphlive.ranking.plans import Plan, new_tournament, read_prompts


def tournament(count, ratings=None, **plan):
    entrants = [Contestant(model=f"p/{seed:02}") for seed in range(1, count + 1)]
    return new_tournament("t", Plan(entrants, **plan), ratings or {}, 0)


def play_out(held, judge):
    played = []
    while due := Draw(held).due:
        held.winners[due[0].slot] = judge(due[0])
        played.append(due[0])
    return played


def test_the_best_seeds_get_the_byes_and_meet_last():
    held = tournament(6, {"p/06": 1200, "p/01": 900}, format="knockout")
    assert list(held.entrants) == ["p/06", "p/02", "p/03", "p/04", "p/05", "p/01"]
    assert [match.winner for match in Draw(held).rounds[0] if match.by == "bye"] == ["p/06", "p/02"]
    final = play_out(held, lambda fixture: fixture.first)[-1]
    assert (final.first, final.second, Draw(held).bracket().champion) == ("p/06", "p/02", "p/06")


@settings(max_examples=60)
@given(st.integers(2, 12), st.integers(1, 5), st.randoms(use_true_random=True))
def test_a_knockout_never_offers_a_duel_that_turns_out_not_to_be_needed(count, best_of, chance):
    held = tournament(count, format="knockout", best_of=best_of)
    start, offered = Draw(held), set()
    while due := Draw(held).due:
        offered |= {fixture.slot for fixture in due}
        fixture = chance.choice(due)
        held.winners[fixture.slot] = chance.choice([fixture.first, fixture.second, None])
    bracket = Draw(held).bracket()
    assert offered == set(held.winners) and start.fewest_left <= bracket.played <= start.most_left
    real = [match for matches in bracket.rounds for match in matches if match.by != "bye"]
    losers = [match.second if match.winner == match.first else match.first for match in real]
    assert sorted([*losers, bracket.champion]) == list(held.entrants)


@pytest.mark.parametrize(
    ("results", "winner", "by"),
    [("22", "2", None), ("121", "1", None), ("-2-", "2", None), ("12-2", "2", None), ("-----", "1", "seed")],
)
def test_a_best_of_three_ends_as_soon_as_it_is_decided(results, winner, by):
    held, script = tournament(2, format="knockout", best_of=3), iter(results)
    played = play_out(held, lambda _: {"1": "p/01", "2": "p/02", "-": None}[next(script)])
    [[match]] = Draw(held).rounds
    assert (len(played), match.winner, match.by) == (len(results), f"p/0{winner}", by)
    assert len({fixture.prompt for fixture in played}) == len(played)


@pytest.mark.parametrize("count", [2, 5, 8])
def test_a_round_robin_plays_every_pair_on_every_prompt_once(count):
    held = tournament(count, prompts=["one", "two"])
    played = [(f.prompt, (f.first, f.second)) for f in play_out(held, lambda fixture: fixture.second)]
    assert sorted(played) == list(product(["one", "two"], combinations(held.entrants, 2)))
    bracket = Draw(held).bracket()
    assert (bracket.champion, bracket.entrants[0].points) == (f"p/{count:02}", 2 * (count - 1))
    for matches in bracket.rounds:
        assert max(Counter(name for match in matches for name in (match.first, match.second)).values()) == 1


def test_a_round_robin_that_ends_level_has_no_champion():
    held = tournament(3)
    play_out(held, lambda _: None)
    assert Draw(held).bracket().champion is None


def test_a_withdrawn_entrant_loses_by_walkover():
    held = tournament(4, format="knockout")
    held.withdrawn = ["p/01"]
    assert len(play_out(held, lambda fixture: fixture.first)) == 2
    assert (Draw(held).rounds[0][0].winner, Draw(held).rounds[0][0].by) == ("p/04", "walkover")


def test_prompts_come_from_a_file_and_a_presets_title_stands_for_it(tmp_path):
    (tmp_path / "prompts.txt").write_bytes("\ufeffDraw a cat \r\n\r\nfireworks".encode())
    held = tournament(2, prompts=read_prompts(tmp_path / "prompts.txt"))
    assert held.prompts == [
        "Draw a cat",
        next(p.prompt for p in PRESETS["terminal"] if p.title == "Fireworks"),
    ]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (Plan([Contestant(model="p/a")]), "at least two"),
        (Plan([Contestant(model="p/a")] * 2), "p/a is entered 2 times"),
        (Plan([Contestant(model="p/a"), Contestant()]), "Entrant 2"),
        (Plan([Contestant(model="p/a"), Contestant(house="x")], prompts=[" "]), "prompt is empty"),
        (Plan([Contestant(model="p/a"), Contestant(house="x")], best_of=3), "for a knockout"),
        (Plan([Contestant(model=f"p/{n}") for n in range(64)]), "over the limit"),
    ],
)
def test_a_plan_that_cannot_be_played_is_refused(plan, message):
    with pytest.raises(GlyphError, match=message):
        new_tournament("t", plan, {}, 0)
