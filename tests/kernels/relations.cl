kernel void work(global float* data) {
  int i = get_global_id(0);
  float x = i % 5 == 0 ? NAN : i % 7 == 0 ? -INFINITY : data[i] - 1;
  float4 v = (float4)(x, 1, -0.f, 0.3f);
  int4 m = isgreater(v, (float4)0.2f);
  char4 small = convert_char4(m);
  bool flags[2] = {i & 1, i & 2};
  int r[] = {isnan(x), isnan(v).x, isinf(x), isfinite(v).x, isnormal(x), signbit(v).z, signbit(-1.f),
             isequal(x, x), isnotequal(v, v).x, islessequal(x, 0.f), islessgreater(x, 0.f),
             isordered(x, 1.f), isunordered(v, v).x, any(m), all(m), any(i - 128), all(small.yz),
             (v != v).x, (!m).x, (m && m.wzyx).x, (small || small.wzyx).z, flags[i >> 2 & 1], !x};
  uint bits = 0;
  for (int k = 0; k < sizeof r / sizeof *r; ++k) bits = bits * 3 + r[k];
  data[i] = bits % 1000003;
}
