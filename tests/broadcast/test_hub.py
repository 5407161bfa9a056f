import time

import msgspec
import pytest

from glyphlive.broadcast import hub as hub_module
from glyphlive.broadcast.hub import Hub
from glyphlive.broadcast.messages import (
    Composing,
    DuelChanged,
    Keyframe,
    Message,
    Output,
    Playback,
    StageCleared,
    Tick,
)
from tests.support.server import until
from tests.support.stage import duel_changed


def top_line(hub, side):
    grid = hub.screen(side).grid()
    return "".join(map(grid.text, grid.chars[0])).rstrip()


def listen(hub):
    heard = []
    hub.subscribe(heard.append)
    return heard


async def test_the_first_output_goes_at_once_and_a_burst_as_one_batch(hub):
    hub.publish(duel_changed())
    heard = listen(hub)
    for n in range(4):
        hub.output("one", [("a", n / 10, str(n))])
    assert heard == [Output("one", [("a", 0, "0")])]
    await until(lambda: len(heard) > 1)
    assert heard[1] == Output("one", [("a", 0.1, "1"), ("a", 0.2, "2"), ("a", 0.3, "3")])
    assert top_line(hub, "a") == "0123"


async def test_a_notice_never_overtakes_output(hub):
    hub.publish(duel_changed())
    heard = listen(hub)
    hub.output("one", [("a", 0, "x")])
    hub.output("one", [("b", 1, "y")])
    hub.publish(duel_changed(phase="done"))
    assert [type(message) for message in heard] == [Output, Output, DuelChanged]


@pytest.mark.parametrize("change", [duel_changed("two"), duel_changed(take=2), StageCleared()])
async def test_a_new_duel_or_take_starts_afresh(hub, change):
    hub.publish(duel_changed())
    hub.output("one", [("a", 0, "old")])
    hub.publish(Playback("one", playing=False, t=1, at=0))
    hub.publish(duel_changed(phase="done"))
    assert top_line(hub, "a") == "old" and hub.playback
    hub.publish(change)
    assert top_line(hub, "a") == "" and hub.playback is None
    assert not any(isinstance(message, Keyframe) for message in hub.snapshot())


async def test_only_the_duel_on_stage_is_broadcast(hub):
    hub.publish(duel_changed())
    heard = listen(hub)
    hub.output("queued", [("a", 0, "x")])
    hub.publish(Composing("queued", "a", "writing", 1, text="a blind duel's answer"))
    assert heard == [] and hub.composing("a") is None


async def test_a_joiner_gets_the_whole_answer_so_far_and_none_that_was_taken_back(hub):
    hub.publish(duel_changed(phase="composing"))
    for offset, text in [(0, "let "), (4, "wrong"), (4, "𝑥 = "), (8, "1")]:
        hub.publish(Composing("one", "b", "writing", 2, offset=offset, text=text))
    assert Composing("one", "b", "writing", 2, text="let 𝑥 = 1") in hub.snapshot()


async def test_a_second_hub_follows_from_a_snapshot_and_the_messages_after_it(hub):
    hub.publish(duel_changed())
    hub.output("one", [("a", 0, "one \x1b[3")])
    hub.output("one", [("a", 1, "1mtwo ")])  # still pending when the edge joins
    async with Hub() as edge:

        def relay(message):
            edge.publish(msgspec.json.decode(msgspec.json.encode(message), type=Message))

        for message in hub.snapshot():
            relay(message)
        hub.subscribe(relay)
        hub.output("one", [("a", 2, "three")])
        hub.publish(duel_changed(phase="done"))
        assert top_line(edge, "a") == "one two three"
        assert edge.snapshot()[:-1] == hub.snapshot()[:-1]


async def test_a_relaying_hub_keeps_the_origins_clock_and_crowd(hub):
    heard, tick = listen(hub), Tick(time.time() + 3600, 70, 5)
    hub.ssh_viewers = 2
    hub.publish(tick)
    assert heard == [tick]
    assert hub.crowd() == (70, 5) and hub.local_crowd() == (0, 2)
    assert hub.now() == pytest.approx(tick.now, abs=60)


async def test_ticks_announce_the_crowd_and_go_on_while_nothing_changes(monkeypatch):
    monkeypatch.setattr(hub_module, "CROWD_CHECK_S", 0.01)
    async with Hub() as hub:
        heard = listen(hub)
        hub.ssh_viewers, hub.remote_viewers = 1, (20, 3)
        await until(lambda: heard)
        assert (heard[0].web, heard[0].ssh) == (20, 4)
        monkeypatch.setattr(hub_module, "TICK_S", 0.02)
        await until(lambda: len(heard) > 3, timeout_s=9)


async def test_a_failing_listener_hurts_nobody_and_one_who_left_hears_nothing(hub, caplog):
    left = []
    hub.subscribe(lambda message: 1 / 0)
    hub.subscribe(left.append)()
    heard = listen(hub)
    hub.publish(StageCleared())
    assert heard == [StageCleared()] and left == []
    assert "ZeroDivisionError" in caplog.text
