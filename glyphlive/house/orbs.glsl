#version 300 es
precision highp float;
uniform float u_time;
uniform vec2 u_resolution;
out vec4 outColor;

// House shader: drops of iridescent metal that meet and part. It loops every five seconds.

const float TAU = 6.2831853;

// The field's slope in xy, and its strength in z.
vec3 field(vec2 p, float phase) {
  vec3 sum = vec3(0.0);
  for (float drop = 0.0; drop < 7.0; drop++) {
    float laps = 1.0 + step(4.0, drop);
    vec2 centre = vec2(1.15 * sin(phase + 2.4 * drop), 0.58 * cos(laps * phase + 1.1 * drop * drop));
    vec2 away = p - centre;
    float spread = 9.0 + 2.0 * drop;
    float strength = exp(-spread * dot(away, away));
    sum += strength * vec3(2.0 * spread * away, 1.0);
  }
  return sum;
}

vec3 rainbow(float hue) {
  return 0.5 + 0.5 * cos(TAU * (hue + vec3(0.0, 0.36, 0.62)));
}

void main() {
  vec2 p = (2.0 * gl_FragCoord.xy - u_resolution) / u_resolution.y;
  float phase = TAU * u_time / 5.0;
  vec3 here = field(p, phase);
  float inside = here.z - 0.3;

  float bulge = 7.0 * sqrt(max(log(here.z / 0.3 + 0.001), 0.0001));
  vec3 normal = normalize(vec3(here.xy / (here.z + 0.001), bulge));
  float rim = 1.0 - normal.z;
  vec3 film = rainbow(0.9 * rim + 0.3 * normal.y + 0.12 * p.x + u_time / 5.0);
  float shine = pow(max(dot(normal, normalize(vec3(-0.3, 0.42, 0.85))), 0.0), 70.0);
  vec3 metal = film * film * (0.25 + 3.0 * rim) + 2.5 * shine;

  vec3 tint = mix(vec3(0.0, 0.3, 1.0), vec3(0.9, 0.0, 0.7), smoothstep(-1.3, 1.3, p.x));
  vec3 halo = vec3(0.004, 0.003, 0.02) + 0.3 * pow(here.z, 0.4) * tint;
  float edge = 3.0 * length(here.xy) / u_resolution.y + 0.0001;
  vec3 light = mix(halo, metal, smoothstep(0.0, edge, inside));
  outColor = vec4(pow(1.0 - exp(-1.4 * light), vec3(0.7)), 1.0);
}
