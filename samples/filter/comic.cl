// Prints the right half of a picture as a comic would: ink outlines over three screens of dots.
// PITCH is the distance between dots, in pixels.
#include "pixel.clh"

float3 colour_near(global const uint* in, float2 point) {
  const int2 at = convert_int2(clamp(point + 0.5f, (float2)(0.0f), picture_size() - 1.0f));
  return colour_from_pixel(in[at.y * get_global_size(0) + at.x]);
}

// How much of this pixel is covered by the dots of a screen that runs along `across`.
float dot_cover(float2 across, float darkness) {
  const float2 point = own_position() / PITCH;
  const float2 cell = (float2)(dot(point, across), point.y * across.x - point.x * across.y);
  const float from_centre = length(cell - floor(cell) - 0.5f);
  return clamp((0.62f * sqrt(darkness) - from_centre) * PITCH + 0.4f, 0.0f, 1.0f);
}

float outline_cover(global const uint* in) {
  const float2 here = own_position();
  const float2 right = (float2)(1.0f, 0.0f);
  const float change = length(colour_near(in, here + right) - colour_near(in, here - right)) +
                       length(colour_near(in, here + right.yx) - colour_near(in, here - right.yx));
  return clamp(5.0f * (change - 0.2f), 0.0f, 1.0f);
}

kernel void comic(global uint* out, global const uint* in) {
  float3 colour = colour_near(in, own_position());
  if (2 * get_global_id(0) >= get_global_size(0)) {
    const float3 darkness = fmax(1.0f - colour, 0.0f);
    const float3 ink = (float3)(dot_cover((float2)(0.966f, 0.259f), darkness.x),
                                dot_cover((float2)(0.259f, 0.966f), darkness.y),
                                dot_cover((float2)(0.707f, 0.707f), darkness.z));
    colour = (1.0f - 0.9f * ink) * (1.0f - 0.9f * outline_cover(in));
  }
  out[own_index()] = pixel_from_colour(colour);
}
