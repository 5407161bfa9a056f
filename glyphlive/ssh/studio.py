"""Keeps every terminal up to date, on one beat and within a share of the event loop."""

import asyncio
import logging
import time
from typing import Self

from glyphlive.audience import Audience
from glyphlive.background import Background
from glyphlive.broadcast.hub import Hub
from glyphlive.broadcast.messages import DuelChanged, Message, Output, StageCleared
from glyphlive.errors import GlyphError
from glyphlive.ssh.paint.depth import Depth
from glyphlive.ssh.painter import Painter
from glyphlive.ssh.projector import Replay, Screening
from glyphlive.ssh.scene.state import View
from glyphlive.ssh.viewer import Link, Viewer
from glyphlive.terminal.frames import PAUSE_S

BEAT_S = 1 / 30
# The rest of the server gets a turn after this much painting, or this many sends.
SLICE_S = 0.001
SLICE_VIEWERS = 50
REST_PER_BUSY_S = 0.5  # so terminals get at most two thirds of the loop, and a larger crowd gets fewer frames
LONGEST_WAIT_FOR_PAUSE_S = 0.012
STALLED_S = 5.0
REVEAL_S = 3.0
REVEAL_STEPS = 60
LAST_VOTES_S = 0.5

log = logging.getLogger(__name__)


class Studio:
    """Leaving the context gives every viewer their terminal back."""

    def __init__(self, hub: Hub, audience: Audience, web_url: str) -> None:
        self.hub, self.audience = hub, audience
        self.viewers: set[Viewer] = set()
        self.trouble: str | None = None  # shown to all, in place of the banner
        self.errands = Background()  # they outlive their viewer, so a vote followed at once by `q` counts
        self._painter = Painter(hub, audience, web_url)
        self._owed: set[Viewer] = set()  # need a beat even if the show stands still
        self._peopled = asyncio.Event()
        self._duel = hub.duel
        self._revealed_at = self._output_at = float("-inf")

    async def __aenter__(self) -> Self:
        self._unsubscribe = self.hub.subscribe(self._hear)
        self._beating = self.errands.start(self._keep_time())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._unsubscribe()
        self._beating.cancel()
        for viewer in list(self.viewers):
            viewer.leave("The show has ended.\r\n")
        await self.errands.close(LAST_VOTES_S)
        await self._painter.close()

    def admit(self, link: Link, address: str, depth: Depth, size: tuple[int, int]) -> Viewer:
        viewer = Viewer(self, link, address, depth)
        self.viewers.add(viewer)
        viewer.resize(*size)
        self._peopled.set()
        return viewer

    def dismiss(self, viewer: Viewer) -> None:
        self.viewers.discard(viewer)
        self._owed.discard(viewer)
        if not self.viewers:
            self._peopled.clear()

    def attend(self, viewer: Viewer) -> None:
        """Has the viewer looked at on the next beat."""
        if viewer in self.viewers:
            self._owed.add(viewer)

    def _hear(self, message: Message) -> None:
        if isinstance(message, Output):
            self._output_at = time.monotonic()
        elif isinstance(message, DuelChanged | StageCleared):
            before, self._duel = self._duel, self.hub.duel
            was, now = (duel and (duel.id, duel.phase) for duel in (before, self._duel))
            if was != now:
                revealed = was and was[1] == "voting" and now == (was[0], "done")
                self._revealed_at = time.monotonic() if revealed else float("-inf")
                for viewer in self.viewers:
                    viewer.follow(before, self._duel)

    async def _keep_time(self) -> None:
        due = time.monotonic()
        while await self._peopled.wait():
            await self._await_pause()
            started, used_s = time.monotonic(), time.thread_time()
            try:
                await self._beat(started)
            except Exception:
                log.exception("The show could not be painted for terminals")
                await asyncio.sleep(1)
            now = time.monotonic()
            due = max(due + BEAT_S, now + (time.thread_time() - used_s) * REST_PER_BUSY_S)
            await asyncio.sleep(due - now)

    async def _await_pause(self) -> None:
        """A screen taken in the middle of a script's frame would show it torn or blank for a whole beat."""
        give_up_at = time.monotonic() + LONGEST_WAIT_FOR_PAUSE_S
        while (wait_s := min(self._output_at + PAUSE_S, give_up_at) - time.monotonic()) > 0.0005:
            await asyncio.sleep(wait_s)

    async def _beat(self, now: float) -> None:
        progress = (now - self._revealed_at) / REVEAL_S
        reveal = (
            int(progress * REVEAL_STEPS) / REVEAL_STEPS if progress < 1 and not self.hub.playback else None
        )
        owed, self._owed = self._owed, set()
        due = list(self.viewers if self._painter.begin_beat(reveal, self.trouble) else owed)
        capped = self.hub.viewer_share_bytes_per_s() is not None
        while due:
            # All the sends come together, as each may hand the core to another process and cool the caches.
            for link in self._prepare_slice(due, now, capped):
                link.send()
            await asyncio.sleep(0)

    def _prepare_slice(self, due: list[Viewer], now: float, capped: bool) -> list[Link]:
        """Takes viewers from `due`. Returns the links that have something to send."""
        links: list[Link] = []
        painter, clock = self._painter, time.monotonic
        ends_at = clock() + SLICE_S
        while due and len(links) < SLICE_VIEWERS and clock() < ends_at:
            viewer = due.pop()
            link, view, screening = viewer.link, viewer.view, painter.stage
            if viewer not in self.viewers:
                continue
            if not link.ready() or (capped and not viewer.allowance.available(now)):
                self._pass_over(viewer, now)
                continue
            try:
                if view.notice or viewer.replay:
                    view, screening = self._private_show(viewer, now)
                viewer.shown, data = painter.update(viewer.shown, viewer.size, view, screening)
            except Exception:  # one window that cannot be painted must not freeze the others
                log.exception("A window of %d×%d could not be painted", *viewer.size)
                viewer.leave("Your window could not be painted. The server's log says why.\r\n")
                continue
            viewer.served_at = now
            if data:
                link.prepare(data)
                links.append(link)
                if capped:
                    viewer.allowance.spend(len(data))
        return links

    def _pass_over(self, viewer: Viewer, now: float) -> None:
        """A viewer who is behind is sent nothing, and later goes straight to the present."""
        self._owed.add(viewer)
        if now - viewer.served_at > STALLED_S:
            viewer.shown = None  # which would keep its screens in memory

    def _private_show(self, viewer: Viewer, now: float) -> tuple[View, Screening]:
        """A replay or a notice moves on by itself, whatever the stage does."""
        self._owed.add(viewer)
        replayed = viewer.replay and self._replayed(viewer, viewer.replay, now)
        viewer.forget_old_notice(now)
        if viewer.replay and not replayed:
            return viewer.view._replace(notice="Loading the replay…"), self._painter.stage
        return viewer.view, replayed or self._painter.stage

    def _replayed(self, viewer: Viewer, replay: Replay, now: float) -> Screening | None:
        found = self._painter.projector.replay(replay, now)
        if isinstance(found, Screening):
            return found
        if isinstance(found, GlyphError):
            viewer.tell(str(found))
        if found or replay.at is not None:
            viewer.replay = None
        return None
