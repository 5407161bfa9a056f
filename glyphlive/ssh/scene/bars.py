"""The lines that cross the window: the header at the top, and the banner that says what is happening."""

from glyphlive.duel.captions import verdict_line
from glyphlive.duel.records import Choice, Duel
from glyphlive.ranking.records import Bracket
from glyphlive.ssh.paint.text import PLAIN, Line, centre, shorten, spread, width
from glyphlive.ssh.scene import theme
from glyphlive.ssh.scene.state import Moment, View
from glyphlive.ssh.scene.theme import BAD, CORNER, GOOD, QUIET, STRONG, WARN

BALLOT: dict[str, Choice] = {"a": "a", "b": "b", "t": "tie", "x": "both_bad"}

_CHOICES = {
    "a": ("A", CORNER["a"]),
    "b": ("B", CORNER["b"]),
    "tie": ("tie", PLAIN),
    "both_bad": ("both bad", PLAIN),
}
_PHASES = {
    "queued": ("NEXT", QUIET), "composing": ("WRITING", WARN), "ready": ("READY", WARN),
    "running": ("LIVE", BAD), "voting": ("VOTE", GOOD), "done": ("RESULT", QUIET),
    "cancelled": ("CANCELLED", QUIET),
}  # fmt: skip
_GAP = ("  ", PLAIN)


def header(moment: Moment, cols: int, title: Line) -> Line:
    return spread((*theme.LOGO, _GAP, *title), ((f"{moment.watching:,} watching", QUIET),), cols)


def duel_title(duel: Duel, bracket: Bracket | None, replay: bool) -> Line:
    labels = [
        duel.label,
        duel.tournament and _tournament(bracket if bracket and bracket.id == duel.tournament else None),
        "blind" if duel.secret else None,
        None if duel.kind == "terminal" else f"{duel.kind.upper()} shaders",
    ]
    phase = _PHASES[duel.phase]
    if replay or (duel.label == "rerun" and duel.phase == "running"):
        phase = ("REPLAY" if replay else "RERUN", WARN)
    return *theme.badge(*phase), _GAP, (" · ".join(filter(None, labels)), WARN)


def _tournament(bracket: Bracket | None) -> str:
    if bracket and bracket.champion:
        return f"champion: {shorten(bracket.champion, 40)}"
    rounds = bracket.rounds if bracket else []
    for number, matches in enumerate(rounds, 1):
        if any(match.playing for match in matches):
            return f"tournament, round {number} of {len(rounds)}"
    return "tournament"


def banner(moment: Moment, view: View, duel: Duel | None, cols: int) -> Line:
    """`duel` is the one on this viewer's screen. What they must act on comes first."""
    if urgent := view.notice or moment.trouble:
        line: Line = ((shorten(urgent, cols), WARN),)
    elif moment.duel and moment.duel.phase == "voting":
        line = _ballot(view.choice, moment.closes_in_s, cols)
    elif duel is None:
        line = ()
    elif duel.phase == "done":
        line = _result(duel, view.choice if duel is moment.duel else None, cols)
    else:
        line = ((shorten(_progress(duel, moment.closes_in_s), cols), QUIET),)
    return centre(line, cols)


def _ballot(chosen: Choice | None, closes_in_s: int | None, cols: int) -> Line:
    options: Line = ()
    for key, choice in BALLOT.items():
        label, style = _CHOICES[choice]
        if choice == chosen:
            options += theme.badge(f"✓ {label}", style)
        else:
            options += ((f"[{key}]", theme.bold(style)), (f" {label}", style))
        options += (_GAP,)
    clock = (_clock(closes_in_s or 0), WARN if (closes_in_s or 0) <= 5 else QUIET)
    question = ("Vote counted.     " if chosen else "Which is better?  ", STRONG)
    terse = ((f"✓ {_CHOICES[chosen][0]} " if chosen else "Vote: a b t x ", STRONG), clock)
    return next(
        (line for line in ((question, *options, clock), (*options, clock)) if width(line) <= cols), terse
    )


def _clock(seconds: int) -> str:
    return f"{seconds // 60}:{seconds % 60:02}"


def _result(duel: Duel, chosen: Choice | None, cols: int) -> Line:
    winner = duel.verdict.winner if duel.verdict else None
    style = CORNER["a"] if winner == "a" else CORNER["b"] if winner == "b" else PLAIN
    line: Line = ((verdict_line(duel) or "Finished", theme.bold(style)),)
    extras = []
    if duel.votes and any(duel.votes.values()):
        extras.append(" · ".join(f"{_CHOICES[choice][0]} {count:,}" for choice, count in duel.votes.items()))
    if chosen:
        extras.append(f"you: {_CHOICES[chosen][0]}")
    for extra in extras:
        if width(line) + len(extra) + 3 <= cols:
            line += ((f"   {extra}", QUIET),)
    return line


def _progress(duel: Duel, closes_in_s: int | None) -> str:
    corners = duel.corners
    if duel.phase == "cancelled":
        return f"Cancelled. {duel.error or ''}".strip()
    if duel.phase == "running":
        going = [side.upper() for side, corner in duel.corners.items() if corner.status in (None, "OK")]
        running = "Both are running" if len(going) == 2 else f"Only {going[0]} is running" if going else ""
        return "Watch closely: the vote comes next" if duel.blind else running
    if duel.phase != "ready":
        repairing = any(corner.repaired_from and not corner.status for corner in corners)
        return (
            "One repair: the error has gone back to its author" if repairing else "The code is being written"
        )
    if any(corner.repairable for corner in corners):
        return "A corner failed, and may get one repair" + (f"  {_clock(closes_in_s)}" if closes_in_s else "")
    return "Both are in. Waiting for the presenter" if duel.hold else "Both are in"
