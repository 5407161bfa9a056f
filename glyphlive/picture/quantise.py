"""Chooses a GIF frame's colours: an octree, built with a few array operations.

Pillow's good quantisers take 5 ms a frame, and its quick one bands gradients: it keeps four bits a channel.
"""

import numpy as np
from numpy.typing import NDArray

from glyphlive.terminal.palette import Pixels, unpack

_SPREAD_BITS = np.array([int(f"{byte:b}", 8) for byte in range(256)], np.int32)  # 0b101 becomes 0b001000001


def quantise(
    colours: NDArray[np.uint32], areas: NDArray[np.int64], most: int
) -> tuple[Pixels, NDArray[np.uint8]]:
    """A palette for some distinct colours, and each one's index in it. Larger areas get truer colours."""
    rgb = unpack(colours)
    if len(colours) <= most:
        return rgb, np.arange(len(colours), dtype=np.uint8)
    # With the channels' bits interleaved and sorted, every box of the octree is a run of neighbours.
    red, green, blue = _SPREAD_BITS.take(rgb.T)
    codes = green << 2 | red << 1 | blue
    order = codes.argsort()
    starts = _starts_of_boxes(codes[order], areas[order], most)
    totals = np.add.reduceat((rgb * areas[:, None])[order], starts)
    palette = totals / np.add.reduceat(areas[order], starts)[:, None] + 0.5
    indexes = np.empty(len(colours), np.uint8)
    indexes[order] = np.repeat(np.arange(most), np.diff(starts, append=len(colours)))
    return palette.astype(np.uint8), indexes


def _starts_of_boxes(codes: NDArray[np.int32], areas: NDArray[np.int64], count: int) -> NDArray[np.intp]:
    """Between each two neighbours some box is halved. Halves those that would cause the most error whole."""
    _, bits = np.frexp(codes[1:] ^ codes[:-1])
    lowest = codes[1:] >> bits << bits
    area_below = np.concatenate([[0], areas.cumsum()])
    area = area_below[codes.searchsorted(lowest + (1 << bits))] - area_below[codes.searchsorted(lowest)]
    error = area**0.75 * 4 ** (bits / 3)  # less than the full area, to spare small bright details
    return np.concatenate([[0], np.sort(np.argpartition(-error, count - 2)[: count - 1]) + 1])
