// options: -cl-std=CL2.0
global float results[256];
global int steps[4] = {1, 2, 3, 4};
global int* global third = &steps[2];
static float offset = 0.5f;
float remember(int i, float x) {
  static global int bias = 7;
  results[i] = x + bias;
  return results[i];
}
kernel void work(global float* data) {
  int i = get_global_id(0);
  data[i] = remember(i, data[i]) + steps[i & 3] + *third + offset;
}
