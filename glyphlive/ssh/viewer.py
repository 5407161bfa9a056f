"""One person at one terminal: what they have chosen to see, and what their keys do."""

import asyncio
import time
from typing import TYPE_CHECKING, Protocol, get_args

from glyphlive.broadcast.allowance import Allowance
from glyphlive.duel.records import Choice, Duel, Kind, Side
from glyphlive.errors import GlyphError
from glyphlive.ssh.frame import ENTER, LEAVE, Frame
from glyphlive.ssh.keys import KeyReader
from glyphlive.ssh.paint.depth import DEPTHS, Depth
from glyphlive.ssh.paint.patch import LARGEST_WINDOW
from glyphlive.ssh.projector import Replay
from glyphlive.ssh.scene.bars import BALLOT
from glyphlive.ssh.scene.state import Page, View, clamp

if TYPE_CHECKING:
    from glyphlive.ssh.studio import Studio

NOTICE_S = 3.0
VOTES_APART_S = 0.2
ASSUMED_SIZE = (80, 24)
FULL_SIZE = (210, 44)

_PAGES: dict[str, Page] = {"c": "code", "?": "help", "h": "help", "l": "leaderboard", "k": "bracket"}
_FOCUS: dict[str, Side | None] = {"0": None, "1": "a", "2": "b"}
_FAR = 10**9
_MOVES = {
    "up": (-2, 0), "down": (2, 0), "left": (0, -8), "right": (0, 8),
    "page_up": (-16, 0), "page_down": (16, 0), "home": (-_FAR, -_FAR), "end": (_FAR, 0),
}  # fmt: skip
_KINDS: tuple[Kind, ...] = get_args(Kind)


class Link(Protocol):
    """The way to a viewer's terminal."""

    def ready(self) -> bool:
        """Whether it has taken enough of what it was sent to be sent more."""

    def prepare(self, data: bytes) -> None:
        """The quick way to write, for a link that is ready. `send` must follow before anything else runs."""

    def send(self) -> None: ...

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class Viewer:
    """Keys only change state; the studio paints on its own beat, so no typing or resizing can add work."""

    def __init__(self, studio: "Studio", link: Link, address: str, depth: Depth) -> None:
        self.link = link
        self.view = View(depth)
        self.size = ASSUMED_SIZE
        self.replay: Replay | None = None
        self.shown: Frame | None = None
        self.served_at = 0.0
        self.allowance = Allowance(studio.hub.viewer_share_bytes_per_s)
        self._studio, self._address = studio, address
        self._keys = KeyReader()
        self._notice_until = 0.0
        self._voter: str | None = None
        self._wanted_vote: tuple[str, Choice] | None = None
        self._voting = False
        self._left = False
        link.write(ENTER)

    def resize(self, cols: int, rows: int) -> None:
        """A size beyond any real window is wrong, so nothing is centred in it."""
        if cols > LARGEST_WINDOW[0] or rows > LARGEST_WINDOW[1]:
            cols, rows = min(cols, FULL_SIZE[0]), min(rows, FULL_SIZE[1])
        self.size = cols or ASSUMED_SIZE[0], rows or ASSUMED_SIZE[1]
        self.shown = None
        self._studio.attend(self)

    def type(self, data: bytes) -> None:
        for key in self._keys.feed(data):
            if key in ("q", "quit"):
                return self.leave()
            self._press(key)
        return self._studio.attend(self)

    def leave(self, farewell: str = "") -> None:
        """Gives the terminal back as it was."""
        if not self._left:
            self._left = True
            self._studio.dismiss(self)
            self.link.write(LEAVE + farewell.encode())
            self.link.close()

    def tell(self, notice: str) -> None:
        self.view, self._notice_until = self.view._replace(notice=notice), time.monotonic() + NOTICE_S
        self._studio.attend(self)

    def forget_old_notice(self, now: float) -> None:
        if now > self._notice_until:
            self.view = self.view._replace(notice=None)

    def follow(self, before: Duel | None, duel: Duel | None) -> None:
        """The stage has a new duel or a new phase. Nobody should vote on a replay of another."""
        if (before and before.id) != (duel and duel.id):
            self.view = self.view._replace(choice=None)
        if duel and (duel.phase == "voting" or (duel.phase == "running" and not duel.label)):
            self.replay = None

    def _press(self, key: str) -> None:
        view = self.view
        if key in BALLOT:
            self._vote(BALLOT[key])
        elif key in _PAGES:
            self._turn_to("stage" if view.page == _PAGES[key] else _PAGES[key])
        elif key in _FOCUS:
            self.view = view._replace(
                page="code" if view.page == "code" else "stage", focus=_FOCUS[key], offset=None
            )
        elif view.page == "leaderboard" and key in ("left", "right", "v"):
            self._switch_board(key)
        elif key in _MOVES:
            self._move(*_MOVES[key])
        elif key in ("r", "space", ",", "."):
            self._work_replay(key)
        elif key == "m":
            self.view = view._replace(depth=DEPTHS[(DEPTHS.index(view.depth) + 1) % len(DEPTHS)])
            self.tell(f"Showing {self.view.depth}")
        elif key == "escape":
            self._go_back()
        elif key == "redraw":
            self.shown = None

    def _turn_to(self, page: Page) -> None:
        self.view = self.view._replace(
            page=page, offset=None, focus=None if page == "stage" else self.view.focus
        )

    def _go_back(self) -> None:
        if self.view.page == "stage" and self.replay:
            self.replay = None
        else:
            self._turn_to("stage")

    def _move(self, down: int, across: int) -> None:
        if self.shown:
            row, col = self.view.offset or self.shown.scene.offset
            self.view = self.view._replace(offset=clamp((row + down, col + across), self.shown.scene.reach))

    def _switch_board(self, key: str) -> None:
        kind, audience_only = self.view.board
        kind = _KINDS[(_KINDS.index(kind) + {"left": -1, "right": 1, "v": 0}[key]) % len(_KINDS)]
        self.view = self.view._replace(board=(kind, audience_only != (key == "v")), offset=None)

    def _work_replay(self, key: str) -> None:
        if key == "r":
            self.replay = Replay(self.replay.duel if self.replay else None)
            if self.view.page != "stage":
                self._turn_to("stage")
        elif self.replay:
            self.replay.playing = key == "space" and not self.replay.playing
            self.replay.steps += {"space": 0, ",": -1, ".": 1}[key]

    def _vote(self, choice: Choice) -> None:
        duel = self._studio.hub.duel
        if duel is None or duel.phase != "voting":
            self.tell("The vote opens when both have run." if duel and duel.secret else "No vote is open.")
            return
        self._wanted_vote = duel.id, choice
        if not self._voting:
            self._voting = True
            self._studio.errands.start(self._send_votes())

    async def _send_votes(self) -> None:
        """One at a time, the latest choice winning. A choice is shown only once the origin has it on disk."""
        audience, hub = self._studio.audience, self._studio.hub
        try:
            while self._wanted_vote:
                (duel_id, choice), self._wanted_vote = self._wanted_vote, None
                try:
                    self._voter = self._voter or await audience.new_voter()
                    await audience.vote(duel_id, self._voter, self._address, choice)
                except GlyphError as error:
                    self.tell(f"Not counted. {error}")
                else:
                    if hub.duel and hub.duel.id == duel_id:
                        self.view = self.view._replace(choice=choice, notice=None)
                        self._studio.attend(self)
                await asyncio.sleep(VOTES_APART_S)
        finally:
            self._voting = False
