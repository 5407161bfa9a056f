"""What a model is told that its shader must be. static/js/shader/ keeps our side of the bargain."""

from glyphlive.duel.records import Kind
from glyphlive.limits import PLAY_S

_GLSL = """\
Write one complete GLSL ES 3.00 fragment shader for WebGL2. It must begin with exactly these lines:

#version 300 es
precision highp float;
uniform float u_time;
uniform vec2 u_resolution;
out vec4 outColor;

Define `void main()`, read the pixel's position from `gl_FragCoord.xy` (the origin is at the bottom left) \
and write its colour to `outColor`."""

_WGSL = """\
Write one complete WGSL fragment shader for WebGPU. It must begin with exactly these lines:

@group(0) @binding(0) var<uniform> u_time: f32;
@group(0) @binding(1) var<uniform> u_resolution: vec2f;

Define `@fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f`, read the pixel's \
position from `position.xy` (the origin is at the top left) and return its colour."""

_BOTH = f"""\
`u_time` runs from 0 to {PLAY_S:g} seconds, and the picture must move with it. `u_resolution` is the size of \
the canvas in pixels, which varies. The vertex stage is supplied and covers the canvas. There are no \
textures, includes or other uniforms. Keep loops short enough for a phone. Your text is compiled exactly \
as you write it."""


def contract(kind: Kind) -> str:
    """The text that follows the prompt of a `glsl` or `wgsl` duel."""
    language = {"glsl": _GLSL, "wgsl": _WGSL}[kind]
    return f"{language}\n\n{_BOTH}"
