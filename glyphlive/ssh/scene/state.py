"""What a scene is made from, and what it is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from glyphlive.broadcast.messages import Composing
from glyphlive.duel.records import Choice, Duel, Kind, Side
from glyphlive.ranking.records import Bracket
from glyphlive.ssh.paint.depth import Depth
from glyphlive.ssh.paint.easel import Lettered
from glyphlive.ssh.paint.text import Line

Page = Literal["stage", "code", "help", "leaderboard", "bracket"]
Offset = tuple[int, int]  # row and column


class Moment(NamedTuple):
    """The show as it stands, the same for every viewer."""

    duel: Duel | None
    composing: tuple[Composing | None, Composing | None]
    bracket: Bracket | None
    watching: int
    web_url: str
    closes_in_s: int | None = None
    reveal: float | None = None  # from 0 to 1 while a reveal is being made
    trouble: str | None = None  # why the show may be out of date


class View(NamedTuple):
    """What one viewer has chosen. Viewers who chose alike share their scene."""

    depth: Depth
    page: Page = "stage"
    focus: Side | None = None
    offset: Offset | None = None  # of the pan or the scroll; None until an arrow is pressed
    choice: Choice | None = None
    notice: str | None = None
    board: tuple[Kind, bool] = ("terminal", False)  # which leaderboard: kind, and audience verdicts only


class Bill(NamedTuple):
    """What the panes are playing."""

    sides: tuple[Side, ...] = ()  # those that have a picture
    caption: str = ""
    replay: bool = False  # the viewer's own, rather than the stage


class Tile(NamedTuple):
    top: int
    left: int
    picture: Lettered


class Framing(NamedTuple):
    """A corner's moving picture, scaled to this size or, with `pan`, cropped to it."""

    side: Side
    cols: int
    rows: int
    pan: Offset | None


class Pane(NamedTuple):
    top: int
    left: int
    framing: Framing


@dataclass(frozen=True, eq=False)
class Scene:
    """Tiles and panes do not overlap. The scene is centred in the window."""

    cols: int
    rows: int
    tiles: list[Tile]
    panes: tuple[Pane, ...] = ()
    offset: Offset = (0, 0)
    reach: Offset = (0, 0)  # the greatest offset that shows anything new

    @cached_property
    def pane_corners(self) -> list[Offset]:
        return [(pane.top, pane.left) for pane in self.panes]

    @cached_property
    def framings(self) -> tuple[Framing, ...]:
        return tuple(pane.framing for pane in self.panes)


def tile(top: int, left: int, lines: list[Line], cols: int, rows: int = 1) -> Tile:
    return Tile(top, left, Lettered(tuple(lines), cols, rows))


def clamp(offset: Offset, reach: Offset) -> Offset:
    return max(0, min(offset[0], reach[0])), max(0, min(offset[1], reach[1]))
