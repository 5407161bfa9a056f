"""Whether a corner works: it drew visible, changing frames. A duel's verdict rests on this first."""

from glyphlive.picture.view import View

WORKING_PICTURES = 4  # a greeting, a frozen picture and a farewell are three
GLIMPSE_S = 0.03  # pictures that follow each other more quickly are seen as one


class Liveliness:
    """Is shown every frame, and counts the pictures that a viewer could tell apart."""

    def __init__(self) -> None:
        self._pictures = 0
        self._last: View | None = None  # None after a blank screen, so that a blink counts
        self._last_began_s = -GLIMPSE_S

    @property
    def works(self) -> bool:
        return self._pictures >= WORKING_PICTURES

    def see(self, t: float, view: View) -> None:
        if self.works:
            return
        if t - self._last_began_s < GLIMPSE_S or not view.coverage:
            self._last = view if view.coverage else None
        elif self._last is None or view.cells_unlike(self._last).any():
            self._pictures += 1
            self._last, self._last_began_s = view, t
