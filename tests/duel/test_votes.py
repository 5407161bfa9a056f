import asyncio

import pytest

from glyphlive.duel.votes import BallotBox, Turnstile, Voters
from glyphlive.errors import TooMany, Unauthorized, Unavailable


@pytest.mark.parametrize(
    "forged", ["", "abc", "abc.def", "é.é", pytest.param(Voters(b"other").issue(), id="foreign")]
)
def test_only_our_own_voters_have_names(forged):
    voters = Voters(b"key")
    assert voters.name(voters.issue())
    with pytest.raises(Unauthorized):
        voters.name(forged)


def test_a_hall_gets_in_at_once_and_then_a_trickle():
    turnstile = Turnstile(300)
    for seat in range(300):
        turnstile.admit(f"2001:db8::{seat:x}", 0)
    with pytest.raises(TooMany):
        turnstile.admit("2001:db8::ffff", 0.5)
    turnstile.admit("2001:db8:1::1", 0.5)
    turnstile.admit("2001:db8::ffff", 1)


async def test_votes_that_arrive_together_share_a_write():
    writes = []

    async def write(batch):
        writes.append(len(batch))

    box = BallotBox(100, write)
    await asyncio.gather(*(box.cast(str(voter), "::1", "a") for voter in range(100)))
    await box.cast("0", "::1", "b")
    assert writes == [100, 1]
    assert await box.tally() == {"a": 99, "b": 1}


async def test_a_vote_that_was_not_written_does_not_count():
    async def write(batch):
        raise Unavailable("disk full")

    box = BallotBox(10, write)
    with pytest.raises(Unavailable):
        await box.cast("voter", "::1", "a")
    assert not await box.tally()
