"""Slow viewers, on real sockets."""

import asyncio
import socket

import pytest

from glyphlive.broadcast import stragglers
from glyphlive.broadcast.messages import DuelChanged, Keyframe, Output
from glyphlive.limits import BACKLOG_BYTES
from tests.support.server import until
from tests.support.sockets import paced_viewer
from tests.support.stage import duel_changed, noisy_frame
from tests.support.xterm import xterm_screens

FRAMES = [noisy_frame(seed) for seed in range(7)]


def events(count):
    return [("a", n / 100, FRAMES[n % len(FRAMES)] + str(n)) for n in range(count)]


async def play(hub, duel_id, count, keeping_up):
    """At the pace of one viewer, so that a loaded machine cannot make that one skip."""
    hub.publish(duel_changed(duel_id))
    for sent, event in enumerate(events(count), 1):
        hub.output(duel_id, [event])
        while len(keeping_up.events(duel_id, "a")) < sent:
            await asyncio.sleep(0.001)
    hub.publish(duel_changed(duel_id, "done"))


def phases(viewer):
    return [(message.duel.id, message.duel.phase) for message in viewer.of(DuelChanged)]


@pytest.mark.parametrize(("deflate", "answers_pings"), [(True, True), (False, False)])
async def test_a_stalled_viewer_skips_output_but_no_notice_and_hurts_nobody(hub, deflate, answers_pings):
    options = {"deflate": deflate, "answers_pings": answers_pings, "receive_buffer_bytes": 32_768}
    async with paced_viewer(hub.url) as quick, paced_viewer(hub.url, **options) as stalled:
        stalled.bytes_per_s = 0
        for duel_id in ("one", "two", "three"):
            await play(hub, duel_id, 30, quick)
        stalled.bytes_per_s = None
        await until(lambda: any(key.duel == "three" and key.t == 0.29 for key in stalled.of(Keyframe)))

    assert quick.events("two", "a") == events(30) and not quick.of(Keyframe)
    assert phases(stalled) == [
        (name, phase) for name in ("one", "two", "three") for phase in ("running", "done")
    ]
    assert stalled.wire_bytes < BACKLOG_BYTES < quick.wire_bytes
    assert not stalled.closed and hub.fanout.counters.skips >= 1
    shown, whole = xterm_screens([viewer.written("three", "a") for viewer in (stalled, quick)])
    assert shown == whole


async def test_a_short_stall_costs_nothing(hub, monkeypatch):
    monkeypatch.setattr(stragglers, "BACKLOG_S", 60)
    async with (
        paced_viewer(hub.url) as quick,
        paced_viewer(hub.url, receive_buffer_bytes=8192) as stalled,
    ):
        stalled.bytes_per_s = 0
        await play(hub, "one", 25, quick)
        assert hub.fanout.counters.sent_bytes < 1.8 * quick.wire_bytes  # so it is out of step
        stalled.bytes_per_s = None
        await until(lambda: ("one", "done") in phases(stalled))
    assert stalled.events("one", "a") == events(25) and not stalled.of(Keyframe)


async def test_lag_that_a_large_buffer_hides_is_found_by_ping_and_a_slow_link_gets_keyframes(hub):
    hub.publish(duel_changed())
    async with paced_viewer(hub.url, receive_buffer_bytes=2_000_000) as phone:
        phone.bytes_per_s = 125_000
        for event in events(1500):  # at 450 kB/s
            hub.output("one", [event])
            await asyncio.sleep(1 / 30)
            if len(phone.of(Keyframe)) >= 4:
                break
        assert len(phone.of(Keyframe)) >= 4
        assert hub.fanout.counters.sent_bytes - phone.wire_bytes < 100_000

        phone.bytes_per_s = None
        while not isinstance(phone.of(Output, Keyframe)[-1], Output):
            hub.output("one", [("a", 99, ".")])
            await asyncio.sleep(0.02)


async def test_a_viewer_who_takes_nothing_for_long_is_dropped(hub, monkeypatch):
    async with paced_viewer(hub.url) as quick, paced_viewer(hub.url, receive_buffer_bytes=8192) as dead:
        dead.bytes_per_s = 0
        await play(hub, "one", 25, quick)
        await until(lambda: ("one", "done") in phases(quick))
        assert hub.fanout.viewers == 2
        monkeypatch.setattr(stragglers, "DEAD_S", 0.2)
        await until(lambda: hub.fanout.viewers == 1)
        assert hub.fanout.counters.dropped == 1 and not quick.closed


async def test_viewers_who_vanish_mid_stream_are_forgotten(hub, caplog):
    async with paced_viewer(hub.url) as quick:
        async with paced_viewer(hub.url, receive_buffer_bytes=8192) as leaver:
            leaver.bytes_per_s = 0
            await play(hub, "one", 15, quick)
            leaver.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, bytes([1, 0, 0, 0, 0, 0, 0, 0]))
        await play(hub, "two", 5, quick)
        await until(lambda: hub.fanout.viewers == 1)
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
