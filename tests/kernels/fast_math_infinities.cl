// options: -cl-fast-relaxed-math -D LIMIT=0.0f
// wrong from source on clover rusticl: they take the quotient for 0.
// tolerance: 1e-5
kernel void work(global float* x) {
  int i = get_global_id(0);
  float w = (i & 1) ? 1.0f : min(1.0f, (x[i] + 1) / LIMIT);
  x[i] = w * (x[i] + 2);
}
