"""The screen model, measures, GIFs and thumbnails: `python -m tests.bench.pictures [CASTS_FOLDER]`.

Scripts are recorded for real, once; with a folder, the casts are kept there for the next run. Every job
runs on one thread, so times are CPU time, which is also what it takes on an idle machine.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from glyphlive import house
from glyphlive.picture.gif import render_gif
from glyphlive.picture.measures import measure
from glyphlive.picture.thumbnail import thumbnail
from glyphlive.terminal.cast import decode_cast, encode_cast
from glyphlive.terminal.frames import frames
from glyphlive.terminal.recorder import Script, record
from glyphlive.terminal.screen import Screen
from tests.bench.show import BESIDE_THE_CHECKOUT
from tests.bench.tables import hardware, kb, met, ms, number, percentile, print_table
from tests.support.recordings import SCRIPTS
from tests.support.server import GLYPHLIVE

ENDLESS = {
    "repeat bomb": r"for (;;) process.stdout.write('x' + '\x1b[65535b'.repeat(500));",
    "no newline": "for (let n = 0; ; n++) process.stdout.write(String(n % 10).repeat(1e6));",
}
LONGER = ("cube", "plasma", "stars")


def scripts():
    files = [*sorted(BESIDE_THE_CHECKOUT.glob("*.js")), *sorted(SCRIPTS.glob("*.js"))]
    houses = {name: house.source("terminal", name) for name in ("aurora", "fireworks")}
    return {path.stem: path.read_text() for path in files} | houses | ENDLESS


def cast_in(folder, name, code):
    def ignore(*_):
        pass

    path = folder / f"{name}.cast"
    if not path.exists():
        runs = asyncio.run(record({"a": Script(code)}, on_start=ignore, on_output=ignore, on_exit=ignore))
        path.write_bytes(encode_cast(runs["a"].events, 0))
    return path


def timed(job, *arguments):
    started = time.process_time()
    result = job(*arguments)
    return time.process_time() - started, result


def children_cpu_s():
    return os.times().children_user + os.times().children_system


def screen_row(name, data):
    screen, feeds, keyframes = Screen(), [], []
    for _, text in frames(decode_cast(data).events):
        feeds.append(timed(screen.feed, text)[0])
        keyframes.append(timed(screen.keyframe))
    seconds, texts = zip(*keyframes, strict=True)
    largest = max(len(text.encode()) for text in texts)
    return [name, kb(len(data)), ms(sum(feeds)), ms(max(feeds)), ms(percentile(seconds, 50)), kb(largest)]


def picture_row(name, data):
    gif_s, gif = timed(render_gif, "terminal", [data])
    share = gif_s / decode_cast(data).duration_s
    others = (ms(timed(job, "terminal", data)[0]) for job in (measure, thumbnail))
    return [name, *others, ms(gif_s), kb(len(gif)), f"{share:.0%}"], share


def command_row(name, path):
    """Through `glyphlive gif`, start-up included: the cast, then the cast ten times over."""
    cast, row = decode_cast(path.read_bytes()), [name]
    with tempfile.TemporaryDirectory() as folder:
        longer = Path(folder, "longer.cast")
        longer.write_bytes(
            encode_cast(
                ((lap * cast.duration_s + t, text) for lap in range(10) for t, text in cast.events), 0
            )
        )
        for source in (path, longer):
            started = children_cpu_s()
            process = subprocess.Popen(
                [*GLYPHLIVE, "gif", source, f"{folder}/out.gif"], stdout=subprocess.DEVNULL
            )
            peak_bytes = 0
            while process.poll() is None:  # a child's own peak figure would start from its parent's
                with suppress(psutil.Error):
                    peak_bytes = max(peak_bytes, psutil.Process(process.pid).memory_info().rss)
                time.sleep(0.01)
            assert process.returncode == 0
            row += [f"{number(children_cpu_s() - started)} s", f"{peak_bytes / 1e6:.0f} MB"]
        return [*row, *(ms(timed(job, "terminal", longer.read_bytes())[0]) for job in (measure, thumbnail))]


def report(folder):
    print(hardware())
    paths = {name: cast_in(folder, name, code) for name, code in scripts().items()}
    measure("terminal", paths["ball"].read_bytes())  # loads the fonts, as a worker has by its second duel
    print_table(
        "The screen model, a frame at a time",
        ["Script", "Cast", "All feeds", "Longest feed", "Keyframe, median", "Largest keyframe"],
        [screen_row(name, path.read_bytes()) for name, path in paths.items()],
    )
    rows, shares = zip(*(picture_row(name, path.read_bytes()) for name, path in paths.items()), strict=True)
    print_table(
        "Measures, thumbnails and GIFs of one corner",
        ["Script", "Measures", "Thumbnail", "GIF", "Its size", "Of play time"],
        rows,
        met("Every GIF in under half its play time", max(shares) < 0.5),
    )
    print_table(
        "`glyphlive gif`, and casts ten times as long",
        ["Script", "5 s cast", "Memory", "50 s cast", "Memory", "Measures, 50 s", "Thumbnail, 50 s"],
        [command_row(name, paths[name]) for name in LONGER if name in paths],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report(Path(sys.argv[1] if sys.argv[1:] else scratch))
