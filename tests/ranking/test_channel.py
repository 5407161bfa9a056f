import asyncio
from datetime import date
from random import Random

import pytest

from glyphlive.broadcast.messages import DuelChanged
from glyphlive.errors import BadInput
from glyphlive.models.ledger import Spend
from glyphlive.ranking import channel
from glyphlive.ranking.programming import Day, least_sure_first
from glyphlive.ranking.standings import leaderboards
from tests.support.histories import duel
from tests.support.provider import Fail
from tests.support.server import running, until


def least_sure(models, *meetings):
    duels = [duel(a, b, vote) for a, b in meetings for vote in "ab" * 10]
    return set(least_sure_first(models, leaderboards(duels, "terminal")[False], Random(0))[0])


def test_a_newcomer_plays_first_and_then_groups_that_have_never_met():
    assert "n" in least_sure("xyzn", "xy", "yz", "xz")
    assert len(least_sure("pqxy", "pq", "xy") & set("pq")) == 1
    assert least_sure("xyz", "xy", "yz") == set("xz")


def month_of_spending(duel_usd, first_day=1):
    """What a channel with a crowd at all hours spends on each day of June, under a $30 cap."""
    spent_usd, days = 0, []
    for number in range(first_day, 31):
        day = Day(date(2027, 6, number), spent_usd)
        while day.allows(duel_usd, Spend("2027-06", spent_usd, 30)):
            spent_usd += duel_usd
        days.append(spent_usd - day.spent_before_usd)
    return days


def test_the_budget_is_spread_over_the_days_that_are_left():
    assert month_of_spending(0.25) == [1] * 30
    assert month_of_spending(0.25, first_day=21) == [3] * 10


def test_a_duel_dearer_than_a_days_part_is_saved_up_for():
    assert month_of_spending(3)[:12] == [3, 0, 0] * 4


def settings(*models):
    return f"[channel]\nmodels = {[f'mock/{model}' for model in models]}\nvote_s = 0.01\n"


def watch(server):
    """Each duel as it ends."""
    ended = {}

    def hear(message):
        if isinstance(message, DuelChanged) and message.duel.over:
            ended[message.duel.id] = message.duel

    server.origin.hub.subscribe(hear)
    return ended.values()


async def test_it_spends_only_while_watched_and_reruns_once_the_days_part_is_gone(
    tmp_path, provider, priced, monkeypatch
):
    monkeypatch.setattr(channel, "POLL_S", 0.01)
    monkeypatch.setattr(Day, "allows", lambda day, usd, spend: spend.spent_usd < 0.15)  # whatever the date
    async with running(tmp_path, settings("x", "y") + priced(100), channel=True) as server:
        ended = watch(server)
        await asyncio.sleep(0.3)
        assert not provider.requests
        async with server.viewer.ws_connect("/ws"):
            await until(lambda: len(ended) >= 4)
        await until(lambda: server.origin.show.idle and not any(server.origin.hub.crowd()))
        shown = len(ended)
        await asyncio.sleep(0.3)
        assert server.origin.show.idle and len(ended) == shown
        expected = [(None, True), (None, True), ("rerun", False), ("rerun", False)]
        assert [(duel.label, duel.blind) for duel in ended][:4] == expected
        assert len(provider.chats) == 4 and len({duel.prompt for duel in ended}) == 2
        assert (await server.get("/api/leaderboard"))["standings"][0]["games"] == 2


async def test_a_model_that_cannot_answer_is_rested(tmp_path, provider):
    provider.script("dead", Fail(404))
    async with running(
        tmp_path, settings("dead", "x", "y") + provider.toml(local=True), channel=True
    ) as server:
        ended = watch(server)
        async with server.viewer.ws_connect("/ws"):
            await until(lambda: len(ended) >= 3)
    assert [chat["model"] for chat in provider.chats].count("dead") == 1


@pytest.mark.parametrize("config", ["", settings("x", "x"), settings("x", "y")])
async def test_it_refuses_to_start_without_two_usable_models(tmp_path, config):
    with pytest.raises(BadInput, match=r"\[channel\]"):
        async with running(tmp_path, config, channel=True):
            pass
