"""A file of pairwise votes, from anywhere."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import get_args

from glyphlive.errors import BadInput, TooLarge
from glyphlive.ranking.ratings import Game, Outcome
from glyphlive.spreadsheet import keyword, read_rows

FILE_BYTES = 200 * 1024**2
NAMES = 2_000

_COLUMNS = ("left", "right", "winner")
_OUTCOMES: dict[str, Outcome] = {outcome: outcome for outcome in get_args(Outcome)}
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff]")


def read_votes(path: Path) -> tuple[list[Game], int]:
    """The games, and how many rows were left out because both sides were the same."""
    with path.open("rb") as file:
        data = file.read(FILE_BYTES + 1)
    if len(data) > FILE_BYTES:
        raise TooLarge(f"{path} is over the limit of {FILE_BYTES // 1024**2} MB. Drop its other columns.")
    tidy, fold = cache(_tidy), cache(keyword)
    names: dict[str, str] = {}
    games: list[Game] = []
    mirrored = 0
    for line, cells in read_rows(data, str(path), _COLUMNS):
        left, right, outcome = tidy(cells["left"]), tidy(cells["right"]), _OUTCOMES.get(fold(cells["winner"]))
        if not (left and right):
            raise BadInput(f"{path}, line {line}: `{'right' if left else 'left'}` is empty. Give it a name.")
        if outcome is None:
            raise BadInput(
                f"{path}, line {line}: `winner` is {cells['winner'][:40]!r}. Write left, right or tie."
            )
        if left == right:
            mirrored += 1
            continue
        games.append((names.setdefault(left, left), names.setdefault(right, right), outcome))
        if len(names) > NAMES:
            raise TooLarge(f"{path} has more than the limit of {NAMES:,} names. Rate it in parts.")
    if not games:
        raise BadInput(f"{path} has no vote between two different names.")
    return games, mirrored


def _tidy(name: str) -> str:
    """Names that look the same are the same."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", name)).split())
