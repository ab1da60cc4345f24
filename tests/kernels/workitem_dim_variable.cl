size_t extent(uint dimension) { return get_global_size(dimension) + get_num_groups(dimension); }
kernel void work(global float* data) {
  int i = get_global_id(0);
  uint d = i % 3;
  data[i] = extent(d) + 3 * get_local_size(d) + 5 * get_local_id(d) + 7 * get_group_id(d) +
            get_global_offset(d) + get_work_dim() + get_global_id(i % 7) + get_local_id(i % 5);
}
