"""Groups PTY reads into frames: what the script drew in one go. The replay page follows the same rule."""

from collections.abc import Iterable, Iterator

PAUSE_S = 0.004
LONGEST_FRAME_S = 0.05  # so that a script that never pauses still has frames
MOST_READS = 10_000  # no PTY gives that many in a frame, but a file may put all its events at one instant


def frames(events: Iterable[tuple[float, str]]) -> Iterator[tuple[float, str]]:
    """Yields the time of each frame's last read, and its text."""
    for reads in group_reads(events):
        yield reads[-1][0], "".join([text for _, text in reads])


def group_reads(events: Iterable[tuple[float, str]]) -> Iterator[list[tuple[float, str]]]:
    reads: list[tuple[float, str]] = []
    for event in events:
        if reads and (
            event[0] - reads[-1][0] >= PAUSE_S
            or event[0] - reads[0][0] >= LONGEST_FRAME_S
            or len(reads) == MOST_READS
        ):
            yield reads
            reads = []
        reads.append(event)
    if reads:
        yield reads
