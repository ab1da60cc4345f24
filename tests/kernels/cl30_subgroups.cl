// options: -cl-std=CL3.0
// No result depends on the size of a sub-group, which is the driver's choice.
kernel void work(global float* data) {
  int i = get_global_id(0);
  uint lane = get_sub_group_local_id(), size = get_sub_group_size();
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  data[i] += (sub_group_reduce_add(1U) == size) + 2 * (sub_group_scan_exclusive_add(1U) == lane) +
             4 * (sub_group_broadcast(i, 0) == i - lane) + 8 * !!sub_group_all(i >= 0) +
             16 * (get_sub_group_id() < get_num_sub_groups());
}
