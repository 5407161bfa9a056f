"""GIFs of one recording, or of a duel's two side by side under their names."""

import io
import math
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO

import numpy as np

from glyphlive.duel.records import Kind
from glyphlive.picture.encoder import GifEncoder
from glyphlive.picture.raster import Canvas, Raster
from glyphlive.picture.reels import Reel, open_reel
from glyphlive.terminal.palette import Theme
from glyphlive.terminal.screen import Screen

CELL_PX = 9
PAIRED_CELL_PX = 7
SHADER_CELL_PX = 5  # every pixel of a shader changes in every frame, so its GIF is large
FPS = 34  # at most; 50 is the limit, as browsers stretch a delay under 2 centiseconds to 10
START_UP_CS = 50
LONGEST_LAST_DELAY_CS = 200

_MARGIN_PX = 12
_TITLE_CELL_PX = 10
_SURROUND = 0x0E121C
_CORNERS = (("A", 0x35E0FF), ("B", 0xFF5CD6))


def render_gif(kind: Kind, recordings: Sequence[bytes | None], titles: Sequence[str] | None = None) -> bytes:
    """One recording with no titles, or one for each title. A missing recording is an empty pane."""
    cell_px = cell_px_for(len(recordings)) if kind == "terminal" else SHADER_CELL_PX
    out = io.BytesIO()
    write_gif([open_reel(kind, recording, cell_px) for recording in recordings], out, titles)
    return out.getvalue()


def cell_px_for(casts: int) -> int:
    return CELL_PX if casts == 1 else PAIRED_CELL_PX


def write_gif(
    reels: Sequence[Reel],
    out: BinaryIO,
    titles: Sequence[str] | None = None,
    on_progress: Callable[[float], None] = lambda played_s: None,
    fps: int = FPS,
) -> None:
    """The last frame stays as long as any before it: an animation loops on, a shell session can be read."""
    encoder = GifEncoder(out)
    draw = _side_by_side(reels, titles) if titles else reels[0].draw
    longest_delay_cs = shortest_delay_cs = math.ceil(100 / fps)
    moments = _play(reels, shortest_delay_cs)
    # Previews show a GIF's first frame alone, so the blank while a script starts goes to its first picture.
    last_cs = next(moments)
    encoder.add(0, draw())
    for at_cs in moments:
        encoder.add(at_cs, draw())
        last_cs, longest_delay_cs = at_cs, max(longest_delay_cs, at_cs - last_cs)
        on_progress(at_cs / 100)
    encoder.finish(last_cs + min(longest_delay_cs, LONGEST_LAST_DELAY_CS))


def _play(reels: Sequence[Reel], shortest_delay_cs: int) -> Iterator[int]:
    """Advances the reels to each moment that the GIF shows, from the first picture on, and yields it."""

    def advance(at_cs: int) -> None:
        for reel in reels:
            reel.advance((at_cs + 0.5) / 100)

    def next_cs() -> float:
        return min(reel.next_s for reel in reels) * 100

    at_cs = 0
    advance(at_cs)
    while next_cs() < START_UP_CS and not all(
        reel.view().coverage or reel.next_s == math.inf for reel in reels
    ):
        advance(at_cs := max(round(next_cs()), at_cs + 1))
    yield at_cs
    while next_cs() < math.inf:
        advance(at_cs := max(round(next_cs()), at_cs + shortest_delay_cs))
        yield at_cs


def _side_by_side(reels: Sequence[Reel], titles: Sequence[str]) -> Callable[[], Canvas]:
    height, width = map(max, zip(*(reel.draw().shape for reel in reels), strict=True))
    top = 2 * (_TITLE_CELL_PX + _MARGIN_PX)
    canvas = np.full(
        (top + height + _MARGIN_PX, len(reels) * (width + _MARGIN_PX) + _MARGIN_PX), _SURROUND, np.uint32
    )
    panes = []
    for index, (title, (side, colour)) in enumerate(zip(titles, _CORNERS, strict=False)):
        left = _MARGIN_PX + index * (width + _MARGIN_PX)
        heading = _heading(side, title, colour, max(width // _TITLE_CELL_PX, 5))[:, :width]
        canvas[_MARGIN_PX : top - _MARGIN_PX, left : left + heading.shape[1]] = heading
        canvas[top - 1 : top + height + 1, left - 1 : left + width + 1] = colour
        panes.append(canvas[top : top + height, left : left + width])
        panes[-1][:] = _SURROUND

    def draw() -> Canvas:
        for pane, reel in zip(panes, reels, strict=True):
            picture = reel.draw()
            pane[: len(picture), : picture.shape[1]] = picture
        return canvas

    return draw


def _heading(side: str, title: str, colour: int, cols: int) -> Canvas:
    name = "".join(filter(str.isprintable, title)) if title != side else ""
    if len(name) > cols - 4:
        name = name[: cols - 5] + "…"
    screen = Screen(cols, 1)
    screen.feed(f"\x1b[?7l\x1b[1;7m {side} \x1b[27m {name}")
    return Raster(cols, 1, _TITLE_CELL_PX, Theme(fg=colour, bg=_SURROUND)).draw(screen.grid())
