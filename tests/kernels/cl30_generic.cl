// options: -cl-std=CL3.0
void add_to(float* sum, float x) { *sum += x; }
kernel void work(global float* data) {
  int i = get_global_id(0);
  float sum = 1;
  add_to(&sum, data[i]);
  data[i] = sum;
}
