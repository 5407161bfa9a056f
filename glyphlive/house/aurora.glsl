#version 300 es
precision highp float;
uniform float u_time;
uniform vec2 u_resolution;
out vec4 outColor;

// House shader: northern lights over mountains and a still lake. It loops every five seconds.

const float TAU = 6.2831853;

float hash(vec2 p) {
  return fract(sin(dot(p, vec2(41.3, 289.1))) * 43758.5);
}

vec3 curtain(vec2 p, float layer, float phase) {
  float x = p.x * (1.0 + 0.35 * layer) + 2.4 * layer;
  float hem = 0.62 - 0.17 * layer + 0.15 * sin(1.3 * x + phase) + 0.06 * sin(3.1 * x - phase);
  float height = p.y - hem;
  float slant = x + 0.25 * height + 0.1 * sin(2.0 * x + phase);
  float rays = 0.7 + 0.18 * sin(19.0 * slant + 2.0 * phase) + 0.12 * sin(43.0 * slant - 3.0 * phase);
  float glow = smoothstep(-0.07, 0.03, height) * exp(-3.6 * max(height, 0.0) / rays);
  vec3 tint = mix(vec3(0.03, 1.0, 0.42), vec3(0.9, 0.08, 1.3), smoothstep(0.0, 0.55, height));
  return tint * glow * rays * (0.6 + 0.4 * sin(0.9 * x - phase + layer));
}

vec3 landscape(vec2 p, float phase) {
  vec3 sky = mix(vec3(0.01, 0.05, 0.12), vec3(0.0, 0.003, 0.03), min(p.y, 1.0));
  vec2 cell = floor(p * 22.0);
  float star = 1.0 - smoothstep(0.0, 0.11, length(fract(p * 22.0) - 0.2 - 0.6 * hash(cell + 7.0)));
  sky += star * step(0.8, hash(cell)) * (0.7 + 0.3 * sin(2.0 * phase + 40.0 * hash(cell)));
  for (float layer = 0.0; layer < 3.0; layer++) sky += 0.8 * curtain(p, layer, phase);

  float ridge = 0.36 - 0.24 * abs(sin(1.4 * p.x + 0.9));
  ridge -= 0.07 * abs(sin(4.3 * p.x)) + 0.02 * abs(sin(13.0 * p.x));
  return mix(vec3(0.002, 0.006, 0.016), sky, smoothstep(0.0, 3.0 / u_resolution.y, p.y - ridge));
}

void main() {
  vec2 p = (2.0 * gl_FragCoord.xy - u_resolution) / u_resolution.y + vec2(0.0, 0.4);
  float phase = TAU * u_time / 5.0;
  float lake = step(p.y, 0.0);
  p.x += lake * 0.05 * p.y * sin(14.0 / (0.15 - min(p.y, 0.0)) + 3.0 * phase);
  vec3 light = landscape(vec2(p.x, abs(p.y) * (1.0 + 0.5 * lake)), phase) * (1.0 - 0.6 * lake);
  outColor = vec4(pow(1.0 - exp(-1.5 * light), vec3(0.7)), 1.0);
}
