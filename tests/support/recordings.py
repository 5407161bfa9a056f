"""Casts of real scripts, run in the sandbox on a simulated clock: quick, and the same on a loaded machine."""

import io
import re
from pathlib import Path

from PIL import Image

from glyphlive.shader.footage import Footage, encode_footage
from glyphlive.terminal.capture import capture_alone
from glyphlive.terminal.cast import encode_cast
from glyphlive.terminal.recorder import Script, prove_sandbox
from glyphlive.terminal.sandbox import order_for

SCRIPTS = Path(__file__).parents[1] / "picture/scripts"
READ_CHARS = 4096

# Time passes between timers, and by a microsecond for every ten characters written. Each write is stamped.
_SIMULATED_CLOCK = r"""{
  let now = 50, ids = 0, seed = 1;
  const timers = new Map(), write = process.stdout.write.bind(process.stdout);
  const add = (run, ms, every) => (timers.set(++ids, { run, due: now + Math.max(ms || 0, 1), every }), ids);
  globalThis.setTimeout = (run, ms) => add(run, ms);
  globalThis.setInterval = (run, ms) => add(run, ms, Math.max(ms, 1));
  globalThis.clearInterval = globalThis.clearTimeout = (id) => timers.delete(id);
  globalThis.stall = (ms) => { now += ms; };
  Date.now = performance.now = () => now;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  process.stdout.write = process.stderr.write = (text) => {
    if (now > 6000) process.reallyExit(124);
    write(`\0${now}\0${text}`);
    now += 0.02 + text.length / 10000;
    return true;
  };
  process.on('uncaughtExceptionMonitor', () => write(`\0${(now += 10)}\0`));
  setImmediate(function next() {
    const [id, timer] = [...timers].sort(([, a], [, b]) => a.due - b.due)[0] ?? [];
    if (!timer || timer.due > 6000) return;
    now = Math.max(now, timer.due);
    if (timer.every) timer.due = now + timer.every;
    else timers.delete(id);
    timer.run();
    setImmediate(next);
  });
}
"""


def script_like_a_models(name):
    return (SCRIPTS / f"{name}.js").read_text(encoding="utf-8")


async def cast_of(code):
    """Each write is a read of its own, or several if it is long. `stall(ms)` is time spent computing."""
    order = order_for(Script(_SIMULATED_CLOCK + code), await prove_sandbox(), timeout_s=120)
    output = "".join(text for _, text in (await capture_alone(order)).events)
    events = [
        (round(float(ms) / 1000 + start / 1e7, 6), text[start : start + READ_CHARS])
        for ms, text in re.findall(r"\0([\d.]+)\0([^\0]*)", output)
        for start in range(0, len(text), READ_CHARS)
    ]
    return encode_cast(events, timestamp=0)


def animation(frame, *, every_ms=33, seconds=5, before="", after=""):
    """A script that runs the statements `frame` again and again, with the time in `t` and a count in `n`.

    `out(text)` writes, `at(x, y)` moves, and `paint(f)` gives every cell the colour `f(x, y)`.
    """
    return rf"""
    const out = (text) => process.stdout.write(text), at = (x, y) => `\x1b[${{y + 1}};${{x + 1}}H`;
    const random = (limit) => Math.floor(Math.random() * limit);
    const anyColour = () => [256, 256, 256].map(random);
    const paint = (colour) => out(at(0, 0) + Array.from({{ length: 3000 }},
      (_, i) => `\x1b[48;2;${{colour(i % 100, Math.floor(i / 100)).map(Math.floor).join(';')}}m `).join(''));
    const start = Date.now();
    let n = 0;
    {before};
    const timer = setInterval(() => {{
      const t = (Date.now() - start) / 1000;
      if (t >= {seconds}) {{ clearInterval(timer); {after}; return; }}
      {frame}; n++;
    }}, {every_ms});"""


def footage_of(draw, seconds=3):
    """What the referee would keep of a shader whose pixels at second `t` are `draw(t)`."""
    times, frames = [index / 25 for index in range(25 * seconds)], []
    for t in times:
        picture, out = Image.fromarray(draw(t).astype("uint8")), io.BytesIO()
        picture.save(out, "WEBP", quality=85, method=0)
        frames.append(out.getvalue())
    return encode_footage(Footage(*picture.size, times, frames))
