"""The feed takes its time as an argument, so these tests need no sockets and no waiting."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.extensions.permessage_deflate import PerMessageDeflate
from websockets.protocol import CLIENT, Protocol

from glyphlive.broadcast.allowance import BURST_S, Allowance
from glyphlive.broadcast.feed import KEEP_BYTES, SNAPSHOT_S, Feed, Form
from glyphlive.broadcast.messages import Composing, DuelChanged, Keyframe, Output, Tick
from glyphlive.broadcast.stage import Stage
from glyphlive.limits import BACKLOG_BYTES
from glyphlive.terminal.screen import Screen
from tests.support.sockets import Transcript
from tests.support.stage import duel_changed, noisy_frame


class Show:
    def __init__(self, *, deflate=True, cap_bytes_per_s=None):
        self.now, self.stage = 0.0, Stage()
        self.feed = Feed(Form(deflate=deflate), self.stage, Allowance(lambda: cap_bytes_per_s))
        self.publish(duel_changed())

    def publish(self, message):
        self.stage.apply(message)
        self.feed.hear(message, self.now)

    def draw(self, text, side="a", after_s=0.03):
        self.now += after_s
        self.publish(Output(self.stage.duel.id, [(side, round(self.now, 6), text)]))
        self.feed.seal(self.now)


class Reader(Transcript):
    def __init__(self, show):
        super().__init__(Protocol(CLIENT, max_size=None))
        self.protocol.extensions = [PerMessageDeflate(False, False, 15, 15)]
        self.show, self.feed = show, show.feed
        self.take(self.feed.greeting(Tick(0, 0, 0), show.now))
        self.cursor = self.feed.log.head

    def take(self, parts):
        self.read(b"".join(parts), self.show.now)

    def catch_up(self):
        self.feed.seal(self.show.now)
        if not self.feed.log.holds(self.cursor):
            self.skip()
        self.take(self.feed.log.read(self.cursor, self.feed.log.head))
        self.cursor = self.feed.log.head

    def skip(self):
        if (snapshot := self.feed.snapshot(self.show.now)).cursor > self.cursor:
            self.take(self.feed.skip(self.cursor, snapshot))
            self.cursor = snapshot.cursor

    def sees_the_stage(self, side):
        screen = Screen()
        screen.feed(self.written(self.show.stage.duel.id, side))
        return screen.keyframe() == self.show.stage.screen(side).keyframe()


STEPS = ["draw"] * 4 + ["read", "read", "join", "skip", "notice", "next duel", "wait"]


@settings(max_examples=120)
@given(
    st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 9)), min_size=10, max_size=60),
    st.booleans(),
    st.sampled_from([None, 1500]),
)
def test_whenever_viewers_join_or_skip_they_end_with_every_notice_and_the_same_screens(steps, deflate, cap):
    show, notices = Show(deflate=deflate, cap_bytes_per_s=cap), []
    readers = {Reader(show): 0}
    for number, (step, n) in enumerate(steps):
        reader = list(readers)[n % len(readers)]
        if step == "draw":  # repetitive, so that deflate refers back across messages
            show.draw(f"\x1b[3{n % 8}m the same words again, 漢字 {n} \x1b[4", "ab"[n % 2])
        elif step in ("notice", "next duel"):
            duel_id = show.stage.duel.id if step == "notice" else str(number)
            notices.append(duel_changed(duel_id, prompt=f"the same words again, {number}"))
            show.publish(notices[-1])
        elif step == "join":
            readers[Reader(show)] = len(notices)
        elif step == "wait":
            show.now += n
        else:
            reader.skip() if step == "skip" else reader.catch_up()
    show.now += 60
    for reader, first in readers.items():
        reader.catch_up()
        heard, due = reader.of(DuelChanged), notices[first:]
        assert heard[len(heard) - len(due) :] == due
        assert reader.sees_the_stage("a") and reader.sees_the_stage("b")


def test_a_storm_of_joiners_shares_a_few_keyframes(monkeypatch):
    show, built = Show(), []
    monkeypatch.setattr(Screen, "keyframe", lambda screen: built.append(screen) or "")
    for _ in range(1000):
        show.draw("x", after_s=0.001)
        show.feed.greeting(Tick(0, 0, 0), show.now)
    assert 1 <= len(built) <= 1 / SNAPSHOT_S + 1


def test_a_viewer_who_missed_too_many_notices_gets_their_sum():
    show = Show(deflate=False)
    reader = Reader(show)
    for n in range(40):
        show.publish(duel_changed(str(n), "composing", prompt="p" * 30_000))
    show.publish(Composing("39", "a", "writing", 1, text="let "))
    show.publish(Composing("39", "a", "writing", 2, offset=4, text="x"))
    show.now += 1
    reader.skip()
    assert reader.wire_bytes < BACKLOG_BYTES
    assert reader.of(DuelChanged)[-1].duel.id == "39"
    assert reader.of(Composing)[-1].text == "let x"


def test_a_flood_leaves_the_log_bounded():
    show = Show(deflate=False)
    for _ in range(30):
        show.draw("x" * 500_000, after_s=0.01)
    assert sum(map(len, show.feed.log.read(0, math.inf))) <= KEEP_BYTES + 600_000 < show.feed.log.head


@pytest.mark.parametrize("cap_bytes_per_s", [20_000, 100_000])
def test_a_cap_lowers_the_frame_rate_but_delays_no_notice(cap_bytes_per_s):
    show = Show(cap_bytes_per_s=cap_bytes_per_s)
    reader = Reader(show)
    for n in range(150):
        show.draw(noisy_frame(n, cells=1500), after_s=1 / 30)  # about 230 kB/s
        reader.catch_up()
    show.publish(duel_changed(phase="voting"))
    reader.catch_up()
    assert reader.of(DuelChanged)[-1].duel.phase == "voting"
    assert 0.7 * 5 < reader.wire_bytes / cap_bytes_per_s < 5 + BURST_S + 0.5
    assert len(reader.of(Keyframe)) >= 5
    assert max(reader.delays_s("one", 0)) < 0.001  # what is sent is the present
    show.now += 1
    reader.catch_up()
    assert reader.sees_the_stage("a")


def test_a_stream_that_fits_the_cap_resumes_after_a_burst():
    show = Show(cap_bytes_per_s=50_000)
    reader = Reader(show)
    for n in range(10):
        show.draw(noisy_frame(n), after_s=0.001)
    for _ in range(120):
        show.draw("\x1b[H" + random.Random(0).randbytes(50).hex())
        reader.catch_up()
    assert 1 <= len(reader.of(Keyframe)) <= 2
    assert reader.sees_the_stage("a")
