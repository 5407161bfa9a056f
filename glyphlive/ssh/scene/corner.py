"""One corner's frame, the notes beneath it, and the card that stands in its pane when there is no picture."""

from glyphlive.broadcast.messages import Composing
from glyphlive.duel import captions
from glyphlive.duel.records import Corner, Duel, Side
from glyphlive.ssh.paint.text import PLAIN, Line, Style, centre, shorten, width, wrap
from glyphlive.ssh.scene import theme
from glyphlive.ssh.scene.code import code_line
from glyphlive.ssh.scene.state import Tile, tile
from glyphlive.ssh.scene.theme import BAD, CORNER, GOOD, QUIET, STRONG, WARN
from glyphlive.wording import counted

_THIN, _HEAVY = tuple("╭─╮│╰╯"), tuple("┏━┓┃┗┛")
_SOURCES = {"house": "house script", "script": "supplied script"}
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


def frame(duel: Duel, side: Side, caption: str, top: int, left: int, cols: int, rows: int) -> list[Tile]:
    """`cols` and `rows` are the pane's; the frame goes round it. The winner's is heavy."""
    corner, style = duel.corners[side], CORNER[side]
    won = duel.verdict is not None and duel.verdict.winner == side
    top_left, across, top_right, upright, bottom_left, bottom_right = _HEAVY if won else _THIN

    def edge(first: str, start: Line, end: Line, last: str) -> list[Line]:
        fill = across * (cols - width(start) - width(end))
        return [((first, style), *start, (fill, style), *end, (last, style))]

    status = _padded(*_status(duel, corner), cols - 5)
    name = "" if duel.secret else ("★ " if won else "") + corner.name
    title = (*theme.badge(side.upper(), style), *_padded(name, theme.bold(style), cols - 4 - width(status)))
    playing = _padded(caption, QUIET, cols)
    labels = " · ".join(filter(None, [_SOURCES.get(corner.source or ""), *captions.marks(corner)]))
    sides: list[Line] = [((upright, style),)] * rows
    return [
        tile(top, left, edge(top_left, title, status, top_right), cols + 2),
        tile(top + 1, left, sides, 1, rows),
        tile(top + 1, left + cols + 1, sides, 1, rows),
        tile(
            top + rows + 1, left,
            edge(bottom_left, _padded(labels, QUIET, cols - width(playing)), playing, bottom_right), cols + 2,
        ),
    ]  # fmt: skip


def _padded(text: str, style: Style, cols: int) -> Line:
    return ((f" {shorten(text, cols - 2)} ", style),) if text and cols > 4 else ()


def _status(duel: Duel, corner: Corner) -> tuple[str, Style]:
    if corner.status:
        return corner.status, GOOD if corner.status == "OK" else BAD
    if duel.phase == "composing":
        return ("repairing" if corner.repaired_from else "ready" if corner.code else "writing"), WARN
    return ("running", WARN) if duel.phase == "running" else (duel.phase, QUIET)


def notes(duel: Duel, side: Side, pictured: bool, cols: int, rows: int) -> list[Line]:
    """The most telling first, since there may be room for only one."""
    corner = duel.corners[side]
    lines: list[Line] = []
    if duel.votes and (total := sum(duel.votes.values())):
        count = duel.votes.get(side, 0)
        label = f" {counted(count, 'vote')}"
        lines.append((*theme.bar(count / total, max(cols - 12, 0), CORNER[side]), (label, STRONG)))
    if pictured and corner.detail:
        lines += [((text, BAD),) for text in wrap(corner.detail, cols, 2)]
    if before := corner.repaired_from:
        lines.append(((shorten(f"Repaired after {before.status}", cols), WARN),))
    answer = fact_lines("", captions.answer_facts(corner) if corner.answer_s else {}, cols)
    measures = fact_lines("automatic:", captions.measure_facts(corner.measures), cols)
    lines += measures[: max(1, rows - len(lines) - bool(answer))]
    run = captions.run_facts(corner) if duel.kind == "terminal" else {}  # a renderer's name needs a page
    return [*lines, *answer, *fact_lines("", run, cols)][:rows]


def fact_lines(title: str, facts: dict[str, str], cols: int) -> list[Line]:
    """Flows labels and values across as many lines as they need."""
    lines: list[Line] = [((f"{title} ", QUIET),) if title else ()] if facts else []
    for label, value in facts.items():
        fact: Line = (f"{label} ", QUIET), (shorten(value, cols - len(label) - 1), PLAIN)
        if lines[-1] and width(lines[-1] + fact) > cols:
            lines.append(())
        lines[-1] += (*fact, ("  ", PLAIN))
    return lines


def card(duel: Duel, side: Side, progress: Composing | None, cols: int, rows: int) -> list[Line]:
    """Why there is no picture: the code is still being written, or it failed, or it has not yet begun."""
    corner = duel.corners[side]
    if corner.status and corner.status != "OK":
        return _failure(corner, cols, rows)
    if duel.phase == "composing" and progress:
        return _composing(duel, progress, cols, rows)
    if duel.phase in ("composing", "ready") and corner.code:
        return [code_line(line, duel.kind, 0, cols) for line in corner.code.split("\n", rows)[:rows]]
    if corner.recorded or duel.phase == "running":
        return []
    waiting = "The recording has expired" if duel.expired else "Nothing ran" if duel.over else "Waiting"
    return middle([((shorten(waiting, cols), QUIET),)], cols, rows)


def middle(lines: list[Line], cols: int, rows: int) -> list[Line]:
    blank: list[Line] = [()]
    return blank * ((rows - len(lines)) // 2) + [centre(line, cols) for line in lines]


def _failure(corner: Corner, cols: int, rows: int) -> list[Line]:
    lines: list[Line] = [((corner.status or "", BAD),)]
    if corner.log:
        return lines + [((text, PLAIN),) for text in wrap(corner.log, cols, rows - 1)]
    detail: list[Line] = [((text, PLAIN),) for text in wrap(corner.detail or "", cols - 2, rows - 2)]
    return middle([*lines, (), *detail], cols, rows)


def _composing(duel: Duel, progress: Composing, cols: int, rows: int) -> list[Line]:
    mark = "✓" if progress.state == "done" else _SPINNER[int(progress.elapsed_s * 10) % len(_SPINNER)]
    chunks = f" · {counted(progress.chunks, 'chunk')}" if progress.chunks else ""
    counter: Line = (
        (f"{mark} {progress.state}", theme.bold(CORNER[progress.corner])),
        (f" {progress.elapsed_s:.1f} s{chunks}", QUIET),
    )
    if not progress.text:
        before = duel.corners[progress.corner].repaired_from
        failure = wrap(before.log or before.detail or "", cols, rows - 2) if before else []
        return (
            [counter, (), *(((text, BAD),) for text in failure)] if failure else middle([counter], cols, rows)
        )
    typed = progress.text.rsplit("\n", rows - 1)[-(rows - 1) :]
    return [counter, *(code_line(line, duel.kind, 0, cols) for line in typed)]
