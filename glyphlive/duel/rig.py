"""What the driver needs from a kind of duel. `terminal/rig.py` and `shader/rig.py` supply it."""

from typing import Protocol

from glyphlive.duel.records import Corner, Duel, Event, Side, Status


class Stage(Protocol):
    """A duel in play, as its rig sees it."""

    duel: Duel

    def changed(self) -> None:
        """Tells viewers that the duel object has changed."""

    def started(self, epoch_s: float) -> None:
        """Both corners are running, and this is their second zero."""

    def output(self, events: list[Event]) -> None: ...

    def keep(self, side: Side, recording: bytes) -> None:
        """Files a corner's gzipped recording with the duel."""


class Rig(Protocol):
    repairs: tuple[Status, ...]  # the failures that a model may repair

    async def ensure_ready(self) -> None:
        """Raises Unavailable, with the cure, if this kind of duel cannot be held here."""

    def task(self, prompt: str) -> str:
        """All that a model is told."""

    async def check(self, corner: Corner) -> bytes | None:
        """Looks at new code before it can hurt anyone. Returns the recording, if looking made one."""

    async def run(self, stage: Stage) -> None:
        """Plays the corners together. Cancelling stops them."""
