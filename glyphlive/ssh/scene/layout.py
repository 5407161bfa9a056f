"""Fits the show into a window. All windows fall into a few layouts, and each layout is painted once."""

from functools import lru_cache
from typing import Any, NamedTuple

from glyphlive.duel.records import SIDES, Side
from glyphlive.limits import COLS, ROWS

PANE_SIZES = ((COLS, ROWS), (78, 23), (58, 17), (48, 14), (38, 11), (28, 8), (18, 5))
BORDER = 2
ROWS_FOR_WORDS = 3  # a scaled pane leaves these; one at full size need not

SMALLEST = (20, 7)
LARGEST_PAGE = (2 * (COLS + BORDER), 60)

# Spare rows go to these parts, in this order.
_WANTS = ("banner", "keys", "header", "notes", "prompt", "notes", "notes", "gap", "notes", "prompt", "notes")
_SPARE_ROWS_USED = (0, 1, 2, 3, 5, 8, 11)  # in steps, so that like windows share a layout


class Layout(NamedTuple):
    """From the top: header, prompt, each pane with its notes beneath, banner, keys. Each count is of rows."""

    sides: tuple[Side, ...]
    stacked: bool
    pane_cols: int
    pane_rows: int
    cropped: bool = False
    header: int = 0
    prompt: int = 0
    notes: int = 0
    gap: int = 0  # above the panes
    banner: int = 0
    keys: int = 0

    @property
    def cols(self) -> int:
        return (self.pane_cols + BORDER) * (1 if self.stacked else len(self.sides))

    @property
    def rows(self) -> int:
        corners = self._corner_rows * (len(self.sides) if self.stacked else 1)
        return self.header + self.prompt + corners + self.gap + self.banner + self.keys

    @property
    def _corner_rows(self) -> int:
        return self.pane_rows + BORDER + self.notes

    def corner_at(self, side: Side) -> tuple[int, int]:
        """Row and column of the top left of its frame."""
        top, index = self.header + self.prompt + self.gap, self.sides.index(side)
        if self.stacked:
            return top + index * self._corner_rows, 0
        return top, index * (self.pane_cols + BORDER)


@lru_cache(maxsize=4096)
def stage_layout(cols: int, rows: int, focus: Side | None) -> Layout:
    """A window too small for two panes shows corner A. It must be at least SMALLEST."""
    if focus:
        pane_cols = min(COLS, (cols - BORDER) // 2 * 2)
        pane_rows = ROWS if rows >= ROWS + BORDER else max(rows - BORDER - 2, min(rows - BORDER - 1, 8))
        return _furnish(
            Layout((focus,), True, pane_cols, pane_rows, (pane_cols, pane_rows) != (COLS, ROWS)), rows
        )
    for sides, words in ((SIDES, ROWS_FOR_WORDS), (SIDES, 0), (SIDES[:1], 0)):
        for size in PANE_SIZES:
            for stacked in (False, True):
                bare = Layout(sides, stacked, *size)
                if bare.cols <= cols and bare.rows + (0 if size == (COLS, ROWS) else words) <= rows:
                    return _furnish(bare, rows)
    raise ValueError(f"no layout fits {cols}×{rows}")


def _furnish(bare: Layout, rows: int) -> Layout:
    given: dict[str, Any] = dict.fromkeys(_WANTS, 0)
    spare = max(used for used in _SPARE_ROWS_USED if used <= rows - bare.rows)
    for part in _WANTS:
        cost = len(bare.sides) if part == "notes" and bare.stacked else 1
        if cost <= spare:
            given[part] += 1
            spare -= cost
    return bare._replace(**given)


def page_size(cols: int, rows: int) -> tuple[int, int]:
    """Columns and rows for a page of text, rounded down so that like windows share one."""
    return min(cols // 4 * 4, LARGEST_PAGE[0]), min(rows if rows < 24 else rows // 2 * 2, LARGEST_PAGE[1])
