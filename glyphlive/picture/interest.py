"""How varied a picture is over time, by perceptual hash, in a way that noise and strobing cannot win.

A hash alone would favour both, as they change it most. So variety counts only as far as one frame leads on
to the next, and as far as the frames hold shapes.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glyphlive.picture.view import View

FREQUENCIES = 8  # each way, which makes a hash of 63 bits: two unrelated pictures differ in about 31
NEW_SCENE_BITS = 10
CUT_BITS = 24
FLASH = 24  # a jump in the whole picture's red, green or blue, of 255
STROBING_FLASHES_PER_S = 6
FULL_SCENES = 40
FULL_LIKENESS = 0.4  # the correlation of neighbouring cells
SHAPELESS_WORTH = 0.15  # a field of stars has no shapes either
FULL_COVERAGE = 0.2


class Fingerprint(NamedTuple):
    hash: int
    mean_colour: NDArray[np.float32]

    def bits_from(self, other: "Fingerprint") -> int:
        return (self.hash ^ other.hash).bit_count()


def fingerprint(view: View) -> Fingerprint:
    brightness = view.blurred.max(axis=0)
    rows, cols = brightness.shape
    waves = (_cosines(rows) @ (brightness - brightness.mean()) @ _cosines(cols).T).ravel()[1:]
    # The bar is above zero because a flat or symmetric picture has waves that only rounding gives a sign.
    bits = waves > 0.1 * waves.std() + 0.01
    return Fingerprint(int.from_bytes(np.packbits(bits).tobytes()), view.blurred.mean(axis=(1, 2)))


def interest(changes: Sequence[Fingerprint], samples: Sequence[View], duration_s: float) -> float:
    """From 0 to 1. `changes` has every frame that changed the picture; `samples` are evenly spaced."""
    if len(changes) < 2 or not samples:
        return 0
    substance = float(np.mean([_substance(view) for view in samples]))
    return _variety([fingerprint(view) for view in samples]) * _continuity(changes, duration_s) * substance


def _variety(samples: Sequence[Fingerprint]) -> float:
    scenes: list[Fingerprint] = []
    for sample in samples:
        if all(sample.bits_from(scene) >= NEW_SCENE_BITS for scene in scenes):
            scenes.append(sample)
    return float(min((len(scenes) - 1) / FULL_SCENES, 1) ** 0.5)


def _continuity(changes: Sequence[Fingerprint], duration_s: float) -> float:
    cuts = flashes = 0
    for before, after in pairwise(changes):
        flashed = abs(before.mean_colour - after.mean_colour).max() > FLASH
        flashes += flashed
        cuts += flashed or before.bits_from(after) >= CUT_BITS
    strobing = flashes / max(duration_s, 1) / STROBING_FLASHES_PER_S
    return float(max(1 - max(cuts / (len(changes) - 1), strobing), 0) ** 2)


def _substance(view: View) -> float:
    """Low for a few specks, and for static, where no cell is like its neighbours."""
    contrast = view.blurred - view.blurred.mean(axis=(1, 2), keepdims=True)
    across, down = contrast[:, :, 1:] * contrast[:, :, :-1], contrast[:, 1:] * contrast[:, :-1]
    likeness = max(across.sum(), down.sum()) / ((contrast**2).sum() + 1)
    shapes = np.clip(likeness / FULL_LIKENESS, SHAPELESS_WORTH, 1)
    return float(shapes * min(view.coverage / FULL_COVERAGE, 1) ** 0.25)


@cache
def _cosines(length: int) -> NDArray[np.float32]:
    angles = np.outer(np.arange(FREQUENCIES), np.arange(length) + 0.5) * np.pi / length
    return np.asarray(np.cos(angles) / length, np.float32)
