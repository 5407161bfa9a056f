"""Several sizes of one picture in one grid.

An array operation costs about the same for one small picture as for six, so they are made together.
"""

from functools import lru_cache
from itertools import accumulate

Size = tuple[int, int]  # columns and rows


class Sheet:
    """The pictures stand one above another, each against the right edge. `corners` has their top lefts."""

    def __init__(self, sizes: tuple[Size, ...]) -> None:
        self.sizes = sizes
        self.cols = max(cols for cols, _ in sizes)
        *tops, self.rows = accumulate((rows for _, rows in sizes), initial=0)
        self.corners = [(top, self.cols - cols) for top, (cols, _) in zip(tops, sizes, strict=True)]


@lru_cache(maxsize=1024)
def sheet_of(*sizes: Size) -> Sheet:
    return Sheet(sizes)
