"""How varied a picture is over time, by perceptual hash, in a way that noise and strobing cannot win.

A hash alone would favour both, as they change it most. So variety counts only as far as one frame leads on
to the next, change follows on from change, and what moves has a shape. Every frame is hashed with the
backdrop taken away, or a bold one would drown all that moves in front of it.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glyphlive.picture.view import NOTICEABLE, View

Floats = NDArray[np.float32]

FREQUENCIES = 8  # each way, in each of red, green and blue
NEW_SCENE = 0.25  # a distance between hashes: about 0.55 for unrelated pictures
CUT = 0.36
FLASH = 24  # a jump in the whole picture's red, green or blue, of 255
STROBING_FLASHES_PER_S = 6
FULL_SCENES = 30
FULL_LIKENESS = 0.4  # the correlation of neighbouring cells
SPECKS_WORTH = 0.45  # stars and thin lines have no likeness either, but they leave the screen mostly still
FLOW_LAGS = range(2, 9)  # two changes in a row share a picture, and so are alike even in noise
FULL_FLOW = 0.15
FULL_MOVING_SHARE = 0.2


class Change(NamedTuple):
    """Spectra of a new picture, and of where it differs from the one before."""

    picture: Floats
    place: Floats


def spectrum(planes: Floats) -> Floats:
    """The 64 coarsest waves of each plane, by the cosine transform. The first is its mean."""
    *others, rows, cols = planes.shape
    return np.asarray(_cosines(rows) @ planes @ _cosines(cols).T).reshape(*others, -1)


def change(before: View, after: View) -> Change:
    return Change(spectrum(after.blurred), spectrum(abs(after.blurred - before.blurred).max(axis=0)))


def interest(changes: Sequence[Change], samples: Sequence[View], duration_s: float) -> float:
    """From 0 to 1. `changes` has every new picture; `samples` are evenly spaced."""
    if len(changes) <= FLOW_LAGS.start:
        return 0
    pictures = np.array([view.blurred for view in samples])
    sampled, changed = spectrum(pictures), np.array([change.picture for change in changes])
    backdrop = sampled.mean(axis=0)
    return (
        _variety(_hashes(sampled - backdrop))
        * _continuity(_hashes(changed - backdrop), changed[:, :, 0], duration_s)
        * _flow(np.array([change.place[1:] for change in changes]))
        * _substance(pictures)
    )


def _hashes(spectra: Floats) -> NDArray[np.bool_]:
    waves = spectra[:, :, 1:].reshape(len(spectra), -1)
    # The bar is above zero because a flat or symmetric picture has waves that only rounding gives a sign.
    return np.asarray(waves > 0.1 * waves.std(axis=1, keepdims=True) + 0.002)


def _distance(one: NDArray[np.bool_], other: NDArray[np.bool_]) -> NDArray[np.float64]:
    """As a share of the bits that the two have set, since a picture in one colour sets a third as many."""
    set_bits = one.sum(axis=-1) + other.sum(axis=-1)
    return np.asarray((one != other).sum(axis=-1) / np.maximum(set_bits, 1))


def _variety(hashes: NDArray[np.bool_]) -> float:
    scenes = hashes[:1]
    for sample in hashes:
        if _distance(scenes, sample).min() >= NEW_SCENE:
            scenes = np.vstack([scenes, sample])
    return float(min((len(scenes) - 1) / FULL_SCENES, 1) ** 0.5)


def _continuity(hashes: NDArray[np.bool_], mean_colours: Floats, duration_s: float) -> float:
    flashes = abs(np.diff(mean_colours, axis=0)).max(axis=1) > FLASH
    cuts = flashes | (_distance(hashes[:-1], hashes[1:]) >= CUT)
    strobing = flashes.sum() / max(duration_s, 1) / STROBING_FLASHES_PER_S
    return float(max(1 - max(cuts.mean(), strobing), 0) ** 2)


def _flow(places: Floats) -> float:
    """How far the place of one change tells that of a later one. Not at all, for things thrown at random."""
    places = places / (np.linalg.norm(places, axis=1, keepdims=True) + 1e-6)
    places -= places.mean(axis=0)
    likeness = max(abs((places[lag:] * places[:-lag]).sum()) for lag in FLOW_LAGS) / (
        (places**2).sum() + 1e-6
    )
    by_chance = 4 / places.size**0.5
    return float(np.clip((likeness - by_chance) / FULL_FLOW, 0, 1))


def _substance(pictures: Floats) -> float:
    """Low for a few specks, and for static, where no cell is like its neighbours."""
    moving = pictures - np.median(pictures, axis=0)
    share = (abs(moving).max(axis=1) > NOTICEABLE / 2).mean()
    moving -= moving.mean(axis=0)
    moving -= moving.mean(axis=(2, 3), keepdims=True)
    across, down = moving[..., 1:] * moving[..., :-1], moving[..., 1:, :] * moving[..., :-1, :]
    likeness = max(across.sum(), down.sum()) / ((moving**2).sum() + 1)
    shapes = max(np.clip(likeness / FULL_LIKENESS, 0, 1) ** 2, SPECKS_WORTH * (1 - share) ** 4)
    return float(shapes * min(share / FULL_MOVING_SHARE, 1) ** 0.25)


@cache
def _cosines(length: int) -> Floats:
    angles = np.outer(np.arange(FREQUENCIES), np.arange(length) + 0.5) * np.pi / length
    return np.asarray(np.cos(angles) / length, np.float32)
