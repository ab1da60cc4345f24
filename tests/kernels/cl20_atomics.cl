// options: -cl-std=CL2.0
kernel void work(global float* data) {
  int i = get_global_id(0), l = get_local_id(0);
  local atomic_uint most, bits;
  local atomic_int least, winners;
  local atomic_float last;
  local atomic_flag taken;
  if (l == 0) {
    atomic_init(&most, 0);
    atomic_store(&bits, 0);
    atomic_store(&least, 0);
    atomic_store(&winners, 0);
    atomic_store(&last, 0.f);
    atomic_flag_clear(&taken);
  }
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_max(&most, (uint)(5 - l));
  atomic_fetch_min(&least, 5 - l);
  atomic_fetch_or_explicit(&bits, 1U << (l & 7), memory_order_acq_rel);
  atomic_exchange(&last, 1.5f);
  if (!atomic_flag_test_and_set(&taken)) atomic_fetch_sub(&winners, 3);
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_seq_cst, memory_scope_work_group);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  data[i] += atomic_load(&most) % 101 + atomic_load(&least) + atomic_load(&bits) +
             atomic_load(&last) + atomic_load(&winners);
}
