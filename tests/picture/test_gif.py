"""GIFs and thumbnails, read back with Pillow."""

import io
import os
import pty
import subprocess
from itertools import accumulate
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from glyphlive.errors import BadInput, TooLarge
from glyphlive.limits import CAST_BYTES
from glyphlive.picture.convert import cast_files_to_gif
from glyphlive.picture.gif import render_gif
from glyphlive.picture.thumbnail import thumbnail
from glyphlive.terminal.cast import encode_cast
from tests.support.recordings import footage_of
from tests.support.server import GLYPHLIVE, blinker, script

CASTS = Path(__file__).parents[3] / "shared/data/casts"
WIDTH, HEIGHT = 9, 18  # of a cell
PAPER, INK = (5, 7, 10), (0xD7, 0xDE, 0xE6)


def played(gif):
    """Each frame's pixels as a viewer shows them, and its delay in milliseconds."""
    with Image.open(io.BytesIO(gif)) as image:
        return [
            (np.array(frame.convert("RGB")), frame.info["duration"])
            for frame in ImageSequence.Iterator(image)
        ]


def gif_of(*events):
    return played(render_gif("terminal", [encode_cast(events, 0)]))


def still(text):
    return gif_of((0, text))[0][0]


def cell(pixels, row, col, cols=1):
    return pixels[row * HEIGHT : (row + 1) * HEIGHT, col * WIDTH : (col + cols) * WIDTH]


def colours(pixels):
    return set(map(tuple, pixels.reshape(-1, 3).tolist()))


def converted(tmp_path, source):
    if isinstance(source, str):
        (tmp_path / "in.cast").write_text(source)
        source = tmp_path / "in.cast"
    cast_files_to_gif([source], tmp_path / "out.gif", lambda share: None)
    return played((tmp_path / "out.gif").read_bytes())


@pytest.mark.parametrize("fps", [2, 24, 30, 60])
def test_every_picture_comes_on_time_with_no_drift(fps):
    events = [(n / fps, f"\x1b[H\x1b[48;2;{n};99;0m ") for n in range(fps * 2)]
    frames = gif_of(*events)
    starts_ms = accumulate((delay for _, delay in frames), initial=0)
    for (pixels, delay_ms), start_ms in zip(frames, starts_ms, strict=False):
        assert -5.1 <= start_ms - 1000 * int(pixels[0, 0, 0]) / fps <= 30
        assert delay_ms >= 30
    assert len(frames) >= min(fps, 33) * 2 and frames[-1][0][0, 0, 0] == fps * 2 - 1


def test_it_opens_on_the_first_picture_and_never_shows_half_a_frame():
    frames = gif_of((0.05, "\x1b[2J"), (0.1, "█"), (0.5, "\x1b[2J"), (0.502, "\x1b[H██"), (3, "█"))
    assert [(int((pixels[0] == INK).all(axis=1).sum()) // WIDTH, delay) for pixels, delay in frames] == [
        (1, 500), (2, 2500), (3, 2000),
    ]  # fmt: skip


def test_three_thousand_true_colours_come_closer_than_by_pillows_median_cut():
    rows, cols = np.indices((30, 100))
    wanted = np.dstack([cols * 2.55, rows * 8.5, 127 + 127 * np.sin(cols / 9 + rows / 4)]).astype(int)
    pixels = still("".join(f"\x1b[48;2;{r};{g};{b}m " for r, g, b in wanted.reshape(-1, 3)))
    median_cut = np.asarray(Image.fromarray(wanted.astype(np.uint8)).quantize(256).convert("RGB"))
    assert ((pixels[::HEIGHT, ::WIDTH] - wanted) ** 2).mean() < ((median_cut - wanted) ** 2).mean()


def test_few_colours_are_exact():
    pixels = still("\x1b[38;2;1;2;3m█\x1b[38;5;208m█\x1b[0;1;31m█\x1b[0;7m \x1b[0;8m█")
    assert [colours(cell(pixels, 0, col)) for col in range(5)] == [
        {(1, 2, 3)}, {(255, 135, 0)}, {(255, 107, 107)}, {INK}, {PAPER},
    ]  # fmt: skip


def test_blocks_and_lines_have_no_seams():
    pixels = still("▄▄▄\r\n███\r\n▀▀▀\r\n┌─┐\r\n│ │\r\n└─┘")
    assert colours(pixels[HEIGHT // 2 : HEIGHT * 5 // 2, : 3 * WIDTH]) == {INK}
    box = pixels[
        3 * HEIGHT + HEIGHT // 2 : 5 * HEIGHT + HEIGHT // 2 + 1, WIDTH // 2 : 2 * WIDTH + WIDTH // 2 + 1
    ]
    assert [colours(edge) for edge in (box[0], box[-1], box[:, 0], box[:, -1])] == [{INK}] * 4
    assert colours(box[1:-1, 1:-1]) == {PAPER}


def test_each_character_has_a_glyph_of_its_own():
    chars = [*"aé⠁⠈⣿╔╬╭▚ｱｲﾝアひ漢한Жλ★✦🚀🌈🥲\U0010fffd"]  # no font has the last
    pixels = still("\r\n".join(chars))
    glyphs = [cell(pixels, row, 0, 2) for row in range(len(chars))]
    assert len({glyph.tobytes() for glyph in glyphs}) == len(chars)
    assert all(len(colours(glyph)) > 1 for glyph in glyphs[:-1])
    assert np.ptp(glyphs[chars.index("🌈")], axis=2).max() > 100  # in colour


def test_a_duels_gif_has_both_corners_under_their_names():
    red, blue = (encode_cast([(0, f"\x1b[48;2;{rgb}m\x1b[2J")], 0) for rgb in ("200;0;0", "0;0;200"))

    def duel(*names, b=blue):
        return played(render_gif("terminal", [red, b], names))[0][0]

    named, renamed, hostile = (
        duel("one", "two"),
        duel("one", "2"),
        duel("one", "\x1b[2J\x9b41m\n" + "漢" * 500),
    )
    half = named.shape[1] // 2
    assert (tuple(named[200, half // 2]), tuple(named[200, half + half // 2])) == ((200, 0, 0), (0, 0, 200))
    assert (named[:40, half:] != renamed[:40, half:]).any()
    assert (named[:, :half] == hostile[:, :half]).all() and (named[40:] == hostile[40:]).all()
    assert tuple(duel("one", "two", b=None)[200, half + half // 2]) == PAPER


def test_a_shaders_gif_and_thumbnail_are_the_referees_frames():
    footage = footage_of(lambda t: np.full((60, 100, 3), (50 + t * 200, 90, 0)), seconds=1)
    frames = played(render_gif("glsl", [footage]))
    assert [delay for _, delay in frames] == [40] * 25
    assert [int(pixels[9, 9, 0]) for pixels, _ in frames] == pytest.approx(range(50, 250, 8), abs=4)
    assert len(played(render_gif("glsl", [footage, None], ["one", "two"]))) == 25
    with Image.open(io.BytesIO(thumbnail("glsl", footage))) as picture:
        assert picture.getpixel((9, 9)) == pytest.approx((150, 90, 0), abs=25)


def test_a_thumbnail_is_a_typical_frame_and_not_the_blank_at_either_end():
    events = [
        (0, "\x1b[2J"),
        (1, "\x1b[41m\x1b[2J"),
        (1.5, "\x1b[48;2;0;99;0m\x1b[2J"),
        (3, "\x1b[m\x1b[2J"),
        (5, "bye"),
    ]
    with Image.open(io.BytesIO(thumbnail("terminal", encode_cast(events, 0)))) as picture:
        assert (picture.size, picture.getpixel((200, 120))) == ((400, 240), (0, 99, 0))


async def test_the_server_makes_each_gif_and_a_thumbnail(server):
    duel = await server.play(blinker("a"), script("require('fs')"))
    sizes = {}
    for name in ("a.gif", "duel.gif", "a.png"):
        with Image.open(io.BytesIO(await server.download(f"/api/duels/{duel['id']}/{name}"))) as picture:
            sizes[name] = picture.size, picture.n_frames > 1
    assert sizes == {
        "a.gif": ((900, 540), True),
        "duel.gif": ((1436, 476), True),
        "a.png": ((400, 240), False),
    }


def test_a_users_cast_keeps_its_theme_its_cursor_and_its_largest_size(tmp_path):
    theme = f'{{"fg": "#ffffff", "bg": "#000040", "palette": "{":".join(["#112233"] * 8)}"}}'
    header = f'{{"version": 3, "term": {{"cols": 3, "rows": 1, "theme": {theme}}}}}\n'
    (pixels, _), *_ = converted(tmp_path, header + '[0, "o", "\\u001b[91m\\u2588"]\n[1, "r", "4x2"]')
    assert pixels.shape == (2 * HEIGHT, 4 * WIDTH, 3)
    assert [colours(cell(pixels, 0, col)) for col in range(4)] == [
        {(0x11, 0x22, 0x33)}, {(255, 255, 255)}, {(0, 0, 64)}, {(0, 0, 64)},
    ]  # fmt: skip


@pytest.mark.parametrize("size", ["1, 1", "500, 200"])
def test_the_smallest_and_largest_terminals_and_an_empty_cast(tmp_path, size):
    header = '{{"version": 2, "width": {}, "height": {}}}\n'.format(*size.split(", "))
    assert len(converted(tmp_path, header)) == 1
    assert len(converted(tmp_path, header + '[1, "o", "\\ud83d\\ude80\\u256d\\u2554x"]')) == 2


@pytest.mark.skipif(not CASTS.is_dir(), reason="needs ../shared/data/casts")
def test_asciinemas_own_casts(tmp_path):
    gifs = {path.stem: converted(tmp_path, path) for path in CASTS.glob("*.cast")}
    assert [delay for _, delay in gifs["markers"][:-1]] == [600, 700, 700]
    assert gifs["resizing"][0][0].shape == (30 * HEIGHT, 100 * WIDTH, 3)
    assert colours(cell(gifs["rgb"][0][0], 0, 1)) == {(254, 220, 186), (18, 52, 86)}
    assert colours(cell(gifs["theme-256"][0][0], 1, 1)) == {(0, 0, 255)}
    assert all(len(colours(frames[-1][0][:HEIGHT])) > 1 for frames in gifs.values())


def test_two_casts_of_different_sizes_at_a_lower_rate(tmp_path):
    sources, target = [tmp_path / "small.cast", tmp_path / "busy.cast"], tmp_path / "out.gif"
    sources[0].write_text('{"version": 2, "width": 1, "height": 1}')
    sources[1].write_bytes(encode_cast([(n / 50, str(n)) for n in range(51)], 0))
    cast_files_to_gif(sources, target, print, fps=5)
    assert [(pixels.shape, delay) for pixels, delay in played(target.read_bytes())] == [
        ((476, 1436, 3), 200)
    ] * 6


def test_a_refusal_leaves_the_files_as_they_were(tmp_path):
    source, target = tmp_path / "in.cast", tmp_path / "out.gif"
    target.write_bytes(b"precious")
    source.write_bytes(encode_cast([(0, "x"), (1, "y")], 0))

    def interrupt(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cast_files_to_gif([source], target, interrupt)
    with pytest.raises(BadInput, match=r"must end in \.gif"):
        cast_files_to_gif([source], source, print)
    with pytest.raises(BadInput, match="Cannot write"):
        cast_files_to_gif([source], tmp_path / "missing/out.gif", print)
    os.truncate(source, CAST_BYTES + 1)
    with pytest.raises(TooLarge, match="200 MB"):
        cast_files_to_gif([source], target, print)
    assert (sorted(tmp_path.iterdir()), target.read_bytes()) == ([source, target], b"precious")


def test_the_command_shows_a_progress_bar_on_a_terminal(tmp_path):
    (tmp_path / "in.cast").write_bytes(encode_cast([(0, "a"), (1, "b")], 0))
    master, terminal = pty.openpty()
    command = [*GLYPHLIVE, "gif", tmp_path / "in.cast", tmp_path / "out.gif"]
    with subprocess.Popen(command, stdout=terminal, env={**os.environ, "TERM": "xterm"}) as process:
        printed = b""
        while b"kB)" not in printed:
            printed += os.read(master, 4096)
    os.close(master)
    os.close(terminal)
    assert process.returncode == 0 and b"Rendering" in printed and b"100%" in printed
    assert len(played((tmp_path / "out.gif").read_bytes())) == 2
