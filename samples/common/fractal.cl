// A Julia set, shaded by how soon each point escapes.
#include "pixel.clh"

#define MOST_STEPS 400

float3 julia_colour(float2 z) {
  int steps = 0;
  while (steps < MOST_STEPS && dot(z, z) < 256.0f) {
    z = (float2)(z.x * z.x - z.y * z.y - 0.8f, 2.0f * z.x * z.y + 0.156f);
    ++steps;
  }
  const float heat = sqrt((float)steps / MOST_STEPS);
  return (float3)(2.2f * heat * heat, 1.3f * heat * heat * heat, 0.9f * heat * (1.4f - heat));
}

kernel void fractal(global uint* out) {
  float3 sum = 0.0f;
  for (int i = 0; i < 4; ++i) sum += julia_colour(0.92f * subpixel_in_view(i));
  out[own_index()] = pixel_from_colour(sum / 4.0f);
}
