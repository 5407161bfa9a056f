"""Writes a GIF a frame at a time: only the pixels that changed, with a palette chosen for them."""

import struct
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from glyphlive.picture.raster import Canvas
from glyphlive.terminal.palette import unpack

MOST_COLOURS = 255  # and one index for "as before"
LONGEST_DELAY_CS = 0xFFFF
_SAMPLED_COLOURS = 1500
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
        palette, self._index_of_colour[colours] = _quantise(colours, patch)
        self._index_of_colour[_UNCHANGED] = transparent = len(palette) // 3
        image = Image.fromarray(self._index_of_colour.take(patch))
        image.putpalette(palette + bytes(3))
        image.info["transparency"] = transparent
        return image


def _distinct(patch: Canvas) -> NDArray[np.uint32]:
    """Sorted. A colour first appears in a pixel unlike those above and to its left, and few pixels are."""
    fresh = patch != _UNCHANGED
    fresh[1:] &= patch[1:] != patch[:-1]
    fresh[:, 1:] &= patch[:, 1:] != patch[:, :-1]
    colours = np.sort(patch[fresh])
    return colours.compress(np.diff(colours, prepend=~colours[:1]) != 0)


def _quantise(colours: NDArray[np.uint32], patch: Canvas) -> tuple[bytes, NDArray[np.uint8]]:
    """A palette, and each colour's index in it."""
    if len(colours) <= MOST_COLOURS:
        return unpack(colours).tobytes(), np.arange(len(colours), dtype=np.uint8)
    flat = _flat_colours(patch)
    sample = _strip(colours[:: len(colours) // _SAMPLED_COLOURS + 1])
    chosen = sample.quantize(MOST_COLOURS - len(flat), Image.Quantize.MAXCOVERAGE)
    indexes = np.array(_strip(colours).quantize(palette=chosen, dither=Image.Dither.NONE))[0]
    palette = bytes(chosen.getpalette() or [])
    indexes[colours.searchsorted(flat)] = len(palette) // 3 + np.arange(len(flat))
    return palette + unpack(flat).tobytes(), indexes


def _flat_colours(patch: Canvas) -> NDArray[np.uint32]:
    """Those that fill large areas. They are kept exact, or a background would shimmer from frame to frame."""
    sample = patch[::5, ::7]
    colours, counts = np.unique(sample[sample != _UNCHANGED], return_counts=True)
    return np.asarray(colours[counts > counts.sum() / 32])


def _strip(colours: NDArray[np.uint32]) -> Image.Image:
    return Image.fromarray(unpack(colours[None]))
