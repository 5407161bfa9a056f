"""Every page fits every window, whatever the show's state and whatever is typed."""

import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from glyphlive.broadcast.messages import Composing
from glyphlive.duel.records import Attempt, Corner, Corners, Measures, Verdict
from glyphlive.ranking.records import Bracket, Entrant, Leaderboard, Match, Standing, Tally
from glyphlive.ssh.scene import pages
from glyphlive.ssh.scene.bracket import bracket_lines
from glyphlive.ssh.scene.layout import SMALLEST, page_size, stage_layout
from glyphlive.ssh.scene.leaderboard import leaderboard_lines
from glyphlive.ssh.scene.stage import lobby_scene, stage_scene
from glyphlive.ssh.scene.state import Bill, Moment, View
from tests.support.stage import duel_changed

LONG = "漢字 e\u0301 🙂 \x1b[31m" * 40
FAILED = Attempt(status="COMPILE_ERROR", code="old\n" + LONG, detail=LONG, log=LONG, error_lines=[1])
CORNERS = [
    Corner(name="A"),
    Corner(
        name=LONG, source="model", status="ERROR", detail=LONG, code=LONG, answer_s=1, bytes=9, exit_code=1
    ),
    Corner(name="m", status="COMPILE_ERROR", log=LONG, repaired_from=FAILED, renderer=LONG, repairable=True),
    Corner(name="m", source="house", status="OK", code="a\nb", measures=Measures(works=True), recorded=True),
]
BOARD = Leaderboard(
    kind="glsl",
    audience_only=False,
    standings=[
        Standing(name="mock/best", rating=1620, low=1500, high=1740, games=9, wins=7, losses=1, ties=1,
                 failure_rate=0.25, answer_s=2.5, cost_usd=0.01),
        Standing(name=LONG, rating=1380, low=1200, high=1490, games=9),
    ],
    tallies=[Tally("mock/best", 6, 2, 1)],
)  # fmt: skip
SEMIS = [
    Match(first="one", second=None, over=True, winner="one", by="bye"),
    Match(first="two", second="three", first_wins=1, second_wins=2, over=True, winner="three"),
]
KNOCKOUT = Bracket(
    id="cup",
    format="knockout",
    state="running",
    rounds=[SEMIS, [Match(first="one", second="three", playing=True)]],
)
LEAGUE = replace(KNOCKOUT, format="round_robin", entrants=[Entrant(name="three", seed=3, wins=2, ties=1)])


def plain(lines):
    return [" ".join("".join(text for text, _ in line).split()) for line in lines]


@pytest.mark.parametrize(
    ("size", "stacked", "pane"),
    [
        ((204, 32), False, (100, 30)),
        ((203, 64), True, (100, 30)),
        ((102, 64), True, (100, 30)),
        ((203, 63), False, (78, 23)),
        ((120, 40), False, (58, 17)),
        ((80, 24), False, (38, 11)),
        ((40, 30), True, (38, 11)),
    ],
)
def test_side_by_side_then_stacked_then_scaled(size, stacked, pane):
    layout = stage_layout(*size, None)
    assert (layout.sides, layout.stacked, (layout.pane_cols, layout.pane_rows)) == (("a", "b"), stacked, pane)


duels = st.builds(
    lambda phase, a, b, **fields: replace(duel_changed(phase=phase, **fields).duel, corners=Corners(a, b)),
    st.sampled_from(["composing", "ready", "running", "voting", "done", "cancelled"]),
    st.sampled_from(CORNERS),
    st.sampled_from(CORNERS),
    prompt=st.sampled_from(["", LONG]),
    blind=st.booleans(),
    votes=st.sampled_from([None, {"a": 0, "b": 0}, {"a": 12345, "b": 1, "tie": 0, "both_bad": 3}]),
    verdict=st.sampled_from([None, Verdict("a", "audience"), Verdict("void")]),
    tournament=st.sampled_from([None, "cup"]),
)
moments = st.builds(
    Moment,
    duels,
    st.tuples(*[st.sampled_from([None, Composing("one", side, "writing", 1, 5, 0, LONG)]) for side in "ab"]),
    st.sampled_from([None, KNOCKOUT, LEAGUE]),
    st.just(1234),
    st.just("https://example.org"),
    st.sampled_from([None, 90]),
    st.sampled_from([None, 0.1, 0.9]),
)
views = st.builds(
    View,
    st.just("true colour"),
    focus=st.sampled_from([None, "a", "b"]),
    offset=st.none() | st.tuples(st.integers(0, 500), st.integers(0, 500)),
    choice=st.sampled_from([None, "a", "both_bad"]),
    notice=st.sampled_from([None, LONG]),
)


@settings(max_examples=150)
@given(moments, views, st.integers(SMALLEST[0], 260), st.integers(SMALLEST[1], 90), st.booleans())
def test_a_scene_fits_its_window_and_nothing_in_it_overlaps(moment, view, cols, rows, pictured):
    page, bill = page_size(cols, rows), Bill(("a", "b") if pictured else (), "looping")
    for scene in [
        stage_scene(moment, view, moment.duel, bill, stage_layout(cols, rows, view.focus)),
        lobby_scene(moment, view, *page),
        pages.help_scene(moment, view, *page),
        pages.code_scene(moment, view, moment.duel, *page),
        pages.leaderboard_scene(moment, view, BOARD, *page),
        pages.bracket_scene(moment, view, *page),
    ]:
        assert scene.cols <= cols and scene.rows <= rows
        used = np.zeros((scene.rows, scene.cols), int)
        for top, left, part in [*scene.tiles, *scene.panes]:
            place = used[top : top + part.rows, left : left + part.cols]
            assert min(top, left) >= 0 and place.size and place.shape == (part.rows, part.cols)
            place += 1
        assert used.max() == 1


def test_the_leaderboard_has_ratings_records_and_the_tally_of_compiles():
    lines = plain(leaderboard_lines(BOARD, 200))
    assert lines[1].startswith("1 mock/best 1620 1500 to 1740 7-1-1 25% 2.5 s $0.01 n/a") and "●" in lines[1]
    assert lines[-2:] == ["compiled first time repaired failed", "mock/best 6 2 1"]


def test_a_knockout_is_a_tree_and_a_round_robin_a_table():
    assert plain(bracket_lines(KNOCKOUT, 78)) == [
        "one ─┐", "├ one 0 ─┐", "bye ─┘ │", "├ …", "two 1 ─┐ │", "├ three 0 ─┘", "three 2 ─┘",
    ]  # fmt: skip
    league = plain(bracket_lines(LEAGUE, 78))
    assert league[1] == "three 2.5 2-0-1" and "▶ one 0 - 0 three" in league


@pytest.mark.parametrize("code", ["x\n" * 128_000, "/" * 256_000], ids=["many lines", "one line"])
def test_the_code_page_looks_only_at_what_is_on_screen(code):
    duel = replace(duel_changed().duel, corners=Corners(*[Corner(name="m", code=code)] * 2))
    moment = Moment(duel, (None, None), None, 1, "")
    pages.code_scene(moment, View("true colour"), duel, 200, 60)
    started_s = time.thread_time()
    scene = pages.code_scene(moment, View("true colour", offset=(10**6, 10**6)), duel, 200, 60)
    assert max(scene.offset) > 100_000 and time.thread_time() - started_s < 0.5
