// The functions that the vendor protects. Those that are static stay hidden, names and all.
#include "textures.h"

static constant uint kMixers[3] = {0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du};

static float lattice_value(int2 corner) {
  uint bits = as_uint(corner.x) * kMixers[0] ^ as_uint(corner.y) * kMixers[1];
  bits = (bits ^ bits >> 15) * kMixers[2];
  return (bits >> 8) * 0x1p-24f;
}

static float smooth_noise(float2 at) {
  const int2 cell = convert_int2_rtn(at);
  const float2 blend = smoothstep(0.0f, 1.0f, at - floor(at));
  const float top = mix(lattice_value(cell), lattice_value(cell + (int2)(1, 0)), blend.x);
  const float bottom = mix(lattice_value(cell + (int2)(0, 1)), lattice_value(cell + 1), blend.x);
  return mix(top, bottom, blend.y);
}

float clouds(float2 at, int octaves) {
  float sum = 0.0f;
  for (float weight = 0.5f; octaves > 0; --octaves, weight *= 0.5f, at *= 2.0f) {
    sum += weight * smooth_noise(at);
  }
  return sum;
}

float marble(float2 at) { return 0.5f + 0.5f * sin(3.0f * at.x + 9.0f * clouds(at, 5)); }

uint paint(Palette palette, float value) {
  const float3 colour = mix(palette.dark, palette.light, clamp(value, 0.0f, 1.0f));
  const uint3 bytes = convert_uint3_sat_rte(colour * 255.0f);
  return 0xff000000u | bytes.x << 16 | bytes.y << 8 | bytes.z;
}
