#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void work(global float* data) {
  int i = get_global_id(0);
  double x = data[i] + 0.1;
  double2 v = (double2)(x, 1 / x);
  long2 m = v > 1.0;
  double tiny = (x + 1e-12) - x;
  data[i] = tiny * 1e12 + sqrt(v).y + exp(x) + select(v, -v, m).x + convert_long_rte(x * 3) +
            convert_float_rtz(x) + (as_ulong(x) & 15) + dot(v, v) + M_PI;
}
