import numpy as np
import pytest

from glyphlive import house
from glyphlive.errors import NotFound
from glyphlive.terminal.palette import to_rgb
from glyphlive.terminal.recorder import run_script
from glyphlive.terminal.scan import Scan, scan
from glyphlive.terminal.screen import Screen

# Time passes only in setTimeout, an eighth of a second at a time, so a loaded machine draws the same frames.
STEPPED_CLOCK = r"""let steppedMs = 0;
performance.now = () => steppedMs;
globalThis.setTimeout = (next) => { process.stdout.write('\0'); steppedMs += 125; setImmediate(next); };
"""


def brightness(grid):
    ink, paper = (colours.mean(axis=-1) / 255 for colours in to_rgb(grid))
    return np.where(grid.chars == ord(" "), paper, (ink + paper) / 2)


@pytest.mark.parametrize("name", house.names("terminal"))
async def test_it_keeps_the_rules_moves_for_five_seconds_and_never_strobes(name):
    assert scan(house.source("terminal", name)) == Scan(parsed=True, module=False, violation=None)
    exit_code, text = await run_script(STEPPED_CLOCK + house.source("terminal", name), 120)
    *frames, ending = text.split("\0")
    assert (exit_code, len(frames), ending) == (0, 40, "\x1b[0m\x1b[?25h")
    assert "undefined" not in text and "NaN" not in text

    screen, pictures = Screen(), []
    for frame in frames:
        screen.feed(frame)
        pictures.append(brightness(screen.grid()))
    steps = np.diff(pictures, axis=0)
    assert steps.any(axis=(1, 2)).mean() > 0.85
    assert np.abs(steps.mean(axis=(1, 2))).max() < 0.1


def test_an_unknown_name_lists_the_known_ones():
    assert len(house.names("terminal")) >= 5
    with pytest.raises(NotFound, match="aurora, fireworks"):
        house.source("terminal", "../scan")
