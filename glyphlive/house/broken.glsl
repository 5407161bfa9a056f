#version 300 es
precision highp float;
uniform float u_time;
uniform vec2 u_resolution;
out vec4 outColor;

// House shader, broken on purpose, in two ways:
// it reads Shadertoy's clock, and it multiplies a float by an int.

void main() {
  vec2 uv = (2.0 * gl_FragCoord.xy - u_resolution) / u_resolution.y;
  float ripple = sin(12.0 * length(uv) - 4.0 * iTime);
  float glow = 0.1 / abs(ripple) * 2;
  outColor = vec4(glow * vec3(1.0, 0.2, 0.7), 1.0);
}
