"""A tournament's bracket, as lines of text."""

from glyphlive.ranking.records import Bracket, Match
from glyphlive.ssh.paint.text import PLAIN, Line, Style, cells, fill, shorten
from glyphlive.ssh.scene.theme import GOOD, QUIET, STRONG, WARN

_NARROWEST_NAME, _WIDEST_NAME = 12, 40
_BESIDE_NAME_COLS = 6


def bracket_lines(bracket: Bracket, cols: int) -> list[Line]:
    """A knockout is drawn as a tree where there is room. Otherwise it is listed round by round."""
    names = [name for matches in bracket.rounds for match in matches for name in (match.first, match.second)]
    wanted = min(_WIDEST_NAME, max((len(cells(name)) for name in names if name), default=0) + 1)
    room = (cols + _BESIDE_NAME_COLS - 2) // (len(bracket.rounds) + 1) - _BESIDE_NAME_COLS
    if bracket.format == "knockout" and room >= min(wanted, _NARROWEST_NAME):
        return _tree(bracket, max(4, min(wanted, room)))
    table = _points(bracket, max(4, min(wanted, cols - 24))) if bracket.format == "round_robin" else []
    return table + _rounds(bracket, max(4, min(wanted, (cols - 12) // 2)))


def _points(bracket: Bracket, name_cols: int) -> list[Line]:
    lines: list[Line] = [((f"  {fill('', name_cols)} points    W-L-T", QUIET),)]
    for entrant in bracket.entrants:
        won = entrant.name == bracket.champion
        lines.append((
            (("★ " if won else "  ") + fill(entrant.name, name_cols), GOOD if won else PLAIN),
            (f"{entrant.points:>7g}", STRONG), (f"{entrant.record:>9}", PLAIN),
            ("  withdrawn" * entrant.withdrawn, QUIET),
        ))  # fmt: skip
    return [*lines, ()]


def _entrant(match: Match, name: str | None, missing: str) -> tuple[str, Style]:
    if name is None:
        return missing, QUIET
    return (
        name,
        WARN if match.playing else PLAIN if not match.winner else GOOD if name == match.winner else QUIET,
    )


def _rounds(bracket: Bracket, name_cols: int) -> list[Line]:
    lines: list[Line] = []
    if bracket.champion and bracket.format == "knockout":
        lines += [((f"★ {shorten(bracket.champion, name_cols * 2)}", GOOD),), ()]
    for number, matches in enumerate(bracket.rounds, 1):
        lines.append(((f"Round {number}", STRONG),))
        for match in matches:
            missing = "bye" if match.by == "bye" else "…"
            first, second = (_entrant(match, name, missing) for name in (match.first, match.second))
            lines.append((
                ("▶ " if match.playing else "  ", WARN), (fill(first[0], name_cols), first[1]),
                (f" {match.first_wins} - {match.second_wins}  ", QUIET),
                (fill(second[0], name_cols), second[1]),
                (f" by {match.by}" if match.by in ("seed", "walkover") else "", QUIET),
            ))  # fmt: skip
        lines.append(())
    return lines


def _tree(bracket: Bracket, name_cols: int) -> list[Line]:
    """Each round is a column. Its entrants stand twice as far apart as those of the round before."""
    size = name_cols + _BESIDE_NAME_COLS
    rows: list[dict[int, Line]] = [{} for _ in range(2 ** (len(bracket.rounds) + 1) - 1)]
    for depth, matches in enumerate(bracket.rounds):
        half = 2**depth
        for index, match in enumerate(matches):
            joint = (index * 4 + 2) * half - 1
            for row in range(joint - half, joint + half):
                rows[row][depth] = ((("├ " if row == joint else "│ ").rjust(size), QUIET),)
            ends = ((-half, match.first, match.first_wins, "┐"), (half, match.second, match.second_wins, "┘"))
            for step, name, wins, bend in ends:
                text, style = _entrant(match, name, "bye" if match.by == "bye" else "…")
                score = f"{wins:>2}" if match.first and match.second else "  "
                rows[joint + step][depth] = (
                    (fill(text, name_cols), style),
                    (score, style),
                    (f" ─{bend} ", QUIET),
                )
    champion = f"★ {shorten(bracket.champion, name_cols)}" if bracket.champion else "…"
    rows[len(rows) // 2][len(bracket.rounds)] = ((champion, GOOD if bracket.champion else QUIET),)
    blank = ((" " * size, PLAIN),)
    return [
        tuple(span for depth in range(max(row, default=0) + 1) for span in row.get(depth, blank))
        for row in rows
    ]
