kernel void scale(global float* data, float by) { data[get_global_id(0)] *= by; }
kernel void scale_1(global float* data) { scale(data, 3); }
kernel void work(global float* data) {
  scale_1(data);
  scale(data, 0.5f);
  data[get_global_id(0)] += 1;
}
