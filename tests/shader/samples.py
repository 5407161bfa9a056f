"""Small shaders in both languages."""

from glyphlive.shader.ruling import Allowance

KINDS = ("glsl", "wgsl")
BRIEF = Allowance(stall_s=60, filming_s=0.1)  # small footage, and patience for a loaded machine

GLSL_HEADER = """\
#version 300 es
precision highp float;
uniform float u_time;
uniform vec2 u_resolution;
out vec4 outColor;
"""
WGSL_HEADER = """\
@group(0) @binding(0) var<uniform> u_time: f32;
@group(0) @binding(1) var<uniform> u_resolution: vec2f;
"""


def shader(kind, colour, steps=""):
    """`colour` is four components, and may read `uv`, which is 0 to 1 from the top left, and a float `s`."""
    if kind == "glsl":
        uv = "vec2 uv = gl_FragCoord.xy / u_resolution; uv.y = 1.0 - uv.y; float s = uv.x;"
        return f"{GLSL_HEADER}void main() {{\n{uv}\n{steps}\noutColor = vec4({colour});\n}}"
    entry = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f"
    uv = "let uv = p.xy / u_resolution; var s = uv.x;"
    return f"{WGSL_HEADER}{entry} {{\n{uv}\n{steps}\nreturn vec4f({colour});\n}}"


def gauge(kind):
    """Red grows to the right, green downwards, and blue with time. Its alpha of zero must not matter."""
    return shader(kind, "uv, u_time / 5.0, 0.0")


def endless(kind):
    return shader(kind, "s, s, s, 1.0", "while (s > -5.0) { s = sin(s + u_time); }")
