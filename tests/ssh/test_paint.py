"""Patches, scaling and colour depth, with xterm.js as the oracle."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphlive.limits import COLS, ROWS
from glyphlive.ssh.paint.depth import DEPTHS, guess_depth
from glyphlive.ssh.paint.easel import Easel, Framed, Lettered, Shot
from glyphlive.ssh.paint.sheet import sheet_of
from glyphlive.ssh.paint.text import PLAIN, cells, wrap
from glyphlive.ssh.scene.layout import PANE_SIZES
from glyphlive.terminal.palette import THEME, to_rgb
from glyphlive.terminal.screen import Screen
from tests.support.ssh import assert_only_paint, region
from tests.support.xterm import xterm_screens

DISPUTED = ["☰", "\U0001fae0"]  # one column wide in some terminals, and two in others
GLYPHS = [*"ab#%. /█▀▄▒⠿─╭ｱ", "漢", "🙂", "e\u0301", "❤", *DISPUTED]
TRUE = "true colour"
SMALL = (38, 11)  # as in a window of 80×24


def shot(text):
    screen = Screen()
    screen.feed(text)
    return Shot(screen.grid)


def scribble(dice, glyphs=GLYPHS):
    def style():
        base, byte = dice.choice([30, 40]), lambda: dice.randrange(256)
        colours = [base + dice.randrange(8), base + 9, f"{base + 8};5;{byte()}"]
        return dice.choice([*colours, f"{base + 8};2;{byte()};{byte()};{byte()}", 0, 0, 1, 2, 3, 4, 7, 9])

    return "".join(
        f"\x1b[{dice.randint(1, ROWS)};{dice.randint(1, COLS)}H"
        + "".join(f"\x1b[{style()}m{dice.choice(glyphs)}" for _ in range(dice.randrange(12)))
        for _ in range(150)
    )


def painted(pictures, top=0, left=0, depth=TRUE):
    """The bytes that lead through these pictures from a cleared screen."""
    easel = Easel()
    steps = zip([None, *pictures], pictures, strict=False)
    return b"".join(b"".join(easel.patch(old, new, depth).at(top, left)) for old, new in steps).decode()


def seen(text, size, depth=TRUE):
    """The script's screen, scaled, as our own emulator shows the bytes."""
    screen = Screen(*size)
    screen.feed(painted([Framed(shot(text), *size)], depth=depth))
    return screen.grid()


def test_a_chain_of_patches_shows_the_last_screen_cell_for_cell():
    dice = random.Random(1)
    chains = [[scribble(dice) for _ in range(3)] for _ in range(6)]
    ours = [painted([Framed(shot(text), COLS, ROWS) for text in chain], 2, 3) for chain in chains]
    for text in ours:
        assert_only_paint(text.encode())
    direct = xterm_screens([keyframe(chain[-1]) for chain in chains])
    for shown, wanted in zip(xterm_screens(ours, COLS + 6, ROWS + 4), direct, strict=True):
        for row, wanted_row in zip(region(shown, 2, 3), region(wanted, 0, 0), strict=True):
            if wanted_row[-1].text in DISPUTED:  # drawn wide, it would cover the frame
                wanted_row[-1] = wanted_row[-1]._replace(text=" ")
            assert row == wanted_row


def keyframe(text):
    """Overwriting half a wide character is where emulators differ, so the oracle starts from our screen."""
    screen = Screen()
    screen.feed(text)
    return screen.keyframe()


@pytest.mark.parametrize("depth", DEPTHS)
def test_sizes_made_together_are_the_same_as_sizes_made_alone(depth):
    dice, sheet = random.Random(2), sheet_of(*PANE_SIZES[1:])
    shots = [shot(scribble(dice)) for _ in range(3)] + [shot("\x1b[30;50H\x1b[31m#")]
    for size in sheet.sizes:
        together, alone = (
            [Framed(one, *size, company=company) for one in shots] for company in (sheet, None)
        )
        assert painted(together, depth=depth) == painted(alone, depth=depth)


def test_wide_characters_stay_inside_a_scaled_or_cropped_pane():
    dice, (cols, rows) = random.Random(3), SMALL
    border = "".join(f"\x1b[{row + 1};1H|\x1b[{row + 1};{cols + 2}H|" for row in range(rows))
    shots = [shot(scribble(dice, ["漢", "🙂", "x", "❤\ufe0f", "👩\u200d🚀"]) * 2) for _ in range(3)]
    texts = [
        border + painted([Framed(one, cols, rows, pan) for one in shots], 0, 1)
        for pan in (None, (0, 0), (3, 1), (19, 62))
    ]
    for shown in xterm_screens(texts, cols + 4, rows):
        assert {(row[0].text, row[cols + 1].text, row[cols + 2].text) for row in shown.cells} == {
            ("|", "|", " ")
        }
        assert any(cell.text == "漢" for row in shown.cells for cell in row)


def test_only_what_changed_is_painted():
    before, after = (Framed(shot("x" * 2000 + f"\x1b[5;7H{char}"), COLS, ROWS) for char in "ab")
    assert b"".join(Easel().patch(before, after, TRUE).at(10, 20)) == b"\x1b[15;27Hb\x1b[m"


@pytest.mark.parametrize("char", ["*", ".", "█", "⠶", "─"])
def test_a_thin_ring_keeps_its_course_and_its_brightness_when_scaled(char):
    ring = [(15 + 12 * math.sin(turn / 50), 50 + 30 * math.cos(turn / 50)) for turn in range(315)]
    small = seen(
        "\x1b[38;2;0;255;0m" + "".join(f"\x1b[{int(y) + 1};{int(x) + 1}H{char}" for y, x in ring), SMALL
    )
    lit = (small.chars != ord(" ")) | (small.bg != 0)
    course = {(int((int(y) + 0.5) * SMALL[1] / ROWS), int((int(x) + 0.5) * SMALL[0] / COLS)) for y, x in ring}
    assert all(lit[place] for place in course)
    assert lit.sum() < 2 * len(course)
    assert np.median(np.maximum(small.fg, small.bg)[lit] >> 8 & 0xFF) > 128


def gradient():
    return "".join(f"\x1b[48;2;{x * 2};{y * 8};90m " for y in range(ROWS) for x in range(COLS))


@pytest.mark.parametrize(("depth", "error"), [(TRUE, 6), ("256 colours", 50)])
def test_a_field_of_colour_keeps_its_colours_when_scaled(depth, error):
    small = seen(gradient(), SMALL, depth)
    y, x = np.mgrid[: SMALL[1], : SMALL[0]]
    wanted = np.stack([(x + 0.5) * COLS / SMALL[0] * 2, (y + 0.75) * ROWS / SMALL[1] * 8 - 4, x * 0 + 90], -1)
    assert abs(to_rgb(small, THEME)[1] - wanted).max() < error
    assert (depth == TRUE) == (";2;" in painted([Framed(shot(gradient()), *SMALL)], depth=depth))


def test_with_no_colour_a_field_becomes_shades():
    small = seen(gradient(), SMALL, "no colour")
    assert not (small.fg.any() or small.bg.any())
    assert (chr(small.chars[0, 0]), chr(small.chars[-1, -1])) == ("░", "▓")


@given(st.text(st.characters() | st.sampled_from("\x1b\x07\x9b\x9d\u202e\u0301\ud800漢 \n\t"), max_size=60))
def test_any_text_only_fills_cells(text):
    assert_only_paint(painted([Lettered((((text, PLAIN),),), 20, 1)]).encode())
    assert all(len(cells(line)) <= 7 for line in wrap(text, 7, 4))


@pytest.mark.parametrize(
    ("environment", "depth"),
    [
        ({"TERM": "xterm-ghostty"}, TRUE),
        ({"TERM": "screen-256color"}, "256 colours"),
        ({"TERM": "screen", "COLORTERM": "truecolor"}, TRUE),
        ({"TERM": "xterm-256color", "TERM_PROGRAM": "Apple_Terminal"}, "256 colours"),
        ({"TERM": "vt100"}, "no colour"),
        ({"TERM": "xterm-kitty", "NO_COLOR": "1"}, "no colour"),
    ],
)
def test_the_depth_is_chosen_from_the_client(environment, depth):
    assert guess_depth(environment) == depth
