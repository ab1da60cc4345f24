// Only the result of a division by zero is unspecified, and none of those is used here.
int ratio(int a, int b) { return a / b; }

kernel void work(global float* x) {
  int i = get_global_id(0);
  int d = i % 3;
  int q = 100 / d;
  int r = 1000u % (uint)(i & 3);
  long wide = ratio(i, i > 100 ? 0 : 7);
  int4 lanes = (int4)(i) / (int4)(1, d, 0, 2);
  x[i] = (d ? q : -1) + (i & 3 ? r : 2000) + (i > 100 ? 0.5f : wide) + lanes.x + lanes.w;
}
