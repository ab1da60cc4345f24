// options: -cl-fast-relaxed-math
// tolerance: 1e-5
// Searches start from infinity, whatever the options promise.
float nearer(float best, float next) { return next < best ? next : best; }

kernel void work(global float* x) {
  int i = get_global_id(0);
  float least = INFINITY, most = -INFINITY;
  for (int k = 0; k <= i % 5; ++k) {
    least = nearer(least, x[i] - k);
    most = fmax(most, x[i] * k);
  }
  x[i] = least + most + (x[i] < INFINITY ? 10 : 20);
}
