"""A small picture of a recording's most typical full frame."""

import io

import numpy as np
from PIL import Image

from glyphlive.duel.records import Kind
from glyphlive.picture.interest import spectrum
from glyphlive.picture.reels import open_reel
from glyphlive.terminal.palette import unpack

CELL_PX = 8  # drawn at twice the size, so that text shrinks smoothly
CANDIDATES = 16
FULL_ENOUGH = 0.8  # of the fullest candidate


def thumbnail(kind: Kind, recording: bytes) -> bytes:
    """A PNG, 400 × 240 for a duel's corner."""
    reel = open_reel(kind, recording, CELL_PX)
    candidates = []
    for t in np.linspace(0, reel.duration_s, CANDIDATES):
        reel.advance(t)
        view = reel.view()
        candidates.append((view.coverage, spectrum(view.blurred), reel.draw().copy()))
    fullest = max(coverage for coverage, _, _ in candidates)
    full = [(waves, canvas) for coverage, waves, canvas in candidates if coverage >= FULL_ENOUGH * fullest]
    _, canvas = min(full, key=lambda one: sum(np.linalg.norm(one[0] - other) for other, _ in full))
    out = io.BytesIO()
    Image.fromarray(unpack(canvas)).reduce(2).save(out, "PNG")
    return out.getvalue()
