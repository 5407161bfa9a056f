"""Writes a GIF a frame at a time: only the pixels that changed, with a palette chosen for them."""

import struct
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from glyphlive.picture.quantise import quantise
from glyphlive.picture.raster import Canvas

MOST_COLOURS = 255  # and one index for "as before"
LONGEST_DELAY_CS = 0xFFFF
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_UNCHANGED = 1 << 24
_KEEP_FRAME = 1


class GifEncoder:
    """Times are in centiseconds, the format's own unit."""

    def __init__(self, out: BinaryIO) -> None:
        self._out = out
        self._shown: Canvas | None = None
        self._waiting: tuple[int, Image.Image, tuple[int, int]] | None = None  # until its delay is known
        self._index_of_colour = np.zeros(_UNCHANGED + 1, np.uint8)  # memory is taken only where it is used

    def add(self, at_cs: int, canvas: Canvas) -> None:
        if self._shown is None:
            height, width = canvas.shape
            self._out.write(struct.pack("<6sHHBBB", b"GIF89a", width, height, 0x70, 0, 0) + _LOOP_FOREVER)
            self._shown = np.full_like(canvas, _UNCHANGED)
        changed = canvas != self._shown
        (rows,) = changed.any(axis=1).nonzero()
        if not len(rows):
            return
        (cols,) = changed[rows[0] : rows[-1] + 1].any(axis=0).nonzero()
        box = np.s_[rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1]
        self._shown[box] = canvas[box]
        self._flush(at_cs)
        patch = np.where(changed[box], canvas[box], np.uint32(_UNCHANGED))
        self._waiting = at_cs, self._indexed(patch), (int(cols[0]), int(rows[0]))

    def finish(self, at_cs: int) -> None:
        self._flush(at_cs)
        self._out.write(b";")

    def _flush(self, until_cs: int) -> None:
        if self._waiting:
            at_cs, patch, offset = self._waiting
            delay_ms = 10 * min(until_cs - at_cs, LONGEST_DELAY_CS)
            options = {"disposal": _KEEP_FRAME, "transparency": patch.info["transparency"]}
            self._out.write(
                b"".join(
                    GifImagePlugin.getdata(
                        patch, offset, duration=delay_ms, include_color_table=True, **options
                    )
                )
            )

    def _indexed(self, patch: Canvas) -> Image.Image:
        colours = _distinct(patch)
        palette, self._index_of_colour[colours] = quantise(colours, _areas(colours, patch), MOST_COLOURS)
        self._index_of_colour[_UNCHANGED] = transparent = len(palette)
        image = Image.fromarray(self._index_of_colour.take(patch))
        image.putpalette(palette.tobytes() + bytes(3))
        image.info["transparency"] = transparent
        return image


def _distinct(patch: Canvas) -> NDArray[np.uint32]:
    """Sorted. A colour first appears in a pixel unlike those above and to its left, and few pixels are."""
    fresh = patch != _UNCHANGED
    fresh[1:] &= patch[1:] != patch[:-1]
    fresh[:, 1:] &= patch[:, 1:] != patch[:, :-1]
    colours = np.sort(patch[fresh])
    return colours.compress(np.diff(colours, prepend=~colours[:1]) != 0)


def _areas(colours: NDArray[np.uint32], patch: Canvas) -> NDArray[np.int64]:
    """Roughly how much each colour fills, and never nothing."""
    sampled, counts = np.unique(patch[::4, ::4], return_counts=True)
    areas = np.ones(len(colours) + 1, np.int64)  # the last is for the unchanged pixels
    areas[colours.searchsorted(sampled)] += counts
    return areas[:-1]
