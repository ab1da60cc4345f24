// tolerance: 1e-5
kernel void work(global float* x) {
  int i = get_global_id(0);
  float v = x[i];
  float2 pair = (float2)(v, 2 - v);
  x[i] = min(v, 1.0f) + 2 * max(pair, 0.5f).y + clamp(v, 0.3f, 2.0f) + mix(v, 3.0f, 0.25f) +
         step(1.005f, v) + smoothstep(0.5f, 2.0f, v) + sign(v - 1.005f) + radians(degrees(v));
}
