"""Bringing one viewer who is out of step back to the head of its feed.

Nothing is queued for a straggler: it is a cursor into the shared log, and gets more only when it has taken
what it was last sent. So what it has not been sent can still be skipped.
"""

from glyphlive.broadcast.connection import DEAD_S
from glyphlive.broadcast.counters import Counters
from glyphlive.broadcast.feed import Feed
from glyphlive.broadcast.viewer import Viewer
from glyphlive.limits import BACKLOG_BYTES, BACKLOG_S

STEP_BYTES = 32 * 1024  # a quarter of a second at 1 Mbit/s
WINDOW_S = 0.4  # at its measured speed, a straggler is sent no more than it can take in this time
RATE_S = 0.5


def catch_up(viewer: Viewer, feed: Feed, counters: Counters, now: float) -> bool:
    """Sends what the viewer can take now. Returns whether it is back in step."""
    if not viewer.drained:
        if now - viewer.probed_at > DEAD_S:
            viewer.close()
            counters.dropped += 1
        return False
    if _too_far_behind(viewer, feed, now) or _outpaced(viewer, feed, now):
        _skip(viewer, feed, counters, now)
        return False
    return _replay(viewer, feed, counters, now)


def _too_far_behind(viewer: Viewer, feed: Feed, now: float) -> bool:
    missed_bytes = feed.log.head - viewer.cursor
    if not feed.log.holds(viewer.cursor) or missed_bytes > BACKLOG_BYTES:
        return True
    return missed_bytes > STEP_BYTES and feed.log.age_s(viewer.cursor, now) > BACKLOG_S


def _outpaced(viewer: Viewer, feed: Feed, now: float) -> bool:
    """A link slower than the stream gets a steady run of keyframes, rather than slow motion and jumps."""
    if not (viewer.skipped and viewer.answers_pings):
        return False
    return viewer.speed_bytes_per_s < feed.log.recent_bytes(now - RATE_S) / RATE_S


def _skip(viewer: Viewer, feed: Feed, counters: Counters, now: float) -> None:
    snapshot = feed.snapshot(now)
    if snapshot.cursor > viewer.cursor:
        viewer.probe(feed.skip(viewer.cursor, snapshot), now)
        viewer.cursor, viewer.skipped = snapshot.cursor, True
        counters.skips += 1
        counters.sent_bytes += viewer.probe_bytes


def _replay(viewer: Viewer, feed: Feed, counters: Counters, now: float) -> bool:
    start = viewer.cursor
    until = min(feed.log.head, start + _window_bytes(viewer))
    while viewer.cursor < until and not viewer.backlog_bytes:
        pieces = feed.log.read(viewer.cursor, viewer.cursor + STEP_BYTES)
        viewer.write(*pieces)
        viewer.cursor += sum(map(len, pieces))
    counters.sent_bytes += viewer.cursor - start
    if viewer.cursor < feed.log.head:
        viewer.probe([], now, already_bytes=viewer.cursor - start)
        return False
    viewer.skipped = False
    return True


def _window_bytes(viewer: Viewer) -> int:
    if not viewer.answers_pings:
        return BACKLOG_BYTES  # only the kernel can say when to stop
    # At most doubling, because a link may pass a short burst far faster than it can go on.
    return max(STEP_BYTES, int(min(2 * viewer.probe_bytes, viewer.speed_bytes_per_s * WINDOW_S)))
