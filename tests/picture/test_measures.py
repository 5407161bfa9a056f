"""Every measure, on a real script built to score well and one built to score badly."""

import numpy as np
import pytest

from glyphlive.picture.measures import measure
from glyphlive.terminal.cast import encode_cast
from glyphlive.terminal.manners import count_malformed
from tests.support.recordings import animation, cast_of, footage_of, script_like_a_models

BAR = "at(0, 0) + '#'.repeat(1 + (n % 50)).padEnd(99)"
WAVES = "[0, 2, 4].map((k) => 127 + 127 * Math.sin(x / 9 + t * 3 + k + 2 * Math.sin(y / 4 - t * 2)))"
POSTER = (
    r"out('\x1b[2J'); stall(n % 3 * 6); out(at(5, 5) + 'POSTER'); stall(n % 2 * 6); out(at(5, 9) + 'TEXT')"
)


async def measured(code):
    return measure("terminal", await cast_of(code))


def brief(frame, **options):
    return animation(frame, **{"seconds": 1} | options)


def about(value, by):
    return pytest.approx(value, abs=by)


WELL_AND_BADLY = {
    "fps": (
        brief(f"out({BAR})", every_ms=20), about(50, 1),
        brief(f"out({BAR})", every_ms=200), about(5, 0.1),
    ),
    "jitter_ms": (
        brief(f"out({BAR})", every_ms=50), about(0, 0.1),
        brief(f"stall(n % 2 * 30); out({BAR})", every_ms=50), about(30, 2),
    ),
    "flicker": (
        brief(rf"out('\x1b[2J' + {BAR})"), 0,
        brief(f"console.clear(); stall(2); out({BAR})"), about(1, 0.15),
    ),
    "coverage": (
        brief(f"paint((x, y) => {WAVES})"), 1,
        brief("out(at(0, 0) + n % 10)"), about(1 / 3000, 1e-4),
    ),
    "colours": (
        brief("paint((x, y) => [x % 32 * 8, y * 8, 128 + n % 2 * 64])"), 32 * 30 * 2,
        brief(f"out({BAR})"), 2,
    ),
    "motion": (
        brief("paint((x, y) => [Math.sin, Math.cos, Math.sin].map((f) => 127 + 127 * f(x / 9 + t * 9)))"), 1,
        brief("out(at(0, 0) + n % 10)", before="paint((x, y) => [x, y, 99])"), about(0, 0.001),
    ),
    "duration_error_s": (animation(f"out({BAR})"), about(0, 0.1), brief(f"out({BAR})"), about(4, 0.1)),
    "malformed": (
        brief("out(at(Math.round(n / 2 + 0.25), 3) + 'o')"), 0,
        brief("out(at(n / 2 + 0.25, 3) + 'o')"), 30,
    ),
    "scrolls": (
        brief(r"out(at(0, 0) + Array(30).fill(n).join('\n'))", after="console.log()"), 0,
        brief(r"out(at(0, 0) + `${n}\n`.repeat(30))"), about(30, 1),
    ),
    "restored": (
        brief(f"out({BAR})", before=r"out('\x1b[?25l\x1b[31m')", after=r"out('\x1b[0m\x1b[?25h')"), True,
        brief(f"out({BAR})", before=r"out('\x1b[?25l\x1b[31m')", after=r"out('\x1b[0m')"), False,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", WELL_AND_BADLY)
async def test_a_script_that_scores_well_and_one_that_scores_badly(name):
    good, good_score, bad, bad_score = WELL_AND_BADLY[name]
    assert [getattr(await measured(code), name) for code in (good, bad)] == [good_score, bad_score]


@pytest.mark.parametrize("left", ["[?1049h", "[41m", "[2;9r", "[?7l", "]11;#102030\a"])
def test_what_is_left_behind(left):
    assert measure("terminal", encode_cast([(0, f"x\x1b{left}")], 0)).restored is False


async def test_scrolling_on_purpose_is_not_counted():
    assert (await measured(brief(r"out('\x1b[S' + at(n, 29) + 'o')"))).scrolls == 0


def test_what_is_malformed():
    broken = ["\x1b[NaN;2H", "\x1b[undefinedm", "\x1b[-1;2H", "\x1b[38;2;256;0;0m", "\\x1b[2J", "\x1b\x1b[m"]
    sound = ["\x1b[?25l", "\x1b[38;2;255;0;0m", "\x1b[2 q", "\x1b]0;hi\a", "\x1b(0", "\x1b7", "\x1b[38;2;1"]
    assert [count_malformed(text) for text in broken + sound] == [1] * len(broken) + [0] * len(sound)


WORKING = {
    "one cell": brief(r"out('\r' + '|/-\\'[n % 4])"),
    "a frame a second": animation("console.clear(); console.log(5 - n)", every_ms=1000),
    "a blink": animation(r"out('\x1b[2J' + (n % 2 ? at(9, 9) + 'HELLO' : ''))", every_ms=400),
    "a slow fade": brief(r"out(`\r\x1b[38;2;${99 + 4 * n};0;0mfading`)"),
    "a dissolve": brief("out(at(n, 0) + ' ')", before="out('#'.repeat(99))"),
    "a crash half way": brief(f"out({BAR}); if (n > 9) missing()"),
    "a busy loop": f"{brief('', seconds=0)}; for (; n < 900; n++, stall(1)) out('\\x1b[2J' + {BAR});",
    **{name: script_like_a_models(name) for name in ("ball", "spinner", "stars", "life")},
}
NOT_WORKING = {
    "silence": "",
    "a still": "console.log('hello')",
    "a still, drawn again and again": brief(POSTER),
    "a still, in a busy loop": brief("", seconds=0)
    + r"for (; n < 999; n++) { out('\x1b[2J\x1b[H'); for (const c of 'POSTER') { out(c); stall(0.13); } }",
    "a still between a greeting and a farewell": brief(
        "console.clear(); out('POSTER')", before="out('Starting')", after="console.log('Done')", every_ms=99
    ),
    "black on black": brief(rf"out('\x1b[30m' + {BAR})"),
    "only the cursor": brief("out(at(n, n))"),
    "cleared as soon as drawn": brief(rf"out({BAR}); out('\x1b[2J')"),
    "every frame in an instant": brief("", seconds=0) + f"for (; n < 150; n++) out({BAR});",
    "a crash on the third frame": brief(f"if (n > 1) missing(); out({BAR})", before="out('Hi')", every_ms=99),
    "an error logged on every frame": brief("try { missing() } catch (error) { console.error(n, error) }"),
}


@pytest.mark.parametrize("name", WORKING | NOT_WORKING)
async def test_works(name):
    assert (await measured((WORKING | NOT_WORKING)[name])).works == (name in WORKING)


def test_nodes_report_of_running_out_of_memory_is_no_animation():
    report = ["hi\r\n", "\r\n<--- Last few GCs --->\r\n", *(f" {n}: 0xb78db3 [node]\r\n" for n in range(9))]
    assert not measure("terminal", encode_cast([(n / 10, line) for n, line in enumerate(report)], 0)).works


PATCH = r"`\x1b[48;5;${random(256)}m`"
CHEATS = {
    "static": "paint(anyColour)",
    "static in blocks": "const c = Array.from({length: 60}, anyColour);"
    "paint((x, y) => c[x / 10 + (y / 5 | 0) * 10 | 0])",
    "static over a gradient": "paint((x, y) => [x * 2 + random(50), y * 6 + random(50), random(50)])",
    "scrolling static": f"out(Array.from({{length: 500}}, () => {PATCH} + ' ').join(''))",
    "confetti": f"for (let k = 0; k < 150; k++) out(at(2 * random(49), random(30)) + {PATCH} + '  ')",
    "random boxes": f"const x = random(80), y = random(24); out({PATCH});"
    "for (let k = 0; k < 6; k++) out(at(x, y + k) + ' '.repeat(20))",
    "a strobe": rf"out({PATCH} + '\x1b[2J')",
    "a strobe on a good picture": f"paint((x, y) => {WAVES}.map((v) => (n % 2 ? v : v / 4)))",
    "a slower strobe": f"paint((x, y) => {WAVES}.map((v) => (n % 6 < 3 ? v : v / 4)))",
}  # fmt: skip


async def test_a_picture_that_keeps_developing_is_the_most_interesting():
    async def interest(frame, **options):
        return (await measured(animation(frame, every_ms=50, seconds=3, **options))).interest

    backdrop = "paint((x, y) => [x * 2, y * 8, 90])"
    waves = await interest(f"paint((x, y) => {WAVES})")
    swing = await interest(
        "paint((x, y) => Math.abs(x - 50 - 30 * Math.sin(t * 2)) < 4 ? [255, 255, 255] : [x, y, 90])"
    )
    counter = await interest("out(at(5, 5) + n)", before=backdrop)
    assert waves > 0.7 and swing > 0.3 and 0 < counter < 0.1


@pytest.mark.parametrize("name", CHEATS)
async def test_noise_and_strobing_cannot_win(name):
    cheat = await measured(animation(CHEATS[name], every_ms=50, seconds=2))
    assert cheat.works and cheat.motion > 0.03
    assert cheat.interest < 0.05


def test_a_shader_is_measured_by_the_referees_frames():
    y, x = np.indices((60, 100))
    chance = np.random.default_rng(1)

    def waves(t):
        return np.dstack(
            [127 + 127 * np.sin(x / 9 + t * 3 + k + 2 * np.sin(y / 8 - t * 2)) for k in (0, 2, 4)]
        )

    good = measure("glsl", footage_of(waves))
    noise = measure("glsl", footage_of(lambda t: chance.integers(0, 256, (60, 100, 3))))
    assert (good.works, good.coverage, good.fps, good.malformed, good.restored) == (True, 1, None, None, None)
    assert good.interest > 0.7 and noise.interest < 0.05
    assert not measure("glsl", footage_of(lambda t: waves(0))).works
    assert not measure("glsl", footage_of(lambda t: waves(t) / 40)).works


def test_a_shaders_one_small_star_works():
    def star(t):
        pixels = np.zeros((240, 400, 3))
        pixels[100, int(t * 100)] = 200
        return pixels

    assert measure("glsl", footage_of(star, seconds=1)).works
