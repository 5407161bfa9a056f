"""Works out each viewer's next bytes, doing every piece of the work once for all who would get the same."""

import math
from collections.abc import Callable, Hashable
from functools import partial

from glyphlive.audience import Audience
from glyphlive.broadcast.hub import Hub
from glyphlive.duel.records import Duel
from glyphlive.errors import GlyphError
from glyphlive.ranking.records import Leaderboard
from glyphlive.ssh.frame import Frame
from glyphlive.ssh.paint.easel import Easel, Framed
from glyphlive.ssh.projector import Projector, Screening
from glyphlive.ssh.scene import pages
from glyphlive.ssh.scene.layout import SMALLEST, page_size, stage_layout
from glyphlive.ssh.scene.stage import lobby_scene, stage_scene, too_small_scene
from glyphlive.ssh.scene.state import Moment, Scene, View
from glyphlive.ssh.shelf import Shelf

SCENES_HELD = 256
LEADERBOARDS = 6  # three kinds of duel, with and without the audience-only switch
LOADING = "Loading…"

Size = tuple[int, int]


class Painter:
    def __init__(self, hub: Hub, audience: Audience, web_url: str) -> None:
        self.projector = Projector(hub, audience, self._forget_scenes)
        self.stage = Screening(None)
        self.moment = Moment(None, (None, None), None, 0, web_url)
        self._hub, self._audience = hub, audience
        self._easel = Easel()
        self._boards: Shelf[Leaderboard] = Shelf(LEADERBOARDS, self._forget_scenes)
        self._outdated = True
        self._scenes: dict[Hashable, Scene] = {}
        self._frames: dict[Hashable, Frame] = {}
        self._updates: dict[Hashable, tuple[Frame, bytes]] = {}

    async def close(self) -> None:
        await self._boards.close()
        await self.projector.close()

    def begin_beat(self, reveal: float | None, trouble: str | None) -> bool:
        """Takes the state of the show, for the updates to come. Returns whether it has changed."""
        hub, duel, stage = self._hub, self._hub.duel, self.projector.stage()
        closes_in_s = max(0, math.ceil(duel.closes_at - hub.now())) if duel and duel.closes_at else None
        composing = hub.composing("a"), hub.composing("b")
        moment = Moment(
            duel, composing, hub.bracket, sum(hub.crowd()), self.moment.web_url, closes_in_s, reveal, trouble
        )
        if moment != self.moment:
            self._forget_scenes()
        changed = self._outdated or stage != self.stage
        self.moment, self.stage, self._outdated = moment, stage, False
        self._frames.clear()
        self._updates.clear()
        return changed

    def update(
        self, shown: Frame | None, size: Size, view: View, screening: Screening
    ) -> tuple[Frame, bytes]:
        """The frame that such a viewer should have now, and the bytes that bring them to it from `shown`."""
        update = self._updates.get(key := (shown, size, view, screening))
        if update is None:
            frame = self._frames.get(key[1:])
            if frame is None:
                frame = self._frames[key[1:]] = self._frame(size, view, screening)
            update = self._updates[key] = frame, frame.after(shown, self._easel)
        return update

    def _forget_scenes(self) -> None:
        self._scenes.clear()
        self._outdated = True

    def _frame(self, size: Size, view: View, screening: Screening) -> Frame:
        scene = self._scene(*size, view, screening)
        shots = dict(zip(screening.bill.sides, screening.shots, strict=True))
        pictures = [Framed(shots[pane.side], pane.cols, pane.rows, pane.pan) for pane in scene.panes]
        return Frame(scene, pictures, (size[1] - scene.rows) // 2, (size[0] - scene.cols) // 2, view.depth)

    def _scene(self, cols: int, rows: int, view: View, screening: Screening) -> Scene:
        if cols < SMALLEST[0] or rows < SMALLEST[1]:
            return self._shared(cols, partial(too_small_scene, cols))
        if view.page == "stage" and screening.duel:
            layout = stage_layout(cols, rows, view.focus)
            compose = partial(stage_scene, self.moment, view, screening.duel, screening.bill, layout)
            return self._shared((layout, view, screening.duel_id, screening.bill), compose)
        size = page_size(cols, rows)
        return self._shared((size, view, screening.duel_id), partial(self._page, view, screening.duel, *size))

    def _shared(self, key: Hashable, compose: Callable[[], Scene]) -> Scene:
        scene = self._scenes.get(key)
        if scene is None:
            if len(self._scenes) >= SCENES_HELD:
                self._scenes.clear()
            scene = self._scenes[key] = compose()
        return scene

    def _page(self, view: View, duel: Duel | None, cols: int, rows: int) -> Scene:
        moment = self.moment
        match view.page:
            case "stage":
                return lobby_scene(moment, view, cols, rows)
            case "help":
                return pages.help_scene(moment, view, cols, rows)
            case "bracket":
                return pages.bracket_scene(moment, view, cols, rows)
            case "code":
                found = duel or self.projector.last_duel()
                return pages.code_scene(
                    moment, view, found if isinstance(found, Duel) else _why(found), cols, rows
                )
            case "leaderboard":
                # Only the end of a duel changes the ratings.
                key = view.board, moment.duel and (moment.duel.id, moment.duel.over)
                board = self._boards.get(key, partial(self._audience.leaderboard, *view.board))
                shown = board if isinstance(board, Leaderboard) else _why(board)
                return pages.leaderboard_scene(moment, view, shown, cols, rows)


def _why(missing: GlyphError | None) -> str:
    return str(missing) if missing else LOADING
