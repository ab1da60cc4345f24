// options: -cl-std=CL3.0
kernel void work(global float* data) {
  int i = get_global_id(0);
  uint lane = get_sub_group_local_id();
  data[i] += sub_group_shuffle_xor(i, 1) + (sub_group_ballot(lane == 1).x & 3) +
             intel_sub_group_shuffle(i, lane ^ 1);
}
