"""Makes the emulator agree with the browser about how wide a character is.

xterm.js knows Unicode 11, and gives one column to symbols and emoji that later versions made two. The
emulator is fed a private-use character, one column wide, in place of each.
"""

import numpy as np
from numpy.typing import NDArray

_WIDENED_SINCE_UNICODE_11 = (
    (0x2630, 0x2637), (0x268A, 0x268F), (0x4DC0, 0x4DFF),  # trigrams, digrams and hexagrams
    (0x1D300, 0x1D376),  # tetragrams and counting rods
    (0x1F1E6, 0x1F1FF),  # the letters of flags
    (0x1F6D6, 0x1F6DF), (0x1F6FB, 0x1F6FC), (0x1F7F0, 0x1F7F0), (0x1F90C, 0x1F90C), (0x1F972, 0x1F972),
    (0x1F977, 0x1F979), (0x1F9A3, 0x1F9A4), (0x1F9AB, 0x1F9AD), (0x1F9CB, 0x1F9CC), (0x1FA74, 0x1FA77),
    (0x1FA7B, 0x1FA7F), (0x1FA83, 0x1FA8F), (0x1FA96, 0x1FAFF),
)  # fmt: skip
_PRIVATE_PLANE = 0x100000

_widened = np.concatenate([np.arange(first, last + 1) for first, last in _WIDENED_SINCE_UNICODE_11])
_SECOND_BYTES = {chr(point).encode()[1] for point in _widened}  # five, which most text lacks
_IS_WIDENED = np.bincount(_widened, minlength=0x20000).astype(bool)
_ORIGINALS = np.arange(0x10000, dtype=np.uint32) | _PRIVATE_PLANE
_ORIGINALS[_widened & 0xFFFF] = _widened


def encode_with_stand_ins(text: str) -> bytes:
    data = text.encode(errors="replace")
    if text.isascii() or not any(map(data.__contains__, _SECOND_BYTES)):
        return data
    points = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    widened = _IS_WIDENED.take(points, mode="clip")
    return np.where(widened, points & 0xFFFF | _PRIVATE_PLANE, points).tobytes().decode("utf-32-le").encode()


def restore_stand_ins(points: NDArray[np.uint32]) -> NDArray[np.uint32]:
    if points.max() < _PRIVATE_PLANE:
        return points
    return np.where(points >= _PRIVATE_PLANE, _ORIGINALS.take(points & 0xFFFF), points)
