"""A whole window at one instant, and the bytes that lead from one such frame to the next."""

from collections.abc import Iterator
from dataclasses import dataclass

from glyphlive.ssh.paint.depth import Depth
from glyphlive.ssh.paint.easel import Easel, Framed, Picture
from glyphlive.ssh.scene.state import Scene

ENTER = b"\x1b[?1049h\x1b[?25l"
LEAVE = b"\x1b[0m\x1b[?25h\x1b[?1049l"
_CLEAR = b"\x1b[0m\x1b[2J"

Place = tuple[int, int, int, int]  # top, left, columns, rows


@dataclass(frozen=True, eq=False, slots=True)
class Frame:
    """A picture for each of the scene's panes. `top` and `left` say where the scene is in the window."""

    scene: Scene
    pictures: list[Framed]
    top: int
    left: int
    depth: Depth

    def after(self, before: "Frame | None", easel: Easel) -> bytes:
        """None is a window whose contents are unknown."""
        if before is None or (before.top, before.left, before.depth) != (self.top, self.left, self.depth):
            return self._whole(easel)
        if before.scene is self.scene:
            changes = zip(self.scene.panes, before.pictures, self.pictures, strict=True)
            return b"".join([self._patch(pane.top, pane.left, old, new, easel) for pane, old, new in changes])
        shown, wanted = dict(before._placed()), dict(self._placed())
        if shown.keys() != wanted.keys():
            return self._whole(easel)
        return b"".join([self._patch(*place[:2], shown[place], new, easel) for place, new in wanted.items()])

    def _whole(self, easel: Easel) -> bytes:
        return _CLEAR + b"".join([self._patch(*place[:2], None, new, easel) for place, new in self._placed()])

    def _patch(self, top: int, left: int, old: Picture | None, new: Picture, easel: Easel) -> bytes:
        return b"" if old == new else easel.patch(old, new, self.depth).at(self.top + top, self.left + left)

    def _placed(self) -> Iterator[tuple[Place, Picture]]:
        for top, left, lettered in self.scene.tiles:
            yield (top, left, lettered.cols, lettered.rows), lettered
        for pane, framed in zip(self.scene.panes, self.pictures, strict=True):
            yield (pane.top, pane.left, pane.cols, pane.rows), framed
