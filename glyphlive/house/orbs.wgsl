@group(0) @binding(0) var<uniform> u_time: f32;
@group(0) @binding(1) var<uniform> u_resolution: vec2f;

// House shader: drops of iridescent metal that meet and part. It loops every five seconds.

const TAU = 6.2831853;

// The field's slope in xy, and its strength in z.
fn field(p: vec2f, phase: f32) -> vec3f {
  var sum = vec3f(0.0);
  for (var drop = 0.0; drop < 7.0; drop += 1.0) {
    let laps = 1.0 + step(4.0, drop);
    let centre = vec2f(1.15 * sin(phase + 2.4 * drop), 0.58 * cos(laps * phase + 1.1 * drop * drop));
    let away = p - centre;
    let spread = 9.0 + 2.0 * drop;
    let strength = exp(-spread * dot(away, away));
    sum += strength * vec3f(2.0 * spread * away, 1.0);
  }
  return sum;
}

fn rainbow(hue: f32) -> vec3f {
  return 0.5 + 0.5 * cos(TAU * (hue + vec3f(0.0, 0.36, 0.62)));
}

@fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let p = vec2f(1.0, -1.0) * (2.0 * position.xy - u_resolution) / u_resolution.y;
  let phase = TAU * u_time / 5.0;
  let here = field(p, phase);
  let inside = here.z - 0.3;

  let bulge = 7.0 * sqrt(max(log(here.z / 0.3 + 0.001), 0.0001));
  let normal = normalize(vec3f(here.xy / (here.z + 0.001), bulge));
  let rim = 1.0 - normal.z;
  let film = rainbow(0.9 * rim + 0.3 * normal.y + 0.12 * p.x + u_time / 5.0);
  let shine = pow(max(dot(normal, normalize(vec3f(-0.3, 0.42, 0.85))), 0.0), 70.0);
  let metal = film * film * (0.25 + 3.0 * rim) + 2.5 * shine;

  let tint = mix(vec3f(0.0, 0.3, 1.0), vec3f(0.9, 0.0, 0.7), smoothstep(-1.3, 1.3, p.x));
  let halo = vec3f(0.004, 0.003, 0.02) + 0.3 * pow(here.z, 0.4) * tint;
  let edge = 3.0 * length(here.xy) / u_resolution.y + 0.0001;
  let light = mix(halo, metal, smoothstep(0.0, edge, inside));
  return vec4f(pow(1.0 - exp(-1.4 * light), vec3f(0.7)), 1.0);
}
