@group(0) @binding(0) var<uniform> u_time: f32;
@group(0) @binding(1) var<uniform> u_resolution: vec2f;

// House shader: a flight through neon hexagons along a winding track. It loops every five seconds.

const TAU = 6.2831853;
const GATES = 12.0;

fn track(z: f32) -> vec2f {
  let phase = TAU * z / GATES;
  return vec2f(0.55 * sin(phase), 0.3 * cos(phase));
}

fn hexagon(p: vec2f) -> f32 {
  let q = abs(p);
  return max(q.y, dot(q, vec2f(0.866, 0.5)));
}

@fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let uv = vec2f(1.0, -1.0) * (2.0 * position.xy - u_resolution) / u_resolution.y;
  let travelled = u_time * GATES / 5.0;
  let eye = track(travelled);
  var light = vec3f(0.004, 0.0, 0.014);

  for (var gate = 1.0; gate <= GATES; gate += 1.0) {
    let z = floor(travelled) + gate;
    let depth = z - travelled;
    let turn = TAU * z / (3.0 * GATES);
    var p = uv * depth * 0.42 + eye - track(z);
    p = mat2x2f(cos(turn), sin(turn), -sin(turn), cos(turn)) * p;

    let gap = abs(hexagon(p) - 1.0);
    let fog = exp(-0.2 * depth) * (1.0 - smoothstep(GATES - 4.0, GATES, depth));
    let neon = mix(vec3f(0.02, 0.65, 1.0), vec3f(1.0, 0.04, 0.6), 0.5 + 0.5 * sin(TAU * z / 4.0 + p.x));
    let tube = 0.0006 / (gap * gap + 0.0001 + 0.00002 * depth * depth);
    light += fog * neon * (tube + 0.16 * exp(-5.0 * gap));
  }

  return vec4f(pow(1.0 - exp(-1.3 * light), vec3f(0.7)), 1.0);
}
