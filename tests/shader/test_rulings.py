"""Every way that a shader can fail or pass, in real Chromium."""

import numpy as np
import pytest
import pytest_asyncio

from glyphlive import house
from glyphlive.errors import NotFound
from glyphlive.shader.contract import contract
from glyphlive.shader.footage import decode_footage
from glyphlive.shader.referee import Referee
from glyphlive.shader.ruling import Allowance
from tests.shader.samples import BRIEF, GLSL_HEADER, KINDS, WGSL_HEADER, gauge, shader

pytestmark = pytest.mark.asyncio(loop_scope="module")

RED = "1.0, 0.0, 0.0, 1.0"
MISTAKES = {
    "no version": ("glsl", gauge("glsl").removeprefix("#version 300 es\n"), "'out'", 4),
    "version after a blank line": ("glsl", "\n" + gauge("glsl"), "first line", 2),
    "no precision": ("glsl", gauge("glsl").replace("precision highp float;", ""), "No precision", 3),
    "gl_FragColor": ("glsl", GLSL_HEADER + "void main() { gl_FragColor = vec4(1); }", "gl_FragColor", 6),
    "iTime": ("glsl", shader("glsl", "iTime"), "'iTime' : undeclared identifier", 9),
    "mainImage": ("glsl", GLSL_HEADER + "void mainImage(out vec4 c, vec2 p) {}", "Missing main()", None),
    "int with float": ("glsl", shader("glsl", "u_time * 2"), "wrong operand types", 9),
    "CRLF": ("glsl", shader("glsl", "iTime").replace("\n", "\r\n"), "iTime", 9),
    "does not link": ("glsl", GLSL_HEADER + "in vec4 v; void main() { outColor = v; }", "varying v", None),
    "quotes and markup": ("glsl", "\"'`${x} %s </script>\\ \u2028 é", "ERROR", 1),
    "empty": ("glsl", "", "syntax error", 1),
    "wgsl iTime": ("wgsl", shader("wgsl", "iTime"), "unresolved value 'iTime'", 6),
    "wgsl int with float": ("wgsl", shader("wgsl", "u_time * 2i"), "no matching overload", 6),
    "wgsl given GLSL": ("wgsl", gauge("glsl"), "Error while parsing WGSL", 1),
    "wgsl mainImage": ("wgsl", WGSL_HEADER + "fn mainImage() {}", "entry point", None),
    "wgsl does not link": (
        "wgsl",
        "@fragment fn main(@location(0) v: vec4f) -> @location(0) vec4f { return v; }",
        "location 0",
        None,
    ),
    "wgsl other binding": ("wgsl", gauge("wgsl").replace("binding(1)", "binding(7)"), "inding", None),
}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_referee():
    async with Referee() as referee:
        yield referee


@pytest.fixture
def referee(shared_referee):
    shared_referee.allowance = BRIEF
    return shared_referee


@pytest.mark.parametrize("mistake", MISTAKES)
async def test_a_mistake_gets_the_compilers_own_words_and_line(referee, mistake):
    kind, source, words, line = MISTAKES[mistake]
    ruling = await referee.judge(kind, source)
    assert (ruling.status, ruling.playable, ruling.footage) == ("COMPILE_ERROR", False, None)
    assert words in ruling.log and "\0" not in ruling.log
    assert line in ruling.error_lines if line else ruling.error_lines == []


async def test_a_log_is_verbatim(referee):
    ruling = await referee.judge("glsl", shader("glsl", "iTime"))
    assert ruling.log == "ERROR: 0:9: 'iTime' : undeclared identifier\n"


async def test_a_flood_of_errors_is_cut_and_says_so(referee):
    ruling = await referee.judge("glsl", shader("glsl", RED, "s = s * 2;\n" * 2000))
    assert len(ruling.log) < 16_100 and ruling.log.endswith("more characters of log left out]")


@pytest.mark.parametrize("kind", KINDS)
async def test_footage_is_upright_and_shows_each_frames_own_time(referee, kind):
    ruling = await referee.judge(kind, gauge(kind))
    assert (ruling.status, ruling.log) == ("OK", "")
    assert "swiftshader" in ruling.renderer.lower()
    footage = decode_footage(ruling.footage)
    assert footage.width * 3 == footage.height * 5 and footage.times[0] == 0 and footage.times[-1] > 2.4
    for index in (0, len(footage.times) // 2, -1):
        blue = footage.times[index] / 5
        expected = [[(x, y, blue) for x in (0.25, 0.75)] for y in (0.25, 0.75)]
        assert footage.rgb(index, (2, 2)) / 255 == pytest.approx(np.array(expected), abs=0.07)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("colour", "steps", "status"),
    [("0.0, 0.0, 0.0, u_time", "", "BLANK"), (RED, "discard;", "BLANK"), ("uv, 1.0, 1.0", "", "STATIC")],
)
async def test_only_pixels_tell_of_a_black_or_frozen_picture(referee, kind, colour, steps, status):
    ruling = await referee.judge(kind, shader(kind, colour, steps))
    assert (ruling.status, ruling.playable) == (status, False)
    assert decode_footage(ruling.footage).times == [0]


async def test_an_endless_loop_that_the_optimiser_hides_is_kept_from_viewers(referee):
    referee.allowance = Allowance(stall_s=3, filming_s=0.1)
    loop = "for (int i = 0; i < 10; i += 0) { s += sin(s + u_time); }"
    assert not (await referee.judge("glsl", shader("glsl", "s, u_time, 1.0, 1.0", loop))).playable


async def test_a_heavy_shader_gets_fewer_pixels_and_frames_rather_than_a_timeout(referee):
    work = "for (int i = 0; i < 3000; i++) { s = sin(s + u_time); }"
    ruling = await referee.judge("glsl", shader("glsl", "s, u_time / 5.0, 1.0, 1.0", work))
    footage = decode_footage(ruling.footage)
    assert ruling.status == "OK" and footage.width == 100
    assert len(footage.times) < 125 and footage.times[-1] > 2.4


async def test_footage_stays_small_even_of_noise_that_hides_from_the_samples(referee):
    referee.allowance = Allowance(stall_s=60, filming_s=30)
    sampled = "abs(u_time - 0.9) < 0.01 || abs(u_time - 2.5) < 0.01 || abs(u_time - 4.1) < 0.01"
    noise = "fract(sin(dot(gl_FragCoord.xy + u_time, vec2(12.9, 78.2))) * vec3(43758.5, 1234.5, 9871.3)), 1"
    ruling = await referee.judge("glsl", shader("glsl", noise, f"if ({sampled}) discard;"))
    assert ruling.status == "OK" and len(ruling.footage) < 1_400_000
    assert decode_footage(ruling.footage).times[-1] > 4


@pytest.mark.parametrize("name", [name for name in house.names("glsl") if name != "broken"])
async def test_a_house_shader_is_the_same_picture_in_both_languages(referee, name):
    rulings = [await referee.judge(kind, house.source(kind, name)) for kind in KINDS]
    assert [(ruling.status, ruling.log) for ruling in rulings] == [("OK", "")] * 2
    glsl, wgsl = (decode_footage(ruling.footage).rgb(0, (25, 15)).astype(int) for ruling in rulings)
    assert abs(glsl - wgsl).mean() < 4 < glsl.std()


@pytest.mark.parametrize("kind", KINDS)
async def test_the_broken_house_shader_has_its_fault_marked(referee, kind):
    source = house.source(kind, "broken")
    ruling = await referee.judge(kind, source)
    assert ruling.status == "COMPILE_ERROR" and "iTime" in source.splitlines()[ruling.error_lines[0] - 1]


async def test_the_contracts_and_house_shaders_declare_what_the_rig_supplies():
    for kind, header in zip(KINDS, (GLSL_HEADER, WGSL_HEADER), strict=True):
        assert header in contract(kind)
        assert all(house.source(kind, name).startswith(header) for name in house.names("glsl"))
    with pytest.raises(NotFound, match="tunnel"):
        house.source("glsl", "../house/tunnel")
