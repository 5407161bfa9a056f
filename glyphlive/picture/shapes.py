"""Characters drawn as geometry, because a font's blocks and lines leave seams between cells."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

Coverage = NDArray[np.float32]
"""Height × width: how much of each pixel is ink, from 0 to 1."""

_SUPERSAMPLE = 4
_QUADRANTS = dict(zip("▖▗▘▙▚▛▜▝▞▟", (4, 8, 1, 13, 9, 7, 11, 2, 6, 14), strict=True))
_BRAILLE_DOTS = ((0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1), (3, 0), (3, 1))  # row and column, by bit
_LIGHT, _HEAVY, _DOUBLE = 1, 2, 3
_WEIGHTS = {"LIGHT": _LIGHT, "SINGLE": _LIGHT, "HEAVY": _HEAVY, "DOUBLE": _DOUBLE}
_ARMS = {"LEFT": "l", "RIGHT": "r", "UP": "u", "DOWN": "d", "HORIZONTAL": "lr", "VERTICAL": "ud"}
_DASHES = {"DOUBLE DASH": 2, "TRIPLE DASH": 3, "QUADRUPLE DASH": 4}


def shape(char: str, width: int, height: int) -> Coverage | None:
    """None for a character that is left to the fonts."""
    if "\u2500" <= char <= "\u2570" or "\u2574" <= char <= "\u257f":
        return _box(unicodedata.name(char), width, height)
    if "\u2580" <= char <= "\u259f":
        return block(char, width, height)
    if "\U0001fb00" <= char <= "\U0001fb3b":
        sextants = unicodedata.name(char).rpartition("-")[2]
        return _mosaic(sum(1 << int(sextant) - 1 for sextant in sextants), 3, width, height)
    smooth = _smooth(char, width * _SUPERSAMPLE, height * _SUPERSAMPLE)
    if smooth is None:
        return None
    return np.asarray(smooth.reshape(height, _SUPERSAMPLE, width, -1).mean(axis=(1, 3)), np.float32)


def block(char: str, width: int, height: int) -> Coverage:
    if char in _QUADRANTS:
        return _mosaic(_QUADRANTS[char], 2, width, height)
    if char in "░▒▓":
        return np.full((height, width), (ord(char) - ord("▐")) / 4, np.float32)
    left, top, right, bottom = {
        "▀": (0, 0, 8, 4),
        "▐": (4, 0, 8, 8),
        "▔": (0, 0, 8, 1),
        "▕": (7, 0, 8, 8),
    }.get(char, (0, ord("█") - ord(char), 8, 8) if char <= "█" else (0, 0, ord("▐") - ord(char), 8))
    ink = np.zeros((height, width), np.float32)
    ink[_eighths(top, bottom, height), _eighths(left, right, width)] = 1
    return ink


def _eighths(start: int, end: int, length: int) -> slice:
    first = min((start * length + 4) // 8, length - 1)
    return slice(first, max((end * length + 4) // 8, first + 1))


def _mosaic(bits: int, rows: int, width: int, height: int) -> Coverage:
    """Two columns of rectangles, each set by one bit, in reading order."""
    y, x = np.indices((height, width))
    return np.asarray(bits >> (y * rows // height * 2 + x * 2 // width) & 1, np.float32)


def _smooth(char: str, width: int, height: int) -> NDArray[np.bool_] | None:
    """Shapes with slanted or round edges."""
    y, x = (np.arange(height)[:, None] + 0.5) / height, (np.arange(width) + 0.5) / width
    if "\u2800" <= char <= "\u28ff":
        raised = np.zeros((4, 2), bool)
        for bit, place in enumerate(_BRAILLE_DOTS):
            raised[place] = ord(char) >> bit & 1
        return np.asarray(
            raised[(y * 4).astype(int), (x * 2).astype(int)]
            & (np.hypot(y * 4 % 1 - 0.5, x * 2 % 1 - 0.5) < 0.34)
        )
    if char in "╱╲╳":
        return np.asarray((abs(1 - x - y) < 0.08) & (char != "╲") | (abs(x - y) < 0.08) & (char != "╱"))
    if char in "\ue0b0\ue0b1\ue0b2\ue0b3":  # Powerline's arrows: solid and outlined, right then left
        inside = 1 - abs(2 * y - 1) - (x if char < "\ue0b2" else 1 - x)
        return np.asarray(abs(inside) < 0.1 if ord(char) & 1 else inside > 0)
    return None


def _box(name: str, width: int, height: int) -> Coverage:
    """Draws from the Unicode name, such as BOX DRAWINGS DOWN LIGHT AND RIGHT HEAVY."""
    dashes = next((words for words in _DASHES if words in name), "")
    arms = _arms(name.replace(dashes, ""))
    ink = np.maximum(
        _across(arms["l"], arms["r"], arms["u"], arms["d"], width, height),
        _across(arms["u"], arms["d"], arms["l"], arms["r"], height, width).T,
    )
    if dashes:
        along = ink if arms["l"] else ink.T
        along[:, np.arange(along.shape[1]) * _DASHES[dashes] / along.shape[1] % 1 > 0.6] = 0
    if "ARC" in name:
        ink[height // 2, width // 2] = 0
        ink[height // 2 + (1 if arms["d"] else -1), width // 2 + (1 if arms["r"] else -1)] = 0.5
    return ink


def _arms(name: str) -> dict[str, int]:
    """The weight of the left, right, up and down arm. A clause that names none takes the one before."""
    arms, weight = dict.fromkeys("lrud", 0), 0
    for clause in name.split(" AND "):
        words = clause.split()
        weight = next((_WEIGHTS[word] for word in words if word in _WEIGHTS), weight)
        arms |= {arm: weight for word in words for arm in _ARMS.get(word, "")}
    return arms


def _across(left: int, right: int, up: int, down: int, width: int, height: int) -> Coverage:
    """The left and right arms, each reaching far enough to meet the upright ones."""
    ink = np.zeros((height, width), np.float32)
    row, col = height // 2, width // 2
    for weight, other, outward in ((left, right, -1), (right, left, 1)):
        strokes = {0: {}, _LIGHT: {0: 0}, _HEAVY: {-1: 0, 0: 0, 1: 0}, _DOUBLE: {-1: up, 1: down}}[weight]
        for offset, upright_beside in strokes.items():
            overshoot = int(max(up, down) > _LIGHT)
            if upright_beside == _DOUBLE or (weight == _LIGHT and up == down == _DOUBLE and not other):
                overshoot = -1  # stops at the nearer of two lines
            end = col - outward * overshoot
            ink[row + offset, slice(end + 1) if outward < 0 else slice(end, None)] = 1
    return ink
