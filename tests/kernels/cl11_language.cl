// options: -cl-std=CL1.1
kernel void work(global float* data) {
  int i = get_global_id(0);
  data[i] += __OPENCL_C_VERSION__ + __ENDIAN_LITTLE__;
}
