@group(0) @binding(0) var<uniform> u_time: f32;
@group(0) @binding(1) var<uniform> u_resolution: vec2f;

// House shader, broken on purpose: it reads Shadertoy's clock, which does not exist here.

@fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let uv = (2.0 * position.xy - u_resolution) / u_resolution.y;
  let ripple = sin(12.0 * length(uv) - 4.0 * iTime);
  let glow = 0.2 / abs(ripple);
  return vec4f(glow * vec3f(1.0, 0.2, 0.7), 1.0);
}
