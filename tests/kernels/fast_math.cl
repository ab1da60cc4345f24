// options: -cl-fast-relaxed-math -cl-mad-enable
// tolerance: 0.001
kernel void work(global float* data) {
  int i = get_global_id(0);
  float x = data[i];
#ifdef __FAST_RELAXED_MATH__
  x += 10;
#endif
  data[i] = x / 3 + exp(x / 9) * x + (x > 11 ? -x : x) / 8;
}
