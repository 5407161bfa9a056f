"""The screen model against @xterm/headless, which is what every browser runs."""

import gc
import random
import time
from pathlib import Path

import psutil
import pytest

from glyphlive.terminal import ration
from glyphlive.terminal.grid import INVERSE, STRIKE, UNDERLINE
from glyphlive.terminal.screen import Screen
from tests.support.streams import random_output
from tests.support.xterm import xterm_screens

COLS, ROWS = 12, 5  # small, so that random output keeps meeting the edges
RESET = "\x18\x1bc"
XTERM_SCREENS = Path(__file__).parents[3] / "shared/data/xterm-screens"


def fed(*texts, cols=COLS, rows=ROWS):
    screen = Screen(cols, rows)
    for text in texts:
        screen.feed(text)
    return screen


def lines(screen):
    grid = screen.grid()
    return ["".join(map(grid.text, row)).rstrip() for row in grid.chars.tolist()]


def seen(text, fg, bg, attrs):
    """A blank cell's colour and weight are of no account, unless it is underlined, struck or inverse."""
    shows_pen = text.strip() or attrs & (UNDERLINE | STRIKE | INVERSE)
    return (text, fg, bg, attrs) if shows_pen else (text, bg)


def picture(shown):
    cells = [[seen(*cell) for cell in row] for row in shown.cells]
    return cells, shown.cursor, shown.cursor_visible, shown.alternate


def cuts_that_differ(cuts, cols=COLS, rows=ROWS):
    """Of (before, after) pairs, those where a joiner between the two ends unlike one who saw both."""
    stayed = [before + after for before, after in cuts]
    joined = [fed(before, cols=cols, rows=rows).keyframe() + after for before, after in cuts]
    shown = [picture(screen) for screen in xterm_screens(stayed + joined, cols, rows)]
    return [cut for cut, one, other in zip(cuts, shown, shown[len(cuts) :], strict=False) if one != other]


@pytest.mark.parametrize(("cols", "rows", "pieces", "cases"), [(COLS, ROWS, 30, 600), (100, 30, 600, 10)])
def test_a_joiner_at_any_instant_ends_with_the_same_screen(cols, rows, pieces, cases):
    chance, cuts = random.Random(1), []
    for _ in range(cases):
        text = "".join(random_output(chance, cols, rows, pieces))
        cut = chance.randrange(len(text))
        cuts.append((text[:cut], text[cut : cut + chance.choice([0, 12, len(text)])]))
    assert cuts_that_differ(cuts, cols, rows) == []


@pytest.mark.parametrize(
    "text",
    [
        "shell$ \x1b[44m\x1b[?1049hgame\x1b[?1049h\x1b[0m!\x1b[?1049lback",
        "".join(f"\x1b[4{n}mline {n}\x1b[K\r\n" for n in range(8)),
        "\x1b[38:2::1:2:3;48;2;4;5;6m漢🚀👩‍🚀❤️ 🥲🇳🇴 e\u0301\u0302x\x1b[5b",
        "0123456789AB\x1b[K\r\n0123456789AB\x1b[K!\x1b[H0123456789AB\x1b[J",
        "\x1b[2;4r\x1b[?6h\x1b[3Ha\r\nb\r\nc\x1b[Hd\x1bM\x1bMe",
        "\x1b[3g\x1b[4G\x1bH\r\x1b)0\x0e\tlqk\x0f\x9b31mred\x1b]0;title\x1b\\.\x1bPq#0\x1b\\\x7f!",
    ],
    ids=[
        "alternate screen",
        "scrolling",
        "wide and emoji",
        "full lines",
        "scroll region",
        "tabs and strings",
    ],
)
def test_at_every_cut(text):
    assert cuts_that_differ([(text[:cut], text[cut:]) for cut in range(len(text) + 1)]) == []


def test_a_viewer_who_skips_ahead_keeps_nothing_of_its_old_screen():
    chance = random.Random(2)
    olds, news = (["".join(random_output(chance, COLS, ROWS, 30)) for _ in range(60)] for _ in "ab")
    skipped = [old[:-2] + RESET + fed(new).keyframe() for old, new in zip(olds, news, strict=True)]
    shown = [picture(screen) for screen in xterm_screens(news + skipped, COLS, ROWS)]
    assert shown[:60] == shown[60:]


def test_the_grid_is_xterms_however_the_output_is_split():
    chance = random.Random(3)
    texts = ["".join(random_output(chance, COLS, ROWS, 30)).replace("[8m", "[m") for _ in range(150)]
    for text, shown in zip(texts, xterm_screens(texts, COLS, ROWS), strict=True):
        step = chance.choice([1, 3, 1000])
        grid = fed(*(text[start : start + step] for start in range(0, len(text), step))).grid()
        ours = zip(
            *(plane.ravel().tolist() for plane in (grid.chars, grid.fg, grid.bg, grid.attrs)), strict=True
        )
        assert [seen(grid.text(char), *style) for char, *style in ours] == [
            seen(*cell) for row in shown.cells for cell in row
        ], text
        assert grid.cursor == (shown.cursor if shown.cursor_visible else None)


def test_an_edge_that_starts_from_a_keyframe_has_the_same_text():
    chance = random.Random(4)
    for _ in range(100):
        text = "".join(random_output(chance, COLS, ROWS, 30))[:-1]
        assert lines(fed(fed(text).keyframe())) == lines(fed(text)), text


def test_each_exception_in_the_docs_is_real():
    exceptions = [
        ("0123456789AB\x1b[2K", "x"),
        ("0123456789AB\x1b7\x1b8", "x"),
        ("\x1b[?7l\x1b[12G❤️", ""),
        ("\x1b[3G漢\x1b[4m\x1b[4Gx", ""),
        ("\x1b(0漢", ""),
        ("\x1b[44m\x1b[T", ""),
        ("\x1b[2;3r\x1b[?1049h\x1b[2H", "\x1bMx"),
        ("\x1b[?25l\x1bc", ""),
        ("\x1b[2;3Cx", ""),
        ("\x1b[31;mx", ""),
        ("\x1b[38;2;9;9mx", ""),
        ("x\r\n\x1b[3b", ""),
        ("x\x1b[ A", ""),
        ("\x1b[?2027h❤️x", ""),
        ("a\u2028x", ""),
        ("x\x1b[?40h\x1b[?3h", ""),
    ]
    assert cuts_that_differ(exceptions) == exceptions


@pytest.mark.skipif(not XTERM_SCREENS.is_dir(), reason="needs ../shared/data/xterm-screens")
def test_joining_xterms_own_test_screens():
    texts = {
        path.stem: path.read_bytes().decode(errors="replace").replace("\n", "\r\n")
        for path in XTERM_SCREENS.glob("*.in")
    }
    cuts = {(text[: len(text) // 2], text[len(text) // 2 :]): name for name, text in texts.items()}
    differing = {cuts[cut].partition("-")[2] for cut in cuts_that_differ(list(cuts), 80, 25)}
    assert len(texts) == 76
    assert differing == {"CUF", "CUB", "HPR", "VPB", "REP", "TBC", "CBT"}  # extra parameters; rare commands


def test_a_script_cannot_change_the_size():
    assert fed("\x1b[?40h\x1b[?3h\x1b[8;50;200t").grid().chars.shape == (ROWS, COLS)


@pytest.mark.parametrize("before", ["shell\x1b[?1049h\r", "\x1b[?7l"])
def test_narrowing_through_a_wide_character_leaves_a_usable_screen(before):
    screen = fed(before + "漢" * 5)
    screen.resize(7, ROWS)
    assert screen.grid().chars.shape == (ROWS, 7)
    screen.feed("\x1b[?1049l\r\nafter")
    assert lines(screen)[:2] == ["shell" if "shell" in before else "", "after"]


def test_a_sequence_too_long_to_keep_is_still_swallowed_by_a_joiner():
    assert cuts_that_differ([(f"a\x1b{kind}" + "1" * 9000, "1\x1b\\b") for kind in "]P_["]) == []


def test_a_redefined_colour_reaches_the_grid_and_the_joiner():
    screen = fed("\x1b]4;1;#123456\a\x1b]11;rgb:10/20/30\a\x1b[31mx")
    for grid in (screen.grid(), fed(screen.keyframe()).grid()):
        assert (grid.fg[0, 0] & 0xFFFFFF, grid.bg[4, 4] & 0xFFFFFF) == (0x123456, 0x102030)


@pytest.fixture
def work_s(monkeypatch):
    """The CPU time that the ration sees, for a test to move. The wall clock stands still."""
    spent = [0.0]
    monkeypatch.setattr(ration, "thread_time", lambda: spent[0])
    monkeypatch.setattr(ration, "monotonic", lambda: 0)
    return spent


@pytest.mark.parametrize("repeat", ["\x1b[65535b", "\x9b65535b", "\x1b[655\r35b"])
def test_the_ration_stops_paying_for_a_bomb_but_keeps_its_end(work_s, repeat):
    written = []

    def write(text):
        written.append(text)
        work_s[0] += 0.001 * text.count("35b")

    rationed = ration.Ration(write, ration.ON_THE_LOOP_S)
    rationed.write("x" + repeat * 10_000 + "\x1b[Hthe end")
    rationed.catch_up()
    assert 0.04 <= work_s[0] <= 0.05
    assert "".join(written).endswith("\x1b[Hthe end")


def test_a_hiccup_of_the_machine_costs_an_honest_script_nothing(work_s):
    written, text = [], "plain text " * 2000

    def write(piece):
        work_s[0] += 0 if written else 5
        written.append(piece)

    ration.Ration(write, ration.ON_THE_LOOP_S).write(text)
    assert "".join(written) == text


FLOODS = {
    "scrolling lines": "".join(f"\x1b[3{n % 8}m{'#' * 60} {n}\r\n" for n in range(15_000)),
    "no newline": "x" * 1_000_000,
    "repeat counts": "x" + "\x1b[65535b" * 125_000,
    "repeat counts, inserting": "\x1b[4hx" + "\x1b[65535b" * 125_000,
    "resets": "\x1bc" * 500_000,
    "erases": "x\x1b[K" * 250_000,
    "combining marks": ("e" + "\u0301" * 99) * 10_000,
    "an endless title": "\x1b]0;" + "x" * 1_000_000,
    "an endless clipboard": "\x1b]52;c;" + "QUFB" * 250_000,
    "endless parameters": "\x1b[" + "1;" * 500_000,
    "links": "".join(f"\x1b]8;;http://x/{n}{'a' * 1000}\ax" for n in range(1000)),
}


@pytest.mark.parametrize("name", FLOODS)
def test_a_megabyte_of_anything_is_cheap_and_bounded(name):
    gc.collect()
    screen, memory, started_s = Screen(), psutil.Process().memory_info().rss, time.thread_time()
    screen.feed(FLOODS[name])
    assert len(screen.keyframe()) < 250_000
    assert time.thread_time() - started_s < 1  # a tenth of that is usual; unrationed, the worst takes minutes
    assert psutil.Process().memory_info().rss - memory < 50e6
    screen.feed(f"{RESET}alive")
    assert lines(screen)[0] == "alive"


def test_an_honest_flood_is_followed_exactly():
    screen = fed(FLOODS["scrolling lines"], cols=100, rows=30)
    assert lines(screen) == [f"{'#' * 60} {n}" for n in range(14_971, 15_000)] + [""]
