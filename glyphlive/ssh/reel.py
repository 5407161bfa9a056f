"""A recording as finished screens, so that going to any instant, in either direction, costs the same."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import msgspec
import numpy as np
import zstandard

from glyphlive.audience import Artifact
from glyphlive.duel.records import Kind
from glyphlive.duel.renders import unpack
from glyphlive.limits import COLS, ROWS
from glyphlive.shader.footage import decode_footage
from glyphlive.ssh.paint.easel import Shot, fullness
from glyphlive.ssh.paint.glyphs import LONGEST_CLUSTER
from glyphlive.ssh.paint.shrink import pixels_as_grid
from glyphlive.terminal.cast import decode_cast
from glyphlive.terminal.frames import frames
from glyphlive.terminal.grid import Grid
from glyphlive.terminal.ration import IN_A_WORKER_S
from glyphlive.terminal.screen import Screen

MOST_FRAMES = 400  # every frame of a script that draws 60 a second until it is killed


@dataclass(frozen=True)
class Reel:
    """It has a screen for second zero."""

    times: list[float]
    screens: list[bytes]
    poster_s: float  # when the fullest of its middle screens was on show

    def at(self, t: float) -> Shot:
        return _shot(self.screens[max(0, bisect_right(self.times, t) - 1)])


def warm_up() -> None:
    """Running this has a worker started, with this module imported."""


def make_reel(kind: Kind, recording: Artifact) -> Reel:
    """For a worker: it takes as long as replaying the whole recording at full speed."""
    data = unpack(recording.data) if recording.gzipped else recording.data
    times, screens, counts = [], [], []
    for t, grid in _cast_screens(data) if kind == "terminal" else _footage_screens(data):
        times.append(t)
        screens.append(_pack(grid))
        counts.append(fullness(grid))
    middle = range(len(times) // 4, len(times) * 3 // 4 + 1)
    return Reel(times, screens, times[max(middle, key=counts.__getitem__)])


def _cast_screens(data: bytes) -> Iterator[tuple[float, Grid]]:
    drawn = list(frames(decode_cast(data).events))
    stride = len(drawn) // MOST_FRAMES + 1
    screen = Screen(ration=IN_A_WORKER_S)
    yield 0, screen.grid()
    for start in range(0, len(drawn), stride):
        batch = drawn[start : start + stride]
        screen.feed("".join(text for _, text in batch))
        yield batch[-1][0], screen.grid()


def _footage_screens(data: bytes) -> Iterator[tuple[float, Grid]]:
    footage = decode_footage(data)
    for index, t in enumerate(footage.times):
        yield t, pixels_as_grid(footage.rgb(index, (COLS, ROWS * 2)))


def _pack(grid: Grid) -> bytes:
    cells = np.array([grid.chars, grid.fg, grid.bg, grid.attrs], np.uint32).tobytes()
    clusters = [cluster[:LONGEST_CLUSTER] for cluster in grid.clusters]
    return zstandard.compress(msgspec.msgpack.encode((cells, clusters)), 1)


def _unpack(screen: bytes) -> Grid:
    cells, clusters = msgspec.msgpack.decode(zstandard.decompress(screen), type=tuple[bytes, tuple[str, ...]])
    chars, fg, bg, attrs = np.frombuffer(cells, np.uint32).reshape(4, ROWS, COLS)
    return Grid(chars, fg, bg, attrs.astype(np.uint8), clusters)


@lru_cache(maxsize=32)
def _shot(screen: bytes) -> Shot:
    """Named for its content, so that its patches are found again on the loop's next lap."""
    return Shot(partial(_unpack, screen), (hash(screen), len(screen)))
