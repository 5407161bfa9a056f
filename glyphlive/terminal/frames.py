"""Groups PTY reads into frames: what the script drew in one go. The replay page follows the same rule."""

from collections.abc import Iterable, Iterator

PAUSE_S = 0.004
LONGEST_FRAME_S = 0.05  # so that a script that never pauses still has frames


def frames(events: Iterable[tuple[float, str]]) -> Iterator[tuple[float, str]]:
    """Yields the time of each frame's last read, and its text."""
    texts: list[str] = []
    first_s = last_s = 0.0
    for t, text in events:
        if texts and (t - last_s >= PAUSE_S or t - first_s >= LONGEST_FRAME_S):
            yield last_s, "".join(texts)
            texts.clear()
        if not texts:
            first_s = t
        texts.append(text)
        last_s = t
    if texts:
        yield last_s, "".join(texts)
