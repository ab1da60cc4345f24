// options: -cl-std=CL2.0
float twice(const float* from) { return *from * 2; }
kernel void work(global float* data) {
  int i = get_global_id(0), l = get_local_id(0);
  local float tile[64];
  float own = 5, whole;
  tile[l] = l;
  work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
  float* any_space = i % 3 == 0 ? (float*)&own : i % 3 == 1 ? (float*)&tile[63 - l] : (float*)&data[i];
  __attribute__((opencl_unroll_hint(2))) for (int k = 0; k < l % 4; ++k) own += k;
  data[i] = twice(any_space) + fract(own / 3, &whole) + vload2(0, (float*)tile).y +
            get_enqueued_local_size(0) + get_global_linear_id();
}
