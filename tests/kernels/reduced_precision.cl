// tolerance: 0.002
kernel void work(global float* data) {
  int i = get_global_id(0);
  float x = data[i] + 0.25f;
  float4 v = (float4)(x, x / 2, 1, 2);
  float r[] = {half_exp(x), half_log2(x + 2), half_sqrt(v).y, half_recip(x), half_divide(x, 3.f),
               half_powr(x, 1.5f), half_cos(x) + 2, native_exp(x), native_log(v + 2).x,
               native_rsqrt(x), native_divide(v, v.wzyx).x, fast_length(v), fast_normalize(v).x};
  data[i] = r[i % (sizeof r / sizeof *r)];
}
