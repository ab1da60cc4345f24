// The benchmark's small kernel, and with RADIUS and PASSES its kernel of many variants.
#ifndef RADIUS
#define RADIUS 2
#endif
#ifndef PASSES
#define PASSES 1
#endif

kernel void blur(global const float4* input, global float4* output, int width) {
  const int x = get_global_id(0);
  const int row = get_global_id(1) * width;
  float4 sum = 0.0f;
  float total = 0.0f;
  for (int pass = 1; pass <= PASSES; ++pass) {
    for (int step = -RADIUS; step <= RADIUS; ++step) {
      const float weight = exp(-0.5f * step * step / (pass * RADIUS));
      sum += weight * input[row + clamp(x + step * pass, 0, width - 1)];
      total += weight;
    }
  }
  output[row + x] = sum / total;
}
