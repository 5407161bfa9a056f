from collections import Counter
from random import Random

import pytest

from glyphlive import limits
from glyphlive.duel import phases
from glyphlive.duel.records import Contestant, DuelRequest
from glyphlive.errors import BadInput, Conflict, TooLarge

HOUSE = Contestant(house="any")


def request(a=HOUSE, **options):
    return DuelRequest(a, HOUSE, **options)


@pytest.mark.parametrize(
    ("bad", "error", "words"),
    [
        (request(Contestant()), BadInput, "exactly one"),
        (request(Contestant(model="p/m", script="1")), BadInput, "exactly one"),
        (request(Contestant(script=" \n")), BadInput, "empty"),
        (request(prompt="  "), BadInput, "prompt is empty"),
        (request(prompt="é" * (limits.PROMPT_BYTES // 2 + 1)), TooLarge, "32 kB"),
        (request(Contestant(script="x" * (limits.SCRIPT_BYTES + 1))), TooLarge, "256 kB"),
    ],
)
def test_bad_requests_are_named(bad, error, words):
    with pytest.raises(error, match=words):
        phases.check(bad)


def test_only_blind_duels_are_shuffled():
    chance = Random(1)
    assert not any(phases.swaps_sides(request(), chance) for _ in range(100))
    assert 30 < sum(phases.swaps_sides(request(blind=True), chance) for _ in range(100)) < 70


def test_repair_is_off_for_terminals_and_manual_for_shaders():
    assert phases.new_duel("x", request(), 0).repair == "off"
    assert phases.new_duel("x", request(kind="wgsl"), 0).repair == "manual"


def test_a_cancelled_duel_goes_nowhere():
    duel = phases.new_duel("x", request(), 0)
    phases.cancel(duel, Counter())
    with pytest.raises(Conflict):
        phases.enter(duel, "composing")
