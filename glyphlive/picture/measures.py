"""The automatic measures of a corner. docs/measures.md defines each."""

import math
import re
from bisect import bisect_left, bisect_right
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from glyphlive.duel.records import Kind, Measures
from glyphlive.limits import COLS, PLAY_S, ROWS
from glyphlive.picture.interest import Change, change, interest
from glyphlive.picture.liveliness import Liveliness
from glyphlive.picture.redraws import redraws
from glyphlive.picture.view import View, view_of_grid, view_of_pixels
from glyphlive.shader.footage import Footage, decode_footage
from glyphlive.terminal import manners
from glyphlive.terminal.cast import Cast, decode_cast
from glyphlive.terminal.ration import IN_A_WORKER_S
from glyphlive.terminal.screen import Screen

SAMPLE_EVERY_S = 0.1
MOST_SAMPLES = 100
FLICKER_WINDOW_S = 0.2
MOTION_SAMPLES = 5  # from one sample to the next, a slow drift would pass unnoticed

_STACK_TRACE = re.compile(r"(?:\.[cm]js|node:[\w/]{1,60}):\d+(?::\d|(\r\n))|(<--- Last few GCs)")


def measure(kind: Kind, recording: bytes) -> Measures:
    return (
        _measure_cast(decode_cast(recording))
        if kind == "terminal"
        else _measure_footage(decode_footage(recording))
    )


def _measure_footage(footage: Footage) -> Measures:
    """The referee sets the pace of its frames, so they say nothing of the shader's."""
    watcher, liveliness = _Watcher(footage.times[-1]), Liveliness()
    for index, t in enumerate(footage.times):
        watcher.see(t, view_of_pixels(footage.rgb(index, (COLS, ROWS))))
        if not liveliness.works:  # at full size, where a field of stars is not averaged away
            liveliness.see(t, view_of_pixels(footage.rgb(index)))
    return replace(watcher.measures(works=liveliness.works), fps=None, jitter_ms=None)


def _measure_cast(cast: Cast) -> Measures:
    screen = Screen(cast.cols, cast.rows, ration=IN_A_WORKER_S)
    watcher, liveliness = _Watcher(cast.duration_s), Liveliness()
    malformed = scrolls = 0
    crashed = False
    for reads in redraws((t, text) for t, text in cast.changes() if isinstance(text, str)):
        t, texts = reads[-1][0], [text for _, text in reads]
        whole = "".join(texts)
        trace = _stack_trace(whole)
        crashed |= bool(trace and trace.lastindex)
        if trace or crashed:  # Node drew this, not the script
            screen.feed(whole)
            continue
        barest = manners.length_until_barest(texts, whole)
        scrolled = manners.feed_and_notice_scrolling(screen, whole[:barest])
        lowest_coverage = 1.0
        if barest < len(whole):
            lowest_coverage = view_of_grid(screen.grid(), cast.theme).coverage
            scrolled |= manners.feed_and_notice_scrolling(screen, whole[barest:])
        view = view_of_grid(screen.grid(), cast.theme)
        watcher.see(t, view, lowest_coverage)
        liveliness.see(t, view)
        malformed += manners.count_malformed(whole)
        scrolls += scrolled and t < cast.duration_s  # the last may be making room for the shell's prompt
    return replace(
        watcher.measures(works=liveliness.works),
        duration_error_s=round(abs(cast.duration_s - PLAY_S), 3),
        malformed=malformed,
        scrolls=scrolls,
        restored=manners.is_restored(screen.snapshot()),
    )


def _stack_trace(text: str) -> re.Match[str] | None:
    """One of its groups has matched if the error was fatal."""
    might_hold_one = "js:" in text or "node:" in text or "GCs" in text  # far quicker than the pattern
    return _STACK_TRACE.search(text) if might_hold_one else None


def _motion(samples: list[View]) -> float:
    shares = [
        np.any([view.cells_unlike(later) for later in samples[after : after + MOTION_SAMPLES]], axis=0).mean()
        for after, view in enumerate(samples[:-1], 1)
    ]
    return fmean(shares or [0])


class _Watcher:
    """Is shown every frame, and keeps a few numbers of each and an even sample of whole views."""

    def __init__(self, duration_s: float) -> None:
        self._duration_s = duration_s
        self._sample_every_s = max(SAMPLE_EVERY_S, duration_s / MOST_SAMPLES)
        self._next_sample_s = math.inf  # sampling begins with the first picture
        self._shown: View | None = None
        self._samples: list[View] = []
        self._changes: list[Change] = []
        self._picture_times: list[float] = []
        self._coverages: list[tuple[float, float, float]] = []  # time; at the frame's end; at its barest
        self._colours_seen = np.zeros(1 << 15, bool)

    def see(self, t: float, view: View, lowest_coverage: float = 1) -> None:
        while self._shown and self._next_sample_s < t:
            self._samples.append(self._shown)
            self._next_sample_s += self._sample_every_s
        self._coverages.append((t, view.coverage, min(view.coverage, lowest_coverage)))
        if self._shown and view.same_as(self._shown):
            return
        before, self._shown = self._shown, view
        if before and self._picture_times:
            self._changes.append(change(before, view))
        if view.coverage:
            self._next_sample_s = min(self._next_sample_s, t)
            self._picture_times.append(t)
            self._colours_seen[view.colours()] = True

    def measures(self, *, works: bool) -> Measures:
        if not (self._shown and self._picture_times):
            return Measures(works=works)
        samples = self._samples or [self._shown]
        intervals_s = np.diff(self._picture_times)
        span_s = self._duration_s - self._picture_times[0]
        return Measures(
            works=works,
            fps=round(len(intervals_s) / span_s, 1) if span_s else 0,
            jitter_ms=round(1000 * fmean(abs(intervals_s - np.median(intervals_s))), 2)
            if len(intervals_s)
            else None,
            flicker=round(self._flicker(), 3),
            coverage=round(fmean(view.coverage for view in samples), 4),
            colours=int(self._colours_seen.sum()),
            motion=round(_motion(samples), 4),
            interest=round(interest(self._changes, samples, span_s), 3),
        )

    def _flicker(self) -> float:
        """The share of frames with under half the coverage of one shortly before and one shortly after."""
        times, at_end, at_barest = zip(*self._coverages, strict=True)
        flickers = 0
        for index in range(1, len(times)):
            first = min(bisect_left(times, times[index] - FLICKER_WINDOW_S), index - 1)
            last = bisect_right(times, times[index] + FLICKER_WINDOW_S)
            flickers += at_barest[index] < min(max(at_end[first:index]), max(at_end[index:last])) / 2
        return flickers / max(len(times) - 1, 1)
