"""The code page: each corner's figures, its log, its code and, if it was repaired, the code before that."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from glyphlive.duel import captions
from glyphlive.duel.records import SIDES, Duel, Kind, Side
from glyphlive.ssh.paint.text import PLAIN, Line, Style, wrap
from glyphlive.ssh.scene import corner as corners
from glyphlive.ssh.scene.code import code_line
from glyphlive.ssh.scene.state import Offset, Tile, clamp, tile
from glyphlive.ssh.scene.theme import BAD, GOOD, QUIET, STRONG

NARROWEST_COLUMN = 60
LOG_ROWS = 200
_GUTTER = 6


class Section(NamedTuple):
    """A stretch of rows that are made only when they scroll into view."""

    rows: int
    cols: int
    row: Callable[[int, int], Line]  # from its index and the sideways scroll


def listing_tiles(
    duel: Duel, focus: Side | None, offset: Offset, cols: int, rows: int
) -> tuple[list[Tile], Offset]:
    """The tiles, which start on row 1, and how far they scroll. A narrow window has one corner at a time."""
    sides = SIDES if focus is None and cols >= 2 * NARROWEST_COLUMN else (focus or "a",)
    cols, rows = cols // len(sides) - 2, rows - 2
    columns = [_sections(duel, side, cols) for side in sides]
    reach = (
        max(0, *(sum(section.rows for section in column) - rows for column in columns)),
        max(0, *(section.cols - cols for column in columns for section in column)),
    )
    top, left = clamp(offset, reach)
    tiles = []
    for index, (side, column) in enumerate(zip(sides, columns, strict=True)):
        position = f"{top / reach[0]:.0%}" if reach[0] else ""
        tiles += corners.frame(duel, side, position, 1, index * (cols + 2), cols, rows)
        tiles.append(tile(2, index * (cols + 2) + 1, _visible(column, top, left, rows), cols, rows))
    return tiles, reach


def _visible(sections: list[Section], top: int, left: int, rows: int) -> list[Line]:
    lines: list[Line] = []
    for section in sections:
        lines += [
            section.row(index, left) for index in range(top, min(section.rows, top + rows - len(lines)))
        ]
        top = max(0, top - section.rows)
    return lines


def _sections(duel: Duel, side: Side, cols: int) -> list[Section]:
    corner, before = duel.corners[side], duel.corners[side].repaired_from
    if duel.secret:
        return [_words(_paragraph("The code stays hidden until the reveal.", QUIET, cols))]
    sections = [
        _words([
            *corners.fact_lines("", {**captions.answer_facts(corner), **captions.run_facts(corner)}, cols),
            *corners.fact_lines("automatic:", captions.measure_facts(corner.measures), cols),
            *_paragraph(corner.detail, BAD, cols),
            *_paragraph(corner.log, PLAIN, cols),
        ])
    ]  # fmt: skip
    if before:
        failure = _paragraph(before.log or before.detail, PLAIN, cols)
        sections.append(_words([((f"Before the repair: {before.status}", BAD),), *failure]))
        if before.code:
            sections.append(_code(before.code, duel.kind, before.error_lines, corner.code, ("-", BAD), cols))
        sections.append(_words([(), (("After the repair", STRONG),)]))
    if corner.code:
        sections.append(
            _code(
                corner.code, duel.kind, corner.error_lines, before.code if before else None, ("+", GOOD), cols
            )
        )
    else:
        sections.append(_words(_paragraph("There is no code to show.", QUIET, cols)))
    return sections


def _paragraph(text: str | None, style: Style, cols: int) -> list[Line]:
    return [((line, style),) for line in _wrapped(text or "", cols)]


@lru_cache(maxsize=32)
def _wrapped(text: str, cols: int) -> list[str]:
    return wrap(text, cols, LOG_ROWS)


def _words(lines: list[Line]) -> Section:
    """With a blank row after them."""
    return Section(len(lines) + bool(lines), 0, lambda index, _: lines[index] if index < len(lines) else ())


def _code(
    code: str, kind: Kind, faults: Sequence[int], other: str | None, change: tuple[str, Style], cols: int
) -> Section:
    """Lines at fault are marked, and so are those that the `other` version lacks."""
    lines, _, longest = _split(code)

    def row(index: int, left: int) -> Line:
        mark, style = " ", QUIET
        if index + 1 in faults:
            mark, style = "✗", BAD
        elif other and lines[index] not in _split(other)[1]:
            mark, style = change
        return (f"{index + 1:>{_GUTTER - 2}}{mark} ", style), *code_line(
            lines[index], kind, left, cols - _GUTTER
        )

    return Section(len(lines), longest + _GUTTER, row)


@lru_cache(maxsize=8)
def _split(code: str) -> tuple[list[str], set[str], int]:
    lines = code.rstrip().split("\n")
    distinct = set(lines)
    return lines, distinct, max(map(len, distinct))
