@group(0) @binding(0) var<uniform> u_time: f32;
@group(0) @binding(1) var<uniform> u_resolution: vec2f;

// House shader: a glowing grid that rushes towards a striped sun. It loops every five seconds.

const TAU = 6.2831853;

fn sky(p: vec2f, pixel: f32) -> vec3f {
  var light = mix(vec3f(0.5, 0.02, 0.3), vec3f(0.005, 0.0, 0.04), sqrt(min(p.y, 1.0)));
  let reach = length(p - vec2f(0.0, 0.42)) - 0.56;
  let sun = mix(vec3f(2.2, 0.03, 0.6), vec3f(3.0, 1.5, 0.08), smoothstep(0.05, 0.95, p.y));
  let slats = smoothstep(0.0, 60.0 * pixel, sin(52.0 * p.y + TAU * u_time * 0.8) + 3.2 * p.y - 0.9);
  light += vec3f(0.6, 0.04, 0.25) * exp(-5.0 * max(reach, 0.0));
  light = mix(light, sun, slats * (1.0 - smoothstep(0.0, pixel, reach)));

  let peaks = 0.1 + 0.2 * abs(fract(0.9 * p.x + 0.3) - 0.5) + 0.12 * abs(fract(2.7 * p.x) - 0.5);
  let above = p.y - 1.7 * peaks * smoothstep(0.3, 1.4, abs(p.x));
  light = mix(vec3f(0.012, 0.002, 0.05), light, smoothstep(0.0, pixel, above));
  return light + vec3f(0.0, 0.7, 1.2) * exp(-110.0 * abs(above));
}

fn ground(p: vec2f, pixel: f32) -> vec3f {
  let depth = 1.0 / (0.03 - p.y);
  let tile = vec2f(p.x * depth + 0.8 * sin(TAU * u_time / 5.0), depth + 1.6 * u_time) * 1.5;
  let blur = pixel * depth * vec2f(1.5 + abs(p.x) * depth, 1.5 * depth);
  let gap = abs(fract(tile) - 0.5);
  let wire = exp(-gap / (0.008 + 0.5 * blur)) * 2.5 / (1.0 + 14.0 * blur) + 0.14 * exp(-9.0 * gap);
  let neon = mix(vec3f(1.0, 0.04, 0.75), vec3f(0.0, 0.7, 1.2), smoothstep(0.1, 0.75, -p.y));
  let sheen = vec3f(0.9, 0.08, 0.3) * exp(4.5 * p.y - 3.5 * p.x * p.x);
  return vec3f(0.008, 0.0, 0.035) + neon * max(wire.x, wire.y) + sheen;
}

@fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let p = vec2f(1.0, -1.0) * (2.0 * position.xy - u_resolution) / u_resolution.y + vec2f(0.0, 0.15);
  let pixel = 3.0 / u_resolution.y;
  let light = select(ground(p, pixel), sky(p, pixel), p.y > 0.0);
  return vec4f(pow(1.0 - exp(-1.3 * light), vec3f(0.75)), 1.0);
}
