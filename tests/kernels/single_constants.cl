// options: -cl-single-precision-constant
kernel void work(global float* data) {
  int i = get_global_id(0);
  data[i] = data[i] * 0.1 + sizeof(0.1);
}
