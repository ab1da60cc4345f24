kernel void work(global float* data) {
  int l = get_local_id(0);
  global float* mine = data + get_group_id(0) * 64;
  local float tile[64];
  local float2 sparse[8];
  event_t copies[2];
  prefetch(mine, 64);
  copies[0] = async_work_group_copy(tile, mine, 64, 0);
  copies[1] = async_work_group_strided_copy(sparse, (global float2*)mine, 8, 4, 0);
  wait_group_events(2, copies);
  float x = tile[63 - l] + sparse[l & 7].y;
  barrier(CLK_LOCAL_MEM_FENCE);
  tile[l] = x;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  event_t back = async_work_group_copy(mine, tile, 64, 0);
  wait_group_events(1, &back);
}
