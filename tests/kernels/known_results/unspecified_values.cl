// Each of these has an arbitrary value, of which no bit reaches the result.
int first(int used, int unused) { return used; }

kernel void work(global float* x) {
  int i = get_global_id(0);
  float huge = 1e20f;
  int lowest = INT_MIN, minus_one = -1, never_written;
  uint zero = 0;
  int converted = (int)huge, quotient = lowest / minus_one, count = __builtin_clz(zero);
  x[i] += first(i, never_written) + ((converted | 1) & 1) + ((quotient | 2) & 2) + ((count | 4) & 4);
}
