// Something to filter: three polished balls on a chequered floor at sunset, ray traced.
#include "pixel.clh"

#define BALLS 3
#define FAR 1e4f
#define SUN normalize((float3)(-0.7f, 0.6f, -0.5f))

// The centre, and the radius.
float4 ball_shape(int ball) {
  const float radius = ball == 1 ? 1.25f : 0.8f;
  return (float4)(2.3f * (ball - 1), radius, ball == 1 ? 5.6f : 4.7f, radius);
}

float3 ball_colour(int ball) {
  if (ball == 0) return (float3)(0.05f, 0.55f, 0.9f);
  return ball == 1 ? (float3)(0.95f, 0.12f, 0.1f) : (float3)(1.0f, 0.75f, 0.05f);
}

float distance_to_ball(int ball, float3 from, float3 ray) {
  const float4 shape = ball_shape(ball);
  const float3 offset = shape.xyz - from;
  const float along = dot(offset, ray);
  const float inside = along * along - dot(offset, offset) + shape.w * shape.w;
  return inside > 0.0f && along > 0.0f ? along - sqrt(inside) : FAR;
}

float3 sky_colour(float3 ray) {
  const float height = sqrt(clamp(2.2f * ray.y, 0.0f, 1.0f));
  return mix((float3)(1.0f, 0.8f, 0.5f), (float3)(0.25f, 0.5f, 0.95f), height);
}

float3 trace_ray(float3 from, float3 ray) {
  float3 seen = 0.0f;
  float weight = 1.0f;
  for (int bounce = 0; bounce < 3; ++bounce) {
    float nearest = ray.y < 0.0f ? fmin(-from.y / ray.y, FAR) : FAR;
    int hit = -1;
    for (int ball = 0; ball < BALLS; ++ball) {
      const float reach = distance_to_ball(ball, from, ray);
      if (reach < nearest) {
        nearest = reach;
        hit = ball;
      }
    }
    if (nearest >= FAR) break;

    from += nearest * ray;
    float3 normal = (float3)(0.0f, 1.0f, 0.0f);
    float3 colour = (float3)(0.98f, 0.94f, 0.85f);
    if (hit >= 0) {
      normal = normalize(from - ball_shape(hit).xyz);
      colour = ball_colour(hit);
    } else if (((int)floor(from.x + 0.5f) + (int)floor(from.z)) & 1) {
      colour = (float3)(0.15f, 0.5f, 0.5f);
    }
    from += 1e-3f * normal;
    float light = fmax(dot(normal, SUN), 0.0f);
    for (int ball = 0; ball < BALLS; ++ball) {
      if (distance_to_ball(ball, from, SUN) < FAR) light = 0.0f;
    }
    const float3 next = ray - 2.0f * dot(ray, normal) * normal;
    const float glint = light * clamp(60.0f * (dot(next, SUN) - 0.97f), 0.0f, 1.0f);
    const float haze = clamp(nearest * nearest / 900.0f, 0.0f, 1.0f);
    colour = colour * (0.5f + 0.8f * light) + glint;
    seen += 0.78f * weight * mix(colour, sky_colour(ray), haze);
    weight *= 0.22f;
    ray = next;
  }
  return seen + weight * sky_colour(ray);
}

kernel void scene(global uint* out) {
  float3 sum = 0.0f;
  for (int i = 0; i < 4; ++i) {
    const float2 view = subpixel_in_view(i);
    const float3 ray = normalize((float3)(view.x, view.y - 0.35f, 2.2f));
    sum += trace_ray((float3)(0.0f, 1.7f, 0.0f), ray);
  }
  out[own_index()] = pixel_from_colour(sum / 4.0f);
}
