#version 300 es
precision highp float;
uniform float u_time;
uniform vec2 u_resolution;
out vec4 outColor;

// House shader: a flight through neon hexagons along a winding track. It loops every five seconds.

const float TAU = 6.2831853;
const float GATES = 12.0;

vec2 track(float z) {
  float phase = TAU * z / GATES;
  return vec2(0.55 * sin(phase), 0.3 * cos(phase));
}

float hexagon(vec2 p) {
  vec2 q = abs(p);
  return max(q.y, dot(q, vec2(0.866, 0.5)));
}

void main() {
  vec2 uv = (2.0 * gl_FragCoord.xy - u_resolution) / u_resolution.y;
  float travelled = u_time * GATES / 5.0;
  vec2 eye = track(travelled);
  vec3 light = vec3(0.004, 0.0, 0.014);

  for (float gate = 1.0; gate <= GATES; gate++) {
    float z = floor(travelled) + gate;
    float depth = z - travelled;
    float turn = TAU * z / (3.0 * GATES);
    vec2 p = uv * depth * 0.42 + eye - track(z);
    p = mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * p;

    float gap = abs(hexagon(p) - 1.0);
    float fog = exp(-0.2 * depth) * (1.0 - smoothstep(GATES - 4.0, GATES, depth));
    vec3 neon = mix(vec3(0.02, 0.65, 1.0), vec3(1.0, 0.04, 0.6), 0.5 + 0.5 * sin(TAU * z / 4.0 + p.x));
    float tube = 0.0006 / (gap * gap + 0.0001 + 0.00002 * depth * depth);
    light += fog * neon * (tube + 0.16 * exp(-5.0 * gap));
  }

  outColor = vec4(pow(1.0 - exp(-1.3 * light), vec3(0.7)), 1.0);
}
