#pragma OPENCL FP_CONTRACT OFF
kernel void work(global float* data) {
  int i = get_global_id(0);
  float y = data[i] + 1.1f;
  volatile float rounded = y * y;
  data[i] = (y * y - rounded) * 1e7f + i;
}
