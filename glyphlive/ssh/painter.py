"""Works out each viewer's next bytes, doing every piece of the work once for all who would get the same."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import partial

from glyphlive.audience import Audience
from glyphlive.broadcast.hub import Hub
from glyphlive.duel.records import Duel
from glyphlive.errors import GlyphError
from glyphlive.limits import COLS, ROWS
from glyphlive.ranking.records import Leaderboard
from glyphlive.ssh.frame import Frame, Strokes
from glyphlive.ssh.paint.depth import Depth
from glyphlive.ssh.paint.easel import Easel, Framed
from glyphlive.ssh.paint.sheet import Sheet, Size, sheet_of
from glyphlive.ssh.projector import Projector, Screening
from glyphlive.ssh.scene import pages
from glyphlive.ssh.scene.layout import SMALLEST, page_size, stage_layout
from glyphlive.ssh.scene.stage import lobby_scene, stage_scene, too_small_scene
from glyphlive.ssh.scene.state import Framing, Moment, Scene, View
from glyphlive.ssh.shelf import Shelf

SCENES_HELD = 1024
LEADERBOARDS = 6  # three kinds of duel, with and without the audience-only switch
LEADERBOARD_FRESH_S = 3.0
LOADING = "Loading…"


class Painter:
    def __init__(self, hub: Hub, audience: Audience, web_url: str) -> None:
        self.projector = Projector(hub, audience, self._forget_scenes)
        self.stage = Screening(None)
        self.moment = Moment(None, (None, None), None, 0, web_url)
        self._hub, self._audience = hub, audience
        self._easel = Easel()
        self._boards: Shelf[Leaderboard] = Shelf(LEADERBOARDS, self._forget_scenes, LEADERBOARD_FRESH_S)
        self._outdated = True
        self._scaled: defaultdict[Depth, set[Size]] = defaultdict(set)
        self._sheets: dict[Depth, Sheet] = {}
        self._scenes: dict[Hashable, Scene] = {}
        # For one beat, from the most widely shared to the least: by pane size, by layout, by window size.
        self._pictures: dict[Hashable, tuple[Framed, ...]] = {}
        self._frames: dict[Hashable, Frame] = {}
        self._steps: dict[Hashable, tuple[Frame, Strokes]] = {}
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
        elif len(self._scenes) > SCENES_HELD:
            self._scenes.clear()
        changed = self._outdated or (stage.bill, stage.shots) != (self.stage.bill, self.stage.shots)
        self.moment, self.stage, self._outdated = moment, stage, False
        if changed:
            self._sheets = {depth: sheet_of(*sorted(sizes)) for depth, sizes in self._scaled.items()}
            self._scaled.clear()
        self._pictures, self._frames, self._steps, self._updates = {}, {}, {}, {}
        self._easel.begin_beat()
        return changed

    def update(
        self, shown: Frame | None, size: Size, view: View, screening: Screening
    ) -> tuple[Frame, bytes]:
        """The frame that such a viewer should have now, and the bytes that bring them to it from `shown`."""
        update = self._updates.get(key := (shown, size, view, screening))
        if update is None:
            scene = self._scene(size, view, screening)
            step = self._steps.get(step_key := (shown, scene, view.depth, screening))
            if step is None:
                frame = self._frame(scene, view.depth, screening)
                step = self._steps[step_key] = frame, frame.after(shown, self._easel)
            data = step[1].at((size[1] - scene.rows) // 2, (size[0] - scene.cols) // 2)
            update = self._updates[key] = step[0], data
        return update

    def _forget_scenes(self) -> None:
        self._scenes.clear()
        self._outdated = True

    def _frame(self, scene: Scene, depth: Depth, screening: Screening) -> Frame:
        frame = self._frames.get(key := (scene, depth, screening))
        if frame is None:
            pictures = self._pictures.get(pictures_key := (scene.framings, depth, screening))
            if pictures is None:
                pictures = tuple(self._picture(framing, depth, screening) for framing in scene.framings)
                self._pictures[pictures_key] = pictures
            frame = self._frames[key] = Frame(scene, pictures, depth)
        return frame

    def _picture(self, framing: Framing, depth: Depth, screening: Screening) -> Framed:
        """The sizes that the stage was scaled to in the last frame will very likely be wanted in this one."""
        side, cols, rows, pan = framing
        shot = screening.shots[screening.bill.sides.index(side)]
        if screening is not self.stage or pan is not None or (cols, rows) == (COLS, ROWS):
            return Framed(shot, cols, rows, pan)
        self._scaled[depth].add((cols, rows))
        sheet = self._sheets.get(depth)
        return Framed(shot, cols, rows, company=sheet if sheet and (cols, rows) in sheet.sizes else None)

    def _scene(self, size: Size, view: View, screening: Screening) -> Scene:
        scene = self._scenes.get(key := (size, view, screening.duel_id, screening.bill))
        if scene is None:
            scene = self._scenes[key] = self._fit(*size, view, screening)
        return scene

    def _fit(self, cols: int, rows: int, view: View, screening: Screening) -> Scene:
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
                board = self._boards.get(view.board, partial(self._audience.leaderboard, *view.board))
                shown = board if isinstance(board, Leaderboard) else _why(board)
                return pages.leaderboard_scene(moment, view, shown, cols, rows)


def _why(missing: GlyphError | None) -> str:
    return str(missing) if missing else LOADING
