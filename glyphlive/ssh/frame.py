"""A whole scene at one instant, and the bytes that lead from one such frame to the next."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from glyphlive.ssh.paint.depth import Depth
from glyphlive.ssh.paint.easel import Easel, Framed, Picture
from glyphlive.ssh.paint.patch import Patch
from glyphlive.ssh.scene.state import Offset, Scene

ENTER = b"\x1b[?1049h\x1b[?25l"
LEAVE = b"\x1b[0m\x1b[?25h\x1b[?1049l"
_CLEAR = b"\x1b[0m\x1b[2J"

Place = tuple[int, int, int, int]  # top, left, columns, rows


class Strokes(NamedTuple):
    """Patches, and where in the scene each goes."""

    opening: bytes
    corners: list[Offset]
    patches: list[Patch]

    def at(self, top: int, left: int) -> bytes:
        """For a scene that stands here in the window."""
        pieces = [self.opening]
        for (row, col), patch in zip(self.corners, self.patches):  # noqa: B905 - `strict` is slow
            pieces += patch.at(top + row, left + col)
        return b"".join(pieces)


@dataclass(eq=False, slots=True)
class Frame:
    """A picture for each of the scene's panes. Windows of any size that have this scene share the frame."""

    scene: Scene
    pictures: tuple[Framed, ...]
    depth: Depth

    def after(self, before: "Frame | None", easel: Easel) -> Strokes:
        """None is a window whose contents are unknown."""
        if before and before.scene is self.scene and before.depth == self.depth:
            patches = easel.motion(before.pictures, self.pictures, self.depth)
            return Strokes(b"", self.scene.pane_corners, patches)
        wanted = dict(self._placed())
        shown = dict(before._placed()) if before and before._format == self._format else {}
        if shown.keys() != wanted.keys():
            shown = {}
        changed = [place for place, picture in wanted.items() if shown.get(place) != picture]
        return Strokes(
            b"" if shown else _CLEAR,
            [place[:2] for place in changed],
            [easel.patch(shown.get(place), wanted[place], self.depth) for place in changed],
        )

    @property
    def _format(self) -> tuple[int, int, Depth]:
        return self.scene.cols, self.scene.rows, self.depth

    def _placed(self) -> Iterator[tuple[Place, Picture]]:
        for top, left, lettered in self.scene.tiles:
            yield (top, left, lettered.cols, lettered.rows), lettered
        for pane, framed in zip(self.scene.panes, self.pictures, strict=True):
            yield (pane.top, pane.left, framed.cols, framed.rows), framed
