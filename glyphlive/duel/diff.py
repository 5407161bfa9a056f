"""A token-level diff of two programs, laid out in rows for side-by-side or inline display."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from msgspec import Struct

from glyphlive.duel.highlight import Style, tokens
from glyphlive.duel.records import Kind
from glyphlive.duel.subsequence import Matcher, Pair

Span = tuple[str, Style, bool]
"""Text, its style, and whether it changed."""

_ALIKE = 0.5  # the share of their tokens that two lines need in common to stand on one row
_TELLING_RUN = 4  # between lines that are not alike, fewer shared tokens in a row are chance


class Line(Struct, frozen=True, gc=False):
    number: int
    spans: list[Span]


class Row(Struct, frozen=True, gc=False):
    changed: bool
    before: Line | None
    after: Line | None


class Diff(Struct, frozen=True):
    """`added` and `removed` count tokens. `coarse` means that some shared tokens may be marked as changed."""

    added: int
    removed: int
    similarity: float
    coarse: bool
    rows: list[Row]


class _Program:
    """A program as lines of pieces. `texts` holds the pieces that are compared: all but the spacing."""

    def __init__(self, code: str, kind: Kind) -> None:
        self.lines: list[list[tuple[str, Style, int]]] = [[]]  # with the index in `texts`, or -1
        self.texts: list[str] = []
        self.line_of: list[int] = []
        self.starts = [0]  # each line's first index in `texts`, and one past the last line
        code = code.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n")
        for text, style in tokens(code, kind):
            if style == "comment" or "\n" in text:
                for piece in re.findall(r"\n|[^\S\n]+|\S+" if style == "comment" else r"\n|.+", text):
                    self._add(piece, style)
            else:
                self._add(text, style)
        self.starts.append(len(self.texts))
        if not code:
            self.lines.clear()

    def _add(self, text: str, style: Style) -> None:
        if text == "\n":
            self.lines.append([])
            self.starts.append(len(self.texts))
        elif style != "string" and text.isspace():
            self.lines[-1].append((text, style, -1))
        else:
            self.lines[-1].append((text, style, len(self.texts)))
            self.texts.append(text)
            self.line_of.append(len(self.lines) - 1)

    def width(self, line: int) -> int:
        return self.starts[line + 1] - self.starts[line]

    def long_lines(self) -> tuple[list[int], list[tuple[str, ...]]]:
        """Their starts and tokens. A lone `}` is the same everywhere, and would pin the wrong places."""
        spans = [(start, end) for start, end in pairwise(self.starts) if end - start >= _TELLING_RUN]
        return [start for start, _ in spans], [tuple(self.texts[start:end]) for start, end in spans]

    def show(self, line: int, kept: set[int]) -> tuple[Line, bool]:
        """Joins neighbours that look alike. Spacing goes with the token before, or between two changes."""
        spans: list[Span] = []
        spacing, any_changed = "", False
        for text, style, index in self.lines[line]:
            if index < 0:
                spacing += text
                continue
            changed = index not in kept
            any_changed |= changed
            if spans and spans[-1][1] == style and spans[-1][2] == changed and len(spans[-1][0]) < 200:
                spans[-1] = (spans[-1][0] + spacing + text, style, changed)
            elif spacing and changed and not (spans and spans[-1][2]):
                spans += ((spacing, "", False), (text, style, True))
            else:
                spans.append((spacing + text, style, changed))
            spacing = ""
        if spacing:
            spans.append((spacing, "", False))
        return Line(line + 1, spans), any_changed


def diff(before: str, after: str, kind: Kind) -> Diff:
    """Spacing and line breaks are not changes."""
    old, new, matcher = _Program(before, kind), _Program(after, kind), Matcher()
    shared = _shared_tokens(old, new, matcher)
    alike = _alike_lines(old, new, shared)
    if old.texts != new.texts:
        shared = list(_without_chance(old, new, shared, set(alike)))
    total = len(old.texts) + len(new.texts)
    return Diff(
        added=len(new.texts) - len(shared),
        removed=len(old.texts) - len(shared),
        similarity=round(2 * len(shared) / total, 4) if total else 1,
        coarse=matcher.approximate,
        rows=list(_rows(old, new, shared, alike)),
    )


def _shared_tokens(old: _Program, new: _Program, matcher: Matcher) -> list[Pair]:
    """Whole lines first, or an inserted line would borrow its brackets from a neighbour."""
    if old.texts == new.texts:
        return [(index, index) for index in range(len(old.texts))]
    (old_starts, old_lines), (new_starts, new_lines) = old.long_lines(), new.long_lines()
    same = [(old_starts[x], new_starts[y], len(old_lines[x])) for x, y in matcher.pairs(old_lines, new_lines)]
    shared: list[Pair] = []
    i = j = 0
    for old_start, new_start, length in (*same, (len(old.texts), len(new.texts), 0)):
        if i < old_start and j < new_start:
            shared += [
                (i + x, j + y) for x, y in matcher.pairs(old.texts[i:old_start], new.texts[j:new_start])
            ]
        i, j = old_start + length, new_start + length
        shared += zip(range(old_start, i), range(new_start, j), strict=True)
    return shared


def _alike_lines(old: _Program, new: _Program, shared: list[Pair]) -> list[Pair]:
    alike = [(-1, -1)]
    for (x, y), count in Counter([(old.line_of[i], new.line_of[j]) for i, j in shared]).items():
        if x > alike[-1][0] and y > alike[-1][1] and 2 * count >= _ALIKE * (old.width(x) + new.width(y)):
            alike.append((x, y))
    return alike[1:]


def _without_chance(old: _Program, new: _Program, shared: list[Pair], alike: set[Pair]) -> Iterator[Pair]:
    """Drops the stray brackets and commas that any two programs have in common."""
    run: list[Pair] = []
    for pair in (*shared, (-1, -1)):
        if run and pair != (run[-1][0] + 1, run[-1][1] + 1):
            telling = len(run) >= _TELLING_RUN
            yield from (
                run if telling else [(i, j) for i, j in run if (old.line_of[i], new.line_of[j]) in alike]
            )
            run = []
        run.append(pair)


def _rows(old: _Program, new: _Program, shared: list[Pair], alike: list[Pair]) -> Iterator[Row]:
    old_kept, new_kept = {i for i, _ in shared}, {j for _, j in shared}
    for (x, y), (next_x, next_y) in pairwise([(-1, -1), *alike, (len(old.lines), len(new.lines))]):
        between = zip_longest(range(x + 1, next_x), range(y + 1, next_y))
        for left, right in ((x, y), *between) if x >= 0 else between:
            before, removed = (None, False) if left is None else old.show(left, old_kept)
            after, added = (None, False) if right is None else new.show(right, new_kept)
            yield Row(removed or added, before, after)
