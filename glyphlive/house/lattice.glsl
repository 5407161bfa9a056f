#version 300 es
precision highp float;
uniform float u_time;
uniform vec2 u_resolution;
out vec4 outColor;

// House shader: a glowing grid that rushes towards a striped sun. It loops every five seconds.

const float TAU = 6.2831853;

vec3 sky(vec2 p, float pixel) {
  vec3 light = mix(vec3(0.5, 0.02, 0.3), vec3(0.005, 0.0, 0.04), sqrt(min(p.y, 1.0)));
  float reach = length(p - vec2(0.0, 0.42)) - 0.56;
  vec3 sun = mix(vec3(2.2, 0.03, 0.6), vec3(3.0, 1.5, 0.08), smoothstep(0.05, 0.95, p.y));
  float slats = smoothstep(0.0, 60.0 * pixel, sin(52.0 * p.y + TAU * u_time * 0.8) + 3.2 * p.y - 0.9);
  light += vec3(0.6, 0.04, 0.25) * exp(-5.0 * max(reach, 0.0));
  light = mix(light, sun, slats * (1.0 - smoothstep(0.0, pixel, reach)));

  float peaks = 0.1 + 0.2 * abs(fract(0.9 * p.x + 0.3) - 0.5) + 0.12 * abs(fract(2.7 * p.x) - 0.5);
  float above = p.y - 1.7 * peaks * smoothstep(0.3, 1.4, abs(p.x));
  light = mix(vec3(0.012, 0.002, 0.05), light, smoothstep(0.0, pixel, above));
  return light + vec3(0.0, 0.7, 1.2) * exp(-110.0 * abs(above));
}

vec3 ground(vec2 p, float pixel) {
  float depth = 1.0 / (0.03 - p.y);
  vec2 tile = vec2(p.x * depth + 0.8 * sin(TAU * u_time / 5.0), depth + 1.6 * u_time) * 1.5;
  vec2 blur = pixel * depth * vec2(1.5 + abs(p.x) * depth, 1.5 * depth);
  vec2 gap = abs(fract(tile) - 0.5);
  vec2 wire = exp(-gap / (0.008 + 0.5 * blur)) * 2.5 / (1.0 + 14.0 * blur) + 0.14 * exp(-9.0 * gap);
  vec3 neon = mix(vec3(1.0, 0.04, 0.75), vec3(0.0, 0.7, 1.2), smoothstep(0.1, 0.75, -p.y));
  vec3 sheen = vec3(0.9, 0.08, 0.3) * exp(4.5 * p.y - 3.5 * p.x * p.x);
  return vec3(0.008, 0.0, 0.035) + neon * max(wire.x, wire.y) + sheen;
}

void main() {
  vec2 p = (2.0 * gl_FragCoord.xy - u_resolution) / u_resolution.y + vec2(0.0, 0.15);
  float pixel = 3.0 / u_resolution.y;
  vec3 light = p.y > 0.0 ? sky(p, pixel) : ground(p, pixel);
  outColor = vec4(pow(1.0 - exp(-1.3 * light), vec3(0.75)), 1.0);
}
