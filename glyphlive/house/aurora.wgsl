@group(0) @binding(0) var<uniform> u_time: f32;
@group(0) @binding(1) var<uniform> u_resolution: vec2f;

// House shader: northern lights over mountains and a still lake. It loops every five seconds.

const TAU = 6.2831853;

fn hash(p: vec2f) -> f32 {
  return fract(sin(dot(p, vec2f(41.3, 289.1))) * 43758.5);
}

fn curtain(p: vec2f, layer: f32, phase: f32) -> vec3f {
  let x = p.x * (1.0 + 0.35 * layer) + 2.4 * layer;
  let hem = 0.62 - 0.17 * layer + 0.15 * sin(1.3 * x + phase) + 0.06 * sin(3.1 * x - phase);
  let height = p.y - hem;
  let slant = x + 0.25 * height + 0.1 * sin(2.0 * x + phase);
  let rays = 0.7 + 0.18 * sin(19.0 * slant + 2.0 * phase) + 0.12 * sin(43.0 * slant - 3.0 * phase);
  let glow = smoothstep(-0.07, 0.03, height) * exp(-3.6 * max(height, 0.0) / rays);
  let tint = mix(vec3f(0.03, 1.0, 0.42), vec3f(0.9, 0.08, 1.3), smoothstep(0.0, 0.55, height));
  return tint * glow * rays * (0.6 + 0.4 * sin(0.9 * x - phase + layer));
}

fn landscape(p: vec2f, phase: f32) -> vec3f {
  var sky = mix(vec3f(0.01, 0.05, 0.12), vec3f(0.0, 0.003, 0.03), min(p.y, 1.0));
  let cell = floor(p * 22.0);
  let star = 1.0 - smoothstep(0.0, 0.11, length(fract(p * 22.0) - 0.2 - 0.6 * hash(cell + 7.0)));
  sky += star * step(0.8, hash(cell)) * (0.7 + 0.3 * sin(2.0 * phase + 40.0 * hash(cell)));
  for (var layer = 0.0; layer < 3.0; layer += 1.0) {
    sky += 0.8 * curtain(p, layer, phase);
  }

  var ridge = 0.36 - 0.24 * abs(sin(1.4 * p.x + 0.9));
  ridge -= 0.07 * abs(sin(4.3 * p.x)) + 0.02 * abs(sin(13.0 * p.x));
  return mix(vec3f(0.002, 0.006, 0.016), sky, smoothstep(0.0, 3.0 / u_resolution.y, p.y - ridge));
}

@fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
  var p = vec2f(1.0, -1.0) * (2.0 * position.xy - u_resolution) / u_resolution.y + vec2f(0.0, 0.4);
  let phase = TAU * u_time / 5.0;
  let lake = step(p.y, 0.0);
  p.x += lake * 0.05 * p.y * sin(14.0 / (0.15 - min(p.y, 0.0)) + 3.0 * phase);
  let light = landscape(vec2f(p.x, abs(p.y) * (1.0 + 0.5 * lake)), phase) * (1.0 - 0.6 * lake);
  return vec4f(pow(1.0 - exp(-1.5 * light), vec3f(0.7)), 1.0);
}
